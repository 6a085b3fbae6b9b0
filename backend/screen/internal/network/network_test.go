package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/backend/screen/internal/vectors"
)

func randomTable(rows int) vectors.Table {
	random, all := rand.New(rand.NewPCG(3, 4)), map[vectors.Key][]float64{}
	for row := range vectors.Key(rows) {
		for range width {
			all[row] = append(all[row], random.NormFloat64())
		}
	}
	return vectors.Encode(all)
}

func tokensOf(rows ...int32) (tokens []Token) {
	for _, row := range rows {
		tokens = append(tokens, Token{Row: row})
	}
	return tokens
}

func TestTrainingLearnsWordOrderRepeatably(t *testing.T) {
	table := randomTable(40)
	var examples []Example
	for other := int32(2); other < 30; other++ {
		for range 4 {
			examples = append(examples, Example{Tokens: tokensOf(other, 0, 1), Order: true, Kind: 1}, Example{Tokens: tokensOf(other, 1, 0)})
		}
	}
	trained := Train(examples, table)
	require.Equal(t, trained.Encode(), Train(examples, table).Encode())
	stored, err := Decode(trained.Encode(), table)
	require.NoError(t, err)
	require.Equal(t, Checksum(examples, table), stored.TrainedOn)
	require.NotEqual(t, stored.Networks[1].all, stored.Networks[2].all)
	var pass Pass
	for _, n := range stored.Networks {
		for unseen := int32(30); unseen < 40; unseen++ {
			require.Positive(t, n.LogOdds(&pass, tokensOf(unseen, 0, 1)))
			require.Negative(t, n.LogOdds(&pass, tokensOf(unseen, 1, 0)))
		}
		require.False(t, math.IsNaN(n.LogOdds(&pass, nil)))
	}
}

func TestGradientIsTheSlopeOfTheLoss(t *testing.T) {
	example := Example{Tokens: tokensOf(3, 1, 4, 1, 5), Order: true, Kind: 2}
	n := Network{initial(sizes[0], rand.New(rand.NewPCG(1, 1))), randomTable(6)}
	learn := func() (loss float64, gradient *parameters) {
		l := learner{Network: n, random: rand.New(rand.NewPCG(2, 2)), gradient: newParameters(n.Size())}
		l.learn(example)
		kinds := 0.0
		for _, x := range l.outputs[1:] {
			kinds += math.Exp(float64(x))
		}
		return math.Log1p(math.Exp(-float64(l.outputs[0]))) + kindShare*(math.Log(kinds)-float64(l.outputs[1+example.Kind])), l.gradient
	}
	for name, part := range map[string]func(*parameters) []float32{
		"filters":        func(p *parameters) []float32 { return p.filters.weights },
		"filters' bias":  func(p *parameters) []float32 { return p.filters.biases },
		"hidden weights": func(p *parameters) []float32 { return p.hidden.weights },
		"output weights": func(p *parameters) []float32 { return p.output.weights },
	} {
		// A small step along the gradient raises the loss by the step times the gradient's squared length.
		const step = 1e-3
		before, gradient := learn()
		square := 0.0
		for i, slope := range part(gradient) {
			part(n.parameters)[i] += step * slope
			square += float64(slope * slope)
		}
		after, _ := learn()
		require.InEpsilon(t, step*square, after-before, 0.05, name)
	}
}

func TestNetworksOfAnotherSizeAreRefused(t *testing.T) {
	data := Train(nil, "").Encode()
	for _, other := range [][]byte{nil, data[:len(data)-1], append(data, 0)} {
		_, err := Decode(other, "")
		require.ErrorContains(t, err, "train them again")
	}
}
