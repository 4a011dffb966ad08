# SiGe EpiRAM synapse, 81 kΩ to 4.07 MΩ: a nearly straight curve of 64 pulses
format: 1
source: Table II of the MLP+NeuroSim 3.0 manual, for SiGe EpiRAM
validity: {voltage: 0.5V} # MLP+NeuroSim 3.0's read voltage
r_on: 81k
r_off: 4.0662Meg
pulse:
  model: curve
  pulses_up: 64
  pulses_down: 64
  nonlinearity_up: 0.5
  nonlinearity_down: -0.5
  step_noise: 2%
  v_set: 5V
  v_reset: 3V
  t_set: 5us
  t_reset: 5us
