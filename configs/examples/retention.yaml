# Does it survive a day? One programming of phase-change cells, read ever later
device:
  from: pcm-ibm      # or your own file from `hopbar fit --time`
  levels: 8
crossbar: {node: 45nm}
patterns: {source: random, neurons: 64, count: 26}
study: {kind: recall, noise: 10%}
sweep:
  device.age: [1s, 1min, 1h, 1day, 1year]
