spice: {check: off}
patterns: {source: random, neurons: 16}
device: {stuck: {low: 1%}}
study: {kind: size, aim: capacity, want: 4, chips: 20, budget: false}
