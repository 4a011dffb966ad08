package config

import "github.com/hopbar/hopbar/nets/mlp"

const leakyReLU = string(mlp.LeakyReLU)

// newActivationKind reads an activation by its name in package mlp, scikit-learn (logistic) or Keras (linear).
func newActivationKind() kind {
	var names []string
	for _, activation := range mlp.Activations() {
		names = append(names, string(activation))
	}
	activations := append(mlp.Activations(), mlp.Sigmoid, mlp.Identity)
	return oneOf(func(c *Config, i int) { c.activation = activations[i] }, append(names, "logistic", "linear")...)
}

// resolveActivation returns the activation with its parameter. Frameworks differ in the default slope of a leaky
// ReLU, so it has none here.
func (r *resolver) resolveActivation() (activation mlp.Activation, ok bool) {
	if r.activation != mlp.LeakyReLU {
		return r.activation, true
	}
	ok = r.given("network.negative_slope") != nil
	r.refuse(!ok, "network.activation", "leaky_relu needs network.negative_slope; the default is 0.01 in PyTorch, "+
		"0.3 in Keras's LeakyReLU layer and 0.2 in Keras's leaky_relu function")
	return mlp.NewLeakyReLU(r.negativeSlope), ok
}
