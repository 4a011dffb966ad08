spice: {check: off}
patterns: {source: random, neurons: 16, count: 3}
device: {from: device.yaml, age: 100s}
study: {kind: size, chips: 80, cues: 10, target: 70%, budget: false}
