package network

import (
	"math/rand/v2"

	"github.com/tphakala/simd/f32"
)

// These keep the network from learning the corpus by heart. They were chosen on topics left out of training.
const (
	// The shares that are blanked at random: of a vector's numbers, of whole vectors, of classes and of filters.
	numberDropout, vectorDropout, classDropout, filterDropout = 0.05, 0.08, 0.5, 0.1
	// kindShare is the weight of the kind in the loss, beside the label's 1.
	kindShare = 0.5
)

// learner sums the gradient of the loss over examples.
type learner struct {
	Network
	Pass
	random   *rand.Rand
	gradient *parameters
	// tokens are those of the current example, less the classes that were dropped, and slopes the gradient of its inputs.
	tokens []Token
	slopes []float32
}

// disturb fills the inputs, with some parts blanked.
func (l *learner) disturb(tokens []Token) {
	l.reset(len(tokens))
	l.tokens = append(l.tokens[:0], tokens...)
	for i := range l.tokens {
		t, in := &l.tokens[i], input(l.inputs, i)
		if l.random.Float64() >= vectorDropout {
			l.table.Read(t.Row, in)
			l.drop(in, numberDropout)
		}
		if l.random.Float64() < classDropout {
			*t = Token{}
		}
		l.addClasses(in, t.Classes)
	}
}

// drop blanks a share of numbers, and scales the rest to make up for it.
func (l *learner) drop(numbers []float32, share float32) {
	f32.Scale(numbers, numbers, 1/(1-share))
	for i := range numbers {
		if l.random.Float32() < share {
			numbers[i] = 0
		}
	}
}

// learn runs an example through the network, and the error back.
func (l *learner) learn(e Example) {
	l.disturb(e.Tokens)
	l.pool(&l.Pass)
	l.drop(l.pooled, filterDropout)
	l.decide(&l.Pass)

	var ofHidden [hiddenCount]float32
	ofPooled := make([]float32, len(l.pooled))
	for i, slope := range outputSlopes(l.outputs, e) {
		l.output.back(l.gradient.output, i, slope, l.summary[:], ofHidden[:])
	}
	for i, slope := range ofHidden {
		if l.summary[i] > 0 {
			l.hidden.back(l.gradient.hidden, i, slope, l.pooled, ofPooled)
		}
	}
	l.slopes = zeros(l.slopes, len(l.inputs))
	for f, slope := range ofPooled {
		if at := l.where[f]; l.pooled[f] > 0 {
			l.filters.back(l.gradient.filters, f, slope/(1-filterDropout), windowAt(l.inputs, at), windowAt(l.slopes, at))
		}
	}
	for i, t := range l.tokens {
		for class := range t.Classes.Each {
			f32.AddScaled(vector(l.gradient.classes, class), 1, input(l.slopes, i))
		}
	}
}

// back hands the slope of one output on to the layer's gradient, and to the slopes of its input.
func (l layer) back(gradient layer, output int, slope float32, in, slopes []float32) {
	gradient.biases[output] += slope
	f32.AddScaled(gradient.row(output), slope, in)
	f32.AddScaled(slopes, slope, l.row(output))
}

// outputSlopes is the gradient of the cross-entropy of the label and of the kind.
func outputSlopes(outputs [outputCount]float32, e Example) [outputCount]float32 {
	label, kinds := outputs[:1], outputs[1:]
	if f32.SigmoidInPlace(label); e.Order {
		label[0]--
	}
	f32.AddScalar(kinds, kinds, -f32.Max(kinds))
	f32.ExpInPlace(kinds)
	f32.Scale(kinds, kinds, kindShare/f32.Sum(kinds))
	kinds[e.Kind] -= kindShare
	return outputs
}
