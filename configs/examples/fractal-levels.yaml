# How many levels let the fractal memory recognise its last 7 patterns?
network: {rule: fractal, w_max: 4}
study:
  kind: size
  aim: recognition_span
  want: 7
