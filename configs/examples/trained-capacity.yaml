# Random patterns stored on 128 ideal neurons, for each quantizer and level count
patterns: {neurons: 128}
study: {kind: capacity, criterion: recall, noise: 10%}
sweep:
  network.quantizer: [truncate, nearest, trained]
  device.levels: [2, 4, 8]
