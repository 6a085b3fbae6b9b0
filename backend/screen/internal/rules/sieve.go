package rules

import "math/bits"

const (
	maxRules = 448
	// maxNeeds is how many of a rule's steps and + conditions there may be.
	maxNeeds = 7
)

// needsMet holds, for each place in a rule's needs, which of 64 rules have their need there met.
type needsMet [maxNeeds]uint64

// sieve finds the few rules whose classes are all in a sentence, without visiting the others.
type sieve struct {
	byClass [MaxClasses][maxRules / 64]needsMet
	// always covers the places past the end of each rule's needs.
	always [maxRules / 64]needsMet
}

func (s *sieve) add(rule int, needs []Classes) {
	word, bit := rule/64, uint64(1)<<(rule%64)
	for place := range maxNeeds {
		if place >= len(needs) {
			s.always[word][place] |= bit
			continue
		}
		for class := range needs[place].Each {
			s.byClass[class][word][place] |= bit
		}
	}
}

// candidates yields the numbers of the rules that might match, in order.
func (s *sieve) candidates(present Classes, yield func(rule int)) {
	var buffer [MaxClasses]uint8
	classes := buffer[:0]
	for class := range present.Each {
		classes = append(classes, uint8(class))
	}
	for word := range s.always {
		all := ^uint64(0)
		for place := 0; place < maxNeeds && all != 0; place++ {
			met := s.always[word][place]
			for _, class := range classes {
				met |= s.byClass[class][word][place]
			}
			all &= met
		}
		for ; all != 0; all &= all - 1 {
			yield(word*64 + bits.TrailingZeros64(all))
		}
	}
}
