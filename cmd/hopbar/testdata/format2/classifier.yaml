spice: {check: off}
device: {drift: {nu: 0.05}, age: 1day, stuck: {low: 0.1%}}
patterns: {count: 300}
study: {kind: size, aim: accuracy, loss: 2%, budget: false}
