spice: {check: off}
device: {levels: 7, variation: {relative: 5%}}
crossbar: {node: 45nm, r_access: 1k}
study: {kind: recall, chips: 70, cues: 20, yield: 50%, budget: false}
sweep: {study.noise: [5%, 10%]}
