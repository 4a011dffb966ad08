# NeuRRAM's RRAM, 0 to 40 µS: total error at 1 s, 1 day and 2 days, and read noise
format: 1
source: aihwkit 1.1's fit to Wan and others, Nature 2022, doi:10.1038/s41586-022-04992-8
validity: {age: 2days, assumed_voltage: 0.2V} # the fit states no voltage, so this is the usual one for a read
range: [0, 40uS]
g_min: 0
g_max: 40uS
age: 1s
variation:
  by_age:
    1s: [0.348uS, 16.030uS, -43.853uS, 45.393uS, -16.815uS]
    1day: [0.701uS, 22.086uS, -50.773uS, 47.095uS, -16.458uS]
    2days: [0.782uS, 20.274uS, -43.507uS, 37.062uS, -11.934uS]
# The source advises 1% of the largest weight: 0.4 µS on every cell. The cap spares the cells that are nearly open.
read_noise: {relative: 1%, exponent: 1, cap: 20%}
