# Levels needed for 44 patterns on 128 neurons, with 10 Ω wires in 128 × 128 tiles
device: {variation: {relative: 5%}}
crossbar: {r_row: 10ohm, r_col: 10ohm, tile: {rows: 128, cols: 128}}
patterns: {source: random, neurons: 128, count: 44}
study: {noise: 10%, budget: false}
sweep:
  network.quantizer: [nearest, trained]
