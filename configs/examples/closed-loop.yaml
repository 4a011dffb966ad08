# A 16-neuron memory of RC neurons, small enough for ngspice to run whole
#
#   hopbar verify closed-loop --mode continuous
#   hopbar verify closed-loop --mode clocked
device:
  levels: 8
  variation: {relative: 5%}
crossbar:
  tile: {rows: 16, cols: 16}
  r_row: 2ohm
  r_col: 2ohm
  amp_gain: 1000
  tau: 10ns
network: {update: continuous}
patterns: {source: random, neurons: 16, count: 3}
study: {kind: recall, noise: 12.5%}
