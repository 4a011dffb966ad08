spice: {check: off}
device: {levels: 4, stuck: {high: 0.1%}}
patterns: {count: 300}
study: {kind: accuracy, chips: 10, budget: false}
