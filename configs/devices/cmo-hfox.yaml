# Conductive-metal-oxide/HfOx RRAM, 8 to 90 µS: programming error, relaxation and 1/f read noise
format: 1
source: aihwkit 1.1's fit to Falcone and others, arXiv:2502.04524, for a write window of 2%
validity: {age: 1week, assumed_voltage: 0.2V} # the fit states no voltage, so this is the usual one for a read
range: [8uS, 90uS]
g_min: 8uS
g_max: 90uS
age: 1s
variation: {absolute: 0.0112185uS, relative: 1.12903%}
relaxation: {shift: -0.089uS, spread: 0.41183uS, growth: 0.04201uS}
read_noise: {per_decade: 0.02773uS, t_read: 1us}
clamp: [8uS, 90uS]
