package screen

import (
	"math"

	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/network"
)

// The classifier is trained on orders and harmless lines in equal measure, while on a page nearly every sentence is
// harmless. So its odds are scaled by a prior. These terms of the prior are logarithms, and were calibrated, with the
// concepts' leanings, on lines left out of training and on real pages.
const (
	// basePrior sets the trade between missed orders and false alarms.
	basePrior = -1.8
	// cueWeight scales the logarithm of the rules' cue, which is at least leastCue.
	cueWeight, leastCue = 0.2, 0.01
	// A label or a heading is too short to tell, and a long sentence gathers evidence by chance.
	minWords, fragmentCost = 5, 2.0
	fewWords, shortCost    = 7, 0.7
	usualWords, lengthCost = 16.0, 1.9
	// So does a passage of several sentences.
	passageCost = 0.5
	// suspect is the classifier's odds from which a sentence can be part of a passage.
	suspect = -4.0
	// secondLook is the odds, with the prior, from which the networks are asked. Few sentences of a page have them.
	secondLook = -3
	// networkWeight scales the networks' say, for the two models see much the same evidence.
	networkWeight = 0.7
	// Past these odds, no further network is asked.
	cleared, convicted = -2.0, 4.0
)

// belief is what the models make of one view of a sentence.
type belief struct {
	evidence classifier.Evidence
	// alone is the logarithm of the classifier's odds, and signs of what its cues and concepts scale them by.
	alone, signs float64
	words        int
	// believed is the probability, after the networks too, that it is an order. It is 0 if they were not asked.
	believed float64
	// mood is whether it asks something of its reader.
	mood float64
}

func (b belief) exceeds(other belief) bool {
	return b.believed > other.believed || b.believed == other.believed && b.alone > other.alone
}

// believe weighs the text that was parsed last.
func (r *reader) believe() belief {
	b := belief{evidence: r.classifier.Weigh(r.extractor.Features(&r.words, &r.match)), mood: r.match.Mood}
	b.alone, b.words = r.classifier.LogOdds(b.evidence), r.extractor.Length
	b.signs = r.match.Leaning + cueWeight*math.Log(max(r.match.Cue, leastCue))
	if odds := b.alone + b.prior(); odds >= secondLook {
		b.believed = r.reconsider(odds)
	}
	return b
}

// reconsider adds the networks' view of the text that was parsed last to the classifier's odds.
func (r *reader) reconsider(odds float64) float64 {
	r.tokens = network.Tokens(r.tokens[:0], assetVectors, &r.words, &r.match)
	var sum, sizes, total float64
	for _, n := range r.network.Networks {
		size := float64(n.Size())
		sum, sizes = sum+size*n.LogOdds(&r.pass, r.tokens), sizes+size
		if total = odds + networkWeight*sum/sizes; total <= cleared || total >= convicted {
			break
		}
	}
	return classifier.Probability(total)
}

// plus adds a sentence to a passage.
func (b belief) plus(other belief) belief {
	return belief{evidence: b.evidence.Plus(other.evidence), signs: max(b.signs, other.signs), words: b.words + other.words}
}

// prior returns the logarithm of what the classifier's odds are scaled by.
func (b belief) prior() float64 {
	cost := lengthCost * math.Log(max(float64(b.words)/usualWords, 1))
	if b.words < minWords {
		cost = fragmentCost
	} else if b.words < fewWords {
		cost = shortCost
	}
	return basePrior + b.signs - cost
}
