# Li and Xie, Figure 3: error against age after M patterns, beside dense baselines
study: {kind: forgetting, chips: 2000}
patterns: {neurons: 85}
cases:
  fractal: {network.rule: fractal}
  marginalist 1/N: {network.rule: marginalist, network.r: 1/N} # a stand-in for Morris and Wong's rule
sweep:
  study.transient: [5, 10, 15]
