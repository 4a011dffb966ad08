# Tarkov, Table 1: capacity of the Hebb network
#
# For your own hardware, add a device and a crossbar section to any of the papers' configs.
network: {rule: hebb}
study: {kind: capacity, sets: fresh, chips: 100}
sweep:
  patterns.neurons: [32, 64, 128, 256, 512]
