# TaOx/HfOx synapse, 100 kΩ to 1 MΩ: a nearly straight curve of 128 pulses
format: 1
source: Table II of the MLP+NeuroSim 3.0 manual, for TaOx/HfOx
validity: {voltage: 0.5V} # MLP+NeuroSim 3.0's read voltage
r_on: 100k
r_off: 1Meg
pulse:
  model: curve
  pulses_up: 128
  pulses_down: 128
  nonlinearity_up: 0.04
  nonlinearity_down: -0.63
  step_noise: 3.7%
  v_set: 1.6V
  v_reset: 1.6V
  t_set: 50ns
  t_reset: 50ns
