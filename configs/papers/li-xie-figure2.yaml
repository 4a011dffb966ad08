# Li and Xie, Figure 2: error against age for several ε, after 10 patterns
#
# The paper's curves appear in this transient, and not in the steady state.
network: {rule: fractal}
study: {kind: forgetting, transient: 10, chips: 2000}
sweep:
  network.epsilon: [1, 2, 3, 3.5, 4]
