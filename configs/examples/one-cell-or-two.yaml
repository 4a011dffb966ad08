# One 16-level cell for each sign of a weight, or two 4-level ones?
crossbar: {node: 22nm}
patterns: {source: random, neurons: 64, count: 24}
study: {kind: recall, noise: 10%, budget: false}
cases:
  one cell of 16: {device.levels: 16}
  two cells of 4: {device.levels: 4, crossbar.cells_per_weight: 2}
sweep:
  device.variation.absolute: [0, 2uS, 4uS, 6uS, 8uS]
