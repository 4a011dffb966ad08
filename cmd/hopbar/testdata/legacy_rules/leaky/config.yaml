format: 1
seed: 1
device:
  g_min: 1uS
  g_max: 100uS
  levels: continuous
  spacing: conductance
  variation:
    relative: 0
    absolute: 0
    lognormal: 0
  drift:
    nu: 0
    nu_slope: 0
    nu_sd: 0
    nu_sd_slope: 0
  relaxation:
    shift: 0
    spread: 0
    growth: 0
  stuck:
    low: 0
    high: 0
    known: false
  read_noise:
    relative: 0
    per_decade: 0
  iv:
    model: linear
  pulse:
    model: none
crossbar:
  tile:
    rows: 64
    cols: 64
  r_row: 0
  r_col: 0
  r_driver: 0
  r_sense: 0
  r_access: 0
  mapping: differential
  cells_per_weight: 1
  v_read: 0.2V
  t_read: 10ns
  dac_bits: none
  adc_bits: none
  sense_offset: 0
  amp_gain: ideal
  amp_bandwidth: ideal
  r_feedback: 10k
  tau: 10ns
  neuron_gain: auto
  t_stop: auto
cost:
  feature_size: auto
  cell_area: auto
  vdd: 0.9V
  adc_area: auto
  adc_energy: auto
  adc_time: auto
  dac_energy: auto
  amp_area: 0
  amp_power: 0
network:
  quantizer: nearest
  clip: 1
  model: inputs/cb8e75ac/layer_order.npz
  activation: leaky_relu
patterns:
  file: inputs/05cc7a33/layer_order.csv
  label: last
  scale: 1
  calibration: 20%
study:
  kind: accuracy
  budget: true
  yield: auto
  confidence: 95%
  chips: 4
  loss: 1%
spice:
  check: off
  timeout: auto
