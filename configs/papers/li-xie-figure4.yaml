# Li and Xie, Figure 4: error against age in the steady state, beside dense baselines
study: {kind: forgetting, stream: 50000, warmup: 200}
patterns: {neurons: 85}
cases:
  fractal: {network.rule: fractal}
  marginalist 1/N: {network.rule: marginalist, network.r: 1/N} # a stand-in for Morris and Wong's rule
  marginalist: {network.rule: marginalist}
  delta: {network.rule: delta}
