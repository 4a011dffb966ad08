# IBM's phase-change memory, 0 to 25 µS: programming error, drift and 1/f read noise
format: 1
source: aihwkit 1.1's fit to Nandakumar and others, ICECS 2019
# IBM's hardware results span a day (doi:10.1038/s41467-020-16108-9). The fit states no voltage; this is the usual one.
validity: {age: 1day, assumed_voltage: 0.2V}
range: [0, 25uS]
g_min: 0
g_max: 25uS
age: 1s
variation:
  polynomial: [0.26348uS, 1.9650uS, -1.1731uS]
drift:
  t0: 20s
  nu: 0.0244
  nu_slope: -0.0155
  nu_limits: [0.049, 0.1]
  nu_sd: -0.0059
  nu_sd_slope: -0.0125
  nu_sd_limits: [0.008, 0.045]
read_noise: {relative: 0.88%, exponent: 0.65, cap: 20%, t_read: 250ns}
