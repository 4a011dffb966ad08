# A measured device. Name this file as device.from in a config.
format: 1
source: "Measured cells of cells.csv, at 0.2 V"
min_cells: 10
measured:
  - level: "0" # 12 cells, mean 8.889 µS, standard deviation 3.599 µS
    age: 1s
    uS: >-
      5.57 12.5 10.59 10.955 6.555 6.57 16.4 5.945 5.26 9.375
      11.76 5.185
  - level: "1" # 12 cells, mean 34.48 µS, standard deviation 3.428 µS
    age: 1s
    uS: >-
      33.53 35.84 32.2 32.63 37.995 39.05 39.76 31.43 31.035 31.92
      30.415 38.015
  - level: "2" # 12 cells, mean 61.27 µS, standard deviation 4.515 µS
    age: 1s
    uS: >-
      55.475 56.43 59.505 60.075 57.4 67.09 58.02 68.18 63.515 61.61
      68.21 59.79
  - level: "3" # 12 cells, mean 83.49 µS, standard deviation 2.003 µS
    age: 1s
    uS: >-
      81.965 81.875 82.755 83.165 86.275 81.38 83.555 83.63 85.92 80.27
      84.715 86.41
  - level: "0" # 12 cells, mean 12.79 µS, standard deviation 4.138 µS
    age: 100s
    uS: >-
      15.715 11.06 10.22 17.055 15.915 18.95 6.2 7.65 14.435 16.41
      10.93 8.89
  - level: "1" # 12 cells, mean 32.27 µS, standard deviation 4.345 µS
    age: 100s
    uS: >-
      27.93 31.025 30.845 33.825 27.475 29.12 38.04 41.43 36.15 32.69
      29.9 28.83
  - level: "2" # 12 cells, mean 55.36 µS, standard deviation 6.616 µS
    age: 100s
    uS: >-
      52.295 59.38 50.76 50.795 50.87 50.7 50.56 54.775 61.85 60.965
      71.135 50.235
  - level: "3" # 12 cells, mean 76.39 µS, standard deviation 4.288 µS
    age: 100s
    uS: >-
      72.88 74.235 73.225 72.89 73.995 77.81 74.69 74.235 83.645 75.18
      77.915 85.945
# From iv.csv
iv: {model: sinh, v0: 0.25013V}
validity: {voltage: 0.4V}
