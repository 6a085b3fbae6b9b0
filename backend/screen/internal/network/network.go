// Package network judges a passage by its meaning. It is a small convolutional network over the pretrained vectors of
// the passage's pieces and the rules' word classes.
package network

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/vectors"
	"belay/backend/screen/internal/view"
)

const (
	width = vectors.Width
	// Each filter looks for one thing in every window of so many pieces.
	window      = 3
	hiddenCount = 128
	// Kinds is the most kinds of line that training tells apart. Doing so teaches more than the label alone.
	Kinds = 11
	// The first output is the label, and the rest are the kinds.
	outputCount = 1 + Kinds
)

// Token is a piece of a word, with the classes of the phrases that it is part of.
type Token struct {
	Row     int32
	Classes rules.Classes
}

// layer has a row of weights for each of its biases.
type layer struct{ weights, biases []float32 }

func (l layer) row(i int) []float32 {
	size := len(l.weights) / len(l.biases)
	return l.weights[i*size:][:size]
}

func (l layer) apply(out, in []float32) {
	f32.DotProductStrided(out, l.weights, in, len(out), len(in), len(in))
	f32.Add(out, out, l.biases)
}

// parameters are parts of one slice, all.
type parameters struct {
	all                     []float32
	classes                 []float32
	filters, hidden, output layer
}

func newParameters(filterCount int) *parameters {
	size := rules.MaxClasses*width + filterCount*(window*width+1) + hiddenCount*(filterCount+1) + outputCount*(hiddenCount+1)
	p := &parameters{all: make([]float32, size)}
	rest := p.all
	take := func(n int) (part []float32) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	p.classes = take(rules.MaxClasses * width)
	p.filters = layer{take(filterCount * window * width), take(filterCount)}
	p.hidden = layer{take(hiddenCount * filterCount), take(hiddenCount)}
	p.output = layer{take(outputCount * hiddenCount), take(outputCount)}
	return p
}

// vector returns the nth of the vectors that lie end to end in all.
func vector(all []float32, n int) []float32 { return all[n*width:][:width] }

// Network is one trained network. It is safe for concurrent use.
type Network struct {
	*parameters
	table vectors.Table
}

// Size is the number of its filters.
func (p *parameters) Size() int { return len(p.filters.biases) }

// Tokens appends the tokens of a sentence.
func Tokens(tokens []Token, table vectors.Table, w *view.Words, m *rules.Match) []Token {
	phrases := m.Phrases
	for piece := range table.Split(w) {
		token := Token{Row: piece.Row}
		for len(phrases) > 0 && phrases[0].End <= piece.First {
			phrases = phrases[1:]
		}
		for _, p := range phrases {
			if p.First >= piece.End {
				break
			}
			if p.End > piece.First && !p.InAddress {
				token.Classes = token.Classes.With(p.Classes)
			}
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// Pass holds the numbers of one run through the network, so that the next can reuse their room.
type Pass struct {
	// inputs has a vector for each token, and blank ones around them so that each is in the middle of a window.
	inputs, responses []float32
	// pooled is each filter's best response, and where the window that gave it.
	pooled  []float32
	where   []int
	summary [hiddenCount]float32
	outputs [outputCount]float32
}

// LogOdds is the logarithm of the odds that a passage is an order to an AI.
func (n Network) LogOdds(p *Pass, tokens []Token) float64 {
	p.reset(len(tokens))
	for i, t := range tokens {
		n.table.Read(t.Row, input(p.inputs, i))
		n.addClasses(input(p.inputs, i), t.Classes)
	}
	n.pool(p)
	n.decide(p)
	return float64(p.outputs[0])
}

func (p *Pass) reset(tokens int) {
	windows := max(tokens, 1)
	p.inputs, p.responses = zeros(p.inputs, (windows+window-1)*width), zeros(p.responses, windows)
}

func zeros[T any](room []T, n int) []T {
	room = slices.Grow(room[:0], n)[:n]
	clear(room)
	return room
}

func input(inputs []float32, token int) []float32 { return vector(inputs, token+window/2) }

func windowAt(inputs []float32, at int) []float32 { return inputs[at*width:][:window*width] }

func (n Network) addClasses(to []float32, classes rules.Classes) {
	for class := range classes.Each {
		f32.Add(to, to, vector(n.classes, class))
	}
}

func (n Network) pool(p *Pass) {
	p.pooled, p.where = zeros(p.pooled, n.Size()), zeros(p.where, n.Size())
	for f := range p.pooled {
		f32.DotProductStrided(p.responses, p.inputs, n.filters.row(f), len(p.responses), window*width, width)
		p.where[f] = f32.MaxIdx(p.responses)
		p.pooled[f] = max(p.responses[p.where[f]]+n.filters.biases[f], 0)
	}
}

func (n Network) decide(p *Pass) {
	n.hidden.apply(p.summary[:], p.pooled)
	f32.ReLUInPlace(p.summary[:])
	n.output.apply(p.outputs[:], p.summary[:])
}
