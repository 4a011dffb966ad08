# Yakopcic's generalised memristor, 0 to 8.5 mS: a pulse model with thresholds of 0.16 V and -0.15 V
format: 1
source: The model of Yakopcic and others, 2011, with the parameters of its public SPICE subcircuit
validity: {assumed_voltage: 0.15V} # the RESET threshold
pulse:
  model: yakopcic
  a: 0.17A
  b: 0.05
  v_p: 0.16V
  v_n: 0.15V
  a_p: 4000
  a_n: 4000
  x_p: 0.3
  x_n: 0.5
  alpha_p: 1
  alpha_n: 5
  # The usual pulses are hopbar's choice.
  v_set: 0.3V
  v_reset: 0.3V
  t_set: 50us
  t_reset: 50us
