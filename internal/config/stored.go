package config

import (
	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/internal/spec"
)

// A Provenance identifies the engine that wrote a config into a run directory. It is zero for any other config.
type Provenance struct {
	Revision int // of the engine
	// Replay is true if the config only describes that run's stored results, and nothing is simulated. It then
	// resolves by the rules of Revision, and is not rejected by checks that were added later.
	Replay bool
}

// predatesRevision3 reports whether the config was written by engine revision 1 or 2.
func (p Provenance) predatesRevision3() bool { return p.Revision == 1 || p.Revision == 2 }

// usesLegacyRules reports whether the config resolves as it did in engine revisions 1 and 2.
func (p Provenance) usesLegacyRules() bool { return p.Replay && p.predatesRevision3() }

// applyLegacyRules gives a replayed design the rules of its revision that no key selects, so its numbers stay.
func (r *resolver) applyLegacyRules() {
	if !r.file.provenance.usesLegacyRules() {
		return
	}
	r.Study.StudentBounds, r.Classifier.FixedRows = true, true
	if r.file.provenance.Revision == 1 {
		r.Study.Worst = 0
	}
}

// applyLegacyCost replaces the default cost figures by those of revision 2, for a replayed design.
func (r *resolver) applyLegacyCost(standard *spec.Cost) {
	if !r.file.provenance.usesLegacyRules() {
		return
	}
	if r.node != 0 {
		standard.FeatureSize = float64(r.node) / 1e9
	}
	if r.Array.ADCBits == 0 {
		standard.ADCArea = spec.ComputeADCArea(1)
	}
}

// addImplicitSettings appends to a config's root the values that its engine revision used without stating them.
func (p Provenance) addImplicitSettings(path string, root *yaml.Node) {
	if !p.predatesRevision3() {
		return
	}
	f := newFile(path)
	f.readRoot(root)
	isLeaky, hasSlope := false, false
	for _, s := range f.typed() {
		isLeaky = isLeaky || s.name == "network.activation" && s.value.Text == leakyReLU
		hasSlope = hasSlope || s.name == "network.negative_slope"
	}
	if isLeaky && !hasSlope {
		root.Content = append(root.Content, scalarNode("network.negative_slope"), scalarNode("0.01"))
	}
}
