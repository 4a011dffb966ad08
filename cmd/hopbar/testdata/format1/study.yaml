format: 1
device: {from: device.yaml, age: 100s}
crossbar: {r_row: 2, r_col: 2}
patterns: {source: random, neurons: 16, count: 3}
study: {kind: recall, chips: 80, cues: 10}
spice: {check: off}
sweep: {device.levels: [2, 4]}
