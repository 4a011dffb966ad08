spice: {check: off}
device: {levels: 8}
network: {sweeps: 20}
study: {kind: cut, chips: 10, anneals: 5, yield: 50%, budget: false}
