spice: {check: off}
patterns: {source: random, neurons: 16, count: 3}
device: {levels: 8}
study: {kind: spec, chips: 40, cues: 10, target: 80%, yield: 70%, budget: false, vary: {device.variation.relative: 50%, crossbar.r_row: 1k}}
