# Trained against nearest, over designs drawn at random after the trainer was fixed
seed: 4711
study: {max_levels: 64, budget: false}
patterns: {source: random}
sweep:
  network: [{quantizer: nearest}, {quantizer: nearest, clip: auto}, {quantizer: trained}]
cases:
  a:
    patterns: {neurons: 32, count: 10}
    study: {noise: 5%}
    device: {spacing: resistance, g_min: 10uS}
  b:
    patterns: {neurons: 80, count: 19}
    study: {noise: 15%}
    crossbar: {r_row: 0.5, r_col: 0.5, tile: {rows: 64, cols: 64}}
  c:
    patterns: {neurons: 96, count: 30}
    study: {noise: 15%}
    device: {variation: {relative: 5%}}
    crossbar: {r_row: 0.5, r_col: 0.5, tile: {rows: 64, cols: 64}}
  d:
    patterns: {neurons: 64, count: 10}
    study: {noise: 5%}
    device: {from: neurram, age: 1day}
  e:
    patterns: {neurons: 96, count: 26}
    study: {noise: 5%}
    device: {spacing: log, variation: {relative: 8%}}
    crossbar: {r_row: 5, r_col: 5, tile: {rows: 64, cols: 64}}
  f:
    patterns: {neurons: 80, count: 18}
    study: {noise: 15%}
    device: {from: pcm-ibm, age: 1day}
    crossbar: {r_row: 5, r_col: 5, tile: {rows: 64, cols: 64}}
  g:
    patterns: {neurons: 32, count: 11}
    study: {noise: 10%}
    device: {variation: {relative: 5%}}
    crossbar: {r_row: 5, r_col: 5, tile: {rows: 32, cols: 32}}
  h:
    patterns: {neurons: 80, count: 22}
    study: {noise: 2%}
    device: {stuck: {low: 5%, high: 0.5%, known: true}}
    crossbar: {r_row: 5, r_col: 5, tile: {rows: 64, cols: 64}}
  i:
    patterns: {neurons: 48, count: 17}
    study: {noise: 10%}
    device: {variation: {absolute: 4uS}}
  j:
    patterns: {neurons: 24, count: 5}
    study: {noise: 10%}
    device: {from: hfo2-milo}
    crossbar: {r_row: 2, r_col: 2, tile: {rows: 64, cols: 64}}
  k:
    patterns: {neurons: 48, count: 10}
    study: {noise: 2%}
    device: {spacing: resistance, g_min: 10uS}
  l:
    patterns: {neurons: 80, count: 9}
    study: {noise: 5%}
    device: {from: pcm-ibm, age: 1day}
    crossbar: {r_row: 2, r_col: 2, tile: {rows: 64, cols: 64}}
  m:
    patterns: {neurons: 96, count: 13}
    study: {noise: 10%}
    device: {from: hfo2-milo}
  n:
    patterns: {neurons: 64, count: 15}
    study: {noise: 10%}
    device: {spacing: log, variation: {relative: 8%}}
    crossbar: {r_row: 2, r_col: 2, tile: {rows: 128, cols: 128}}
  o:
    patterns: {neurons: 32, count: 10}
    study: {noise: 15%}
  p:
    patterns: {neurons: 24, count: 3}
    study: {noise: 15%}
    device: {spacing: resistance, g_min: 10uS}
    crossbar: {r_row: 15, r_col: 15, tile: {rows: 32, cols: 32}}
  q:
    patterns: {neurons: 96, count: 16}
    study: {noise: 15%}
    device: {from: pcm-ibm, age: 1day}
    crossbar: {r_row: 2, r_col: 2, tile: {rows: 32, cols: 32}}
  r:
    patterns: {neurons: 64, count: 17}
    study: {noise: 15%}
    device: {stuck: {low: 5%, high: 0.5%, known: true}}
    crossbar: {r_row: 15, r_col: 15, tile: {rows: 64, cols: 64}}
  s:
    patterns: {neurons: 48, count: 2}
    study: {noise: 10%}
    crossbar: {r_row: 15, r_col: 15, tile: {rows: 32, cols: 32}}
  t:
    patterns: {neurons: 64, count: 5}
    study: {noise: 2%}
    device: {stuck: {low: 5%, high: 0.5%, known: true}}
    crossbar: {r_row: 0.5, r_col: 0.5, tile: {rows: 64, cols: 64}}
