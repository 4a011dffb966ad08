# Tarkov, Figure 1: capacity against the number of levels
network: {quantizer: truncate}
study: {kind: capacity, sets: fresh, chips: 100}
sweep:
  network.rule: [hebb, projection]
  patterns.neurons: [32, 64, 128]
  device.levels: [2, 4, 8, 16, 32, 64, 128, 256]
