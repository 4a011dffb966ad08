# How resistive may the wires be before recall fails?
device:
  levels: 16
  variation: {relative: 5%}
study:
  kind: limit
  vary: crossbar.r_row,crossbar.r_col
  range: [0.1, 1k]
