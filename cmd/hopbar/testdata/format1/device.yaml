# A measured device. Name this file as device.from in a config.
format: 1
source: "Measured cells of cells.csv"
min_cells: 10
measured:
  - level: "0" # 10 cells, mean 4.655 µS, deviation 2.929 µS
    age: 1s
    uS: >-
      8.86 9.35 5.2 2.71 1.72 5.09 1.93 0.69 5.6 5.4
  - level: "1" # 10 cells, mean 30.41 µS, deviation 3.063 µS
    age: 1s
    uS: >-
      31.64 27.26 30.02 29.81 25.48 31.61 30.96 37.17 30.61 29.57
  - level: "2" # 10 cells, mean 56.02 µS, deviation 2.081 µS
    age: 1s
    uS: >-
      58.7 55.6 57.73 53.9 55.65 58.07 57.09 55.39 51.75 56.34
  - level: "3" # 10 cells, mean 80.28 µS, deviation 1.935 µS
    age: 1s
    uS: >-
      80.23 82.16 80.65 83.26 79.85 80.61 82 76.74 78.8 78.5
  - level: "0" # 10 cells, mean 5.389 µS, deviation 3.22 µS
    age: 100s
    uS: >-
      10.94 4.72 6.96 6.86 4.16 0.35 7.89 3.78 7.15 1.08
  - level: "1" # 10 cells, mean 29.93 µS, deviation 2.986 µS
    age: 100s
    uS: >-
      28.69 33.77 34.29 26.09 26 29.87 32.18 30.48 30.91 27.03
  - level: "2" # 10 cells, mean 54.07 µS, deviation 2.834 µS
    age: 100s
    uS: >-
      56.76 58.35 53.69 50.7 52.72 57.28 49.8 54.72 52.03 54.61
  - level: "3" # 10 cells, mean 79.97 µS, deviation 3.564 µS
    age: 100s
    uS: >-
      79.27 80.05 84.5 81.26 84 79.58 78.56 81.14 71.49 79.88
