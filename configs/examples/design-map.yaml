# Levels needed over variation and wire resistance, for two quantizers
study: {max_levels: 32}
sweep:
  network.quantizer: [nearest, trained]
  device.variation.relative: [0, 10%, 20%, 40%]
  crossbar.r_row,crossbar.r_col: [0.5, 2, 8, 32]
