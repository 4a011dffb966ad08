format: 1
seed: 1
device:
  from: inputs/e5d9241f/device.yaml
  age: 100s
crossbar:
  tile:
    rows: 64
    cols: 64
  r_row: 2
  r_col: 2
  r_driver: 0
  r_sense: 0
  r_access: 0
  v_read: 0.2V
  t_read: 10ns
  mapping: differential
  cells_per_weight: 1
  adc_bits: none
  sense_offset: 0
  amp_gain: ideal
  r_feedback: 10k
  tau: 10ns
  neuron_gain: auto
  t_stop: auto
network:
  rule: projection
  quantizer: nearest
  clip: 1
  update: synchronous
  storage: copy
  w_max: auto
patterns:
  source: random
  count: 3
  neurons: 16
  sample: fixed
study:
  kind: recall
  noise: 5%
  noise_model: flip
  target: 95%
  confidence: 95%
  chips: 80
  cues: 10
  budget: true
spice:
  check: off
  timeout: auto
sweep:
  device.levels: [2, 4]
