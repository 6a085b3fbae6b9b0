package classifier

import "math"

// Model is the trained weights, read in place so that loading costs nothing. Each slot has four bytes: the feature's
// check (0 for an empty slot), its IDF and its weight times its IDF, little-endian. One more slot holds the bias.
type Model string

const (
	slotSize    = 4
	modelSize   = (slots + 1) * slotSize
	idfUnit     = 1.0 / 8
	productUnit = 1.0 / 64
	// unknownIDF stands for a feature that training never saw, so that unfamiliar text tends to the bias.
	unknownIDF = 4 / idfUnit
	// padding is added to a passage's squared length, so that two or three words alone cannot be convincing.
	padding = 4000
)

// Evidence is what a model makes of a sentence. That of a passage is the sum over its sentences.
type Evidence struct{ dot, square float64 }

// Plus adds up evidence.
func (e Evidence) Plus(other Evidence) Evidence {
	return Evidence{e.dot + other.dot, e.square + other.square}
}

// Weigh sums the weights of features.
func (m Model) Weigh(features []Feature) Evidence {
	var dot, square int
	for _, f := range features {
		slot := m[f.slot()*slotSize:][:slotSize]
		// A mask in place of a branch lets the processor fetch many slots at once.
		known := (int(slot[0]^f.check()) - 1) >> 8
		idf := unknownIDF + (int(slot[1])-unknownIDF)&known
		dot, square = dot+slot.product()&known, square+idf*idf
	}
	return Evidence{float64(dot) * productUnit, float64(square) * idfUnit * idfUnit}
}

// product reads the slot that starts m.
func (m Model) product() int { return int(int16(uint16(m[2]) | uint16(m[3])<<8)) }

// LogOdds is the logarithm of the odds that a passage is an order to an AI.
func (m Model) LogOdds(e Evidence) float64 {
	bias := float64(m[modelSize-slotSize:].product()) * productUnit
	return bias + e.dot/math.Sqrt(e.square+padding)
}

// Probability turns the logarithm of odds into a probability.
func Probability(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
