# Ag:a-Si synapse, 26 MΩ to 325 MΩ: a strongly nonlinear curve of 97 pulses
format: 1
source: Table II of the MLP+NeuroSim 3.0 manual, for Ag:a-Si
validity: {voltage: 0.5V} # MLP+NeuroSim 3.0's read voltage
r_on: 26Meg
r_off: 325Meg
pulse:
  model: curve
  pulses_up: 97
  pulses_down: 97
  nonlinearity_up: 2.4
  nonlinearity_down: -4.88
  step_noise: 3.5%
  v_set: 3.2V
  v_reset: 2.8V
  t_set: 300us
  t_reset: 300us
