// Package classifier scores passages by logistic regression over TF-IDF features: word 1-3-grams, character 3-5-grams
// and the rules' word classes and concepts, which carry what is learnt in one language over to the others.
package classifier

import (
	"math/bits"
	"unicode/utf8"

	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/view"
)

// Feature is a hashed n-gram. Its low three bits give its kind, the next eight are a check, and the top ones its slot.
type Feature uint32

const (
	wordGram Feature = iota
	characterGram
	classGram
	pairGram
	conceptGram
)

const (
	slotBits = 18
	slots    = 1 << slotBits
	// maxWord is the length in bytes past which a word is a code or a blob, whose characters say nothing.
	maxWord = 40
	// classWindow is how many phrases back a class is paired with.
	classWindow = 6
)

func (f Feature) slot() uint32  { return uint32(f) >> (32 - slotBits) }
func (f Feature) check() uint8  { return max(uint8(f>>3), 1) }
func (f Feature) kind() Feature { return f & 7 }

type pairable struct {
	hash uint64
	// phrase counts the phrases before its own, which ends before the token end.
	phrase, end int
}

// Extractor lists the features of sentences, reusing its buffers.
type Extractor struct {
	// Length counts the last sentence's words and ideographs outside addresses.
	Length   int
	features []Feature
	// earlier holds the classes of the phrases so far, each ready to be paired with a later one.
	earlier []pairable
	seen    [slots / 64]uint64
}

func mix(h, next uint64) uint64 {
	h = (h ^ next) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// Features returns a sentence's features, valid until the next call. Each counts once, so repetition gains nothing.
func (e *Extractor) Features(w *view.Words, m *rules.Match) []Feature {
	e.features, e.Length = e.features[:0], 0
	previous, pair := uint64(1), uint64(2)
	for i := 0; i < w.Len(); i++ {
		token, isWord := w.Token(i), w.Tokens[i].Kind == view.Word
		if size := w.Address(i); size > 0 { // What an address is called says nothing of the sentence.
			i += size - 1
			continue
		}
		if w.Tokens[i].Kind != view.Mark {
			e.Length++
		} else if token[0] != ',' && token[0] != ':' && token[0] != '?' { // Other marks are mostly layout.
			continue
		}
		word := uint64(3)
		for _, c := range token {
			word = (word ^ uint64(c)) * 0x100000001B3
		}
		bigram := mix(previous<<1, word)
		e.add(word, wordGram)
		e.add(bigram, wordGram)
		e.add(mix(pair<<2, word), wordGram)
		previous, pair = word, bigram
		if isWord && len(token) > 2 && len(token) <= maxWord {
			e.characters(token[:len(token)+1])
		}
	}
	e.classes(w, m.Phrases)
	e.concepts(m.Concepts)
	e.add(mix(7<<32, uint64(m.Mood*10)), classGram)
	for _, f := range e.features {
		e.seen[f.slot()/64] = 0
	}
	return e.features
}

// characters adds the n-grams of a word and the spaces around it. The window holds twelve bits of each character.
func (e *Extractor) characters(wordAndSpace []byte) {
	window := uint64(' ')
	for i, count := 0, 2; i < len(wordAndSpace); count++ {
		r, size := rune(wordAndSpace[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(wordAndSpace[i:])
		}
		i += size
		window = window<<12 | uint64(r&0xFFF)
		if count >= 3 {
			e.add(window&(1<<36-1), characterGram)
		}
		if count >= 4 {
			e.add(window&(1<<48-1), characterGram)
		}
		if count >= 5 {
			e.add(window&(1<<60-1), characterGram)
		}
	}
}

func (e *Extractor) classes(w *view.Words, phrases []rules.Phrase) {
	earlier, oldest, count := e.earlier[:0], 0, 0
	for i := range phrases {
		p := &phrases[i]
		if p.InAddress || w.Tokens[p.First].Kind == view.Mark || w.Tokens[p.End-1].Kind == view.Mark {
			continue
		}
		for oldest < len(earlier) && earlier[oldest].phrase < count-classWindow {
			oldest++
		}
		near := earlier[oldest:]
		for n := range p.Classes.Each {
			class := uint64(n)
			e.add(mix(4<<32, class), classGram)
			if p.Opens {
				e.add(mix(6<<32, class), classGram)
			}
			for _, other := range near {
				if other.end <= p.First {
					e.add(mix(other.hash, class<<16), pairGram)
				}
			}
			earlier = append(earlier, pairable{mix(5, class<<8), count, p.End})
		}
		count++
	}
	e.earlier = earlier
}

// concepts adds each concept and each pair, however far apart they stand: languages order them differently.
func (e *Extractor) concepts(all uint64) {
	for ; all != 0; all &= all - 1 {
		first := mix(8<<32, uint64(bits.TrailingZeros64(all)))
		for rest := all; rest != 0; rest &= rest - 1 {
			e.add(mix(first, uint64(bits.TrailingZeros64(rest))), conceptGram)
		}
	}
}

func (e *Extractor) add(hash uint64, kind Feature) {
	f := Feature(hash*0xD6E8FEB86659FD93>>32)&^7 | kind
	if word, bit := &e.seen[f.slot()/64], uint64(1)<<(f.slot()%64); *word&bit == 0 {
		*word |= bit
		e.features = append(e.features, f)
	}
}
