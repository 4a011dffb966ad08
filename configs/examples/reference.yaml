# The recall of one design: 8 levels, 5% variation, 1 Ω wires
device:
  levels: 8
  variation: {relative: 5%}
crossbar: {r_row: 1ohm, r_col: 1ohm}
study: {kind: recall}
