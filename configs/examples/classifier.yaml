# Levels needed by a 64-32-10 classifier of made-up digits, rounded and trained
device: {variation: {relative: 5%}}
crossbar: {r_row: 1, r_col: 1, dac_bits: 6, adc_bits: 8}
patterns: {count: 6250} # a loss of 1% takes a few thousand scored rows to prove
study: {kind: size, aim: accuracy, loss: 1%}
sweep:
  network.quantizer: [nearest, trained]
