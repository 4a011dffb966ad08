seed: 461
device: {from: neurram, levels: 5}
crossbar: {amp_bandwidth: 100MHz, r_col: 20, r_driver: 50, r_sense: 500, r_feedback: 100k, line_capacitance: 300fF/um}
patterns: {source: random, neurons: 6, count: 5}
study: {kind: recall, chips: 1}
