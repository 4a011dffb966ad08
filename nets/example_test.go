package nets_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/hopbar/hopbar/nets"
)

// Store ten digits, round the weights to eight levels, and recall one from a noisy cue.
func Example() {
	digits, err := nets.Digits(64)
	if err != nil {
		log.Fatal(err)
	}
	weights, ladder := nets.Learn(nets.NewProjection(64), digits), nets.EvenLadder(8)
	rounded := ladder.Weights(weights, ladder.Quantize(weights, weights.Largest(), nets.Nearest, nil))

	cue := nets.Flip.Cue(rand.New(rand.NewPCG(1, 2)), digits[7], 0.05)
	results, err := new(nets.Recaller).Synchronous(rounded, []nets.Pattern{cue})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Recalls(digits[7]))
	// Output: true
}
