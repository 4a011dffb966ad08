# Patterns stored with half of the cells stuck, when their places are known
device:
  levels: 8
  stuck: {low: 50%, known: true}
patterns: {neurons: 64}
study: {kind: capacity, criterion: recall, noise: 10%}
sweep:
  network.quantizer: [nearest, trained]
