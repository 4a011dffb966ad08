# How many levels do ten digits need, with wires and variation, under each quantizer?
#
# Change what you need and run it with `hopbar run FILE`. What is left out is ideal.
# `hopbar init --reference` describes every key.
format: 1
seed: 1

device:
  # from: hfo2-milo          # a preset (see `hopbar devices`) or a file from `hopbar fit`
  # g_min: 1uS               # these two are the defaults
  # g_max: 100uS
  variation: {relative: 5%}  # deviation of each cell's programming error

crossbar:
  tile: {rows: 64, cols: 64} # cells, not weights
  r_row: 1ohm                # each wire segment
  r_col: 1ohm
  v_read: 0.2V

network:
  rule: projection

patterns:
  source: digits             # ten built-in glyphs of 8 × 8 pixels; for your own, use instead:
  # file: patterns.csv       # a pattern in each row; also NPY, or a glob of PNG files
  # label: last              # a column that is not a pixel
  # threshold: 8             # a value from here up is +1
  # count: 10                # the first rows

study:
  kind: size                 # the fewest levels that meet the target
  noise: 5%                  # share of a cue's bits that are wrong
  target: 95%
  confidence: 95%

sweep:
  network.quantizer: [truncate, nearest, trained]
