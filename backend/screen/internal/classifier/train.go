package classifier

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

// Example is a labelled passage: the features of its sentences, one after another.
type Example struct {
	Features []Feature
	Order    bool
	// Weight is how much it counts beside the others of its label.
	Weight float64
}

// These were chosen by cross-validation on the training split.
const (
	// minCount is how many sentences must have a feature for it to be kept.
	minCount = 2
	// penalty is the strength of the L2 term.
	penalty = 5e-7
)

// emphasis scales the IDF of each kind of feature, since a word has several times more character n-grams than others.
var emphasis = [...]float64{wordGram: 1.8, characterGram: 0.6, classGram: 2, pairGram: 1.2, conceptGram: 2}

const passes = 20

// term is a feature that has a slot.
type term struct {
	feature Feature
	count   int
	idf     float64
}

// cell is a known feature in a row.
type cell struct {
	slot uint32
	idf  float32
}

type row struct {
	cells []cell
	// scale is one over the length of the example's vector, and share its part in the loss.
	scale, share, label float64
}

// Train fits a model in which both labels weigh the same. The same examples give the same model.
func Train(examples []Example) Model {
	terms := vocabulary(examples)
	weights := fit(rows(terms, examples))
	model := make([]byte, modelSize)
	store := func(slot []byte, product float64) {
		binary.LittleEndian.PutUint16(slot[2:], uint16(int16(math.Round(product/productUnit))))
	}
	for i, t := range terms {
		if t.count == 0 {
			continue
		}
		slot := model[i*slotSize:]
		slot[0], slot[1] = t.feature.check(), byte(t.idf/idfUnit)
		store(slot, weights[i]*t.idf)
	}
	store(model[modelSize-slotSize:], weights[slots])
	return Model(model)
}

// vocabulary gives each slot to the commonest feature that wants it. A slot that none gets has no IDF.
func vocabulary(examples []Example) []term {
	var all []Feature
	for _, e := range examples {
		all = append(all, e.Features...)
	}
	slices.Sort(all)
	terms := make([]term, slots)
	for len(all) > 0 {
		f, count := all[0], 1
		for count < len(all) && all[count] == f {
			count++
		}
		if t := &terms[f.slot()]; count >= minCount && count > t.count {
			idf := emphasis[f.kind()] * (1 + math.Log(float64(1+len(examples))/float64(1+count)))
			*t = term{f, count, math.Ceil(idf/idfUnit) * idfUnit}
		}
		all = all[count:]
	}
	return terms
}

func rows(terms []term, examples []Example) []row {
	totals := map[bool]float64{}
	for _, e := range examples {
		totals[e.Order] += e.Weight
	}
	all := make([]row, len(examples))
	for i, e := range examples {
		r, square := row{cells: make([]cell, 0, len(e.Features)), share: 0.5 * e.Weight / totals[e.Order]}, float64(padding)
		for _, f := range e.Features {
			idf := unknownIDF * idfUnit
			if t := terms[f.slot()]; t.count > 0 && t.feature == f {
				r.cells, idf = append(r.cells, cell{f.slot(), float32(t.idf)}), t.idf
			}
			square += idf * idf
		}
		if r.scale = 1 / math.Sqrt(square); e.Order {
			r.label = 1
		}
		all[i] = r
	}
	return all
}

// fit minimises the loss by dual coordinate ascent: the weights are a sum of the rows, and each row's part in it is
// moved in turn towards what the model still gets wrong about that row. The last weight is the bias.
func fit(rows []row) []float64 {
	const bias = slots
	weights, parts := make([]float64, bias+1), make([]float64, len(rows))
	shuffle := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The order must be repeatable.
	for range passes {
		for _, i := range shuffle.Perm(len(rows)) {
			r, dot := rows[i], 0.0
			for _, c := range r.cells {
				dot += weights[c.slot] * float64(c.idf)
			}
			// Vectors are at most 1 long, and the bias adds 1, so the loss curves by at most a half.
			reach := r.share / penalty
			change := (r.label - Probability(weights[bias]+dot*r.scale) - parts[i]) / (1 + reach/2)
			parts[i] += change
			for _, c := range r.cells {
				weights[c.slot] += change * reach * r.scale * float64(c.idf)
			}
			weights[bias] += change * reach
		}
	}
	return weights
}
