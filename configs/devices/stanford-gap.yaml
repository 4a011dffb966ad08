# The Stanford filament model, 4.5 µS to 1.8 mS: a pulse model with heating and nonlinear I-V
format: 1
source: The Stanford RRAM model of Jiang and others, 2014, doi:10.4231/D37H1DN48, with its default parameters
validity: {assumed_voltage: 1V} # just below the lowest switching voltage, 1.05 V
pulse:
  model: gap
  gap_min: 0.2nm
  gap_max: 1.7nm
  i0: 1mA
  s0: 0.25nm
  v0: 0.25V
  velocity: 10
  barrier: 0.6eV
  hop: 0.25nm
  oxide: 12nm
  gamma0: 16
  beta: 0.8
  min_field: 1.4e9
  ambient: 298K
  r_thermal: 2100
  # The usual pulses are hopbar's choice. Under 1.39 V, nothing closes the widest gap.
  v_set: 1.5V
  v_reset: 1.3V
  t_set: 2ns
  t_reset: 10ns
