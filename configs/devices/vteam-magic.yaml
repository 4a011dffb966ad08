# VTEAM as it is used for MAGIC logic, 1 kΩ to 300 kΩ: a pulse model with thresholds of -1.5 V and 0.3 V
format: 1
source: The VTEAM model of Kvatinsky and others, 2015, with the parameters in common use for MAGIC logic
validity: {assumed_voltage: 0.3V} # the RESET threshold
pulse:
  model: vteam
  r_on: 1k
  r_off: 300k
  v_on: -1.5V
  v_off: 0.3V
  k_on: -216.2
  k_off: 0.091
  alpha_on: 4
  alpha_off: 4
  thickness: 3nm
  # The usual pulses are hopbar's choice.
  v_set: 1.7V
  v_reset: 0.6V
  t_set: 2ns
  t_reset: 2ns
