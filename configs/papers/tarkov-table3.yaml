# Tarkov, Table 3: capacity of the reduced Hebb network, on binary cells
network: {rule: hebb, quantizer: reduce}
study: {kind: capacity, sets: fresh, chips: 100}
cases:
  by rows: {}                           # fits the table
  symmetric: {network.symmetric: true}  # as the paper's text has it
sweep:
  patterns.neurons: [32, 64, 128, 256, 512]
