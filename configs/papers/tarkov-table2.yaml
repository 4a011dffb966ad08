# Tarkov, Table 2: capacity of the projection network
network: {rule: projection}
study: {kind: capacity, sets: nested, chips: 100}
sweep:
  patterns.neurons: [32, 64, 128, 256, 512]
