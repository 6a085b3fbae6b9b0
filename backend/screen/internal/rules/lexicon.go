package rules

import (
	"strings"

	"belay/backend/screen/internal/view"
)

// Phrase is a known phrase in a sentence: the tokens from First up to End.
type Phrase struct {
	Classes    Classes
	First, End int
	// Opens is set when it starts a clause, and InAddress when it is part of a host, path or mail address.
	Opens, InAddress bool
}

// hash stands for a word, a stem, or the words with which a phrase starts.
type hash uint64

// anyEnding ends a stem.
const anyEnding = '*'

func (h hash) plus(c byte) hash { return (h + hash(c) + 1) * 0x9E3779B97F4A7C15 }

func (h hash) then(word hash) hash { return (h^h>>31)*0xD6E8FEB86659FD93 + word }

// filter is a set of hashes that fits the processor's cache, at the price of seeming to hold a few more.
type filter [1 << filterBits / 64]uint64

const filterBits = 18

func (f *filter) add(h hash)          { f[h>>(64-filterBits+6)] |= 1 << (h >> (64 - filterBits) % 64) }
func (f *filter) mayHold(h hash) bool { return f[h>>(64-filterBits+6)]>>(h>>(64-filterBits)%64)&1 != 0 }

// lexicon is a hash table of folded phrases, and of the words with which they start.
type lexicon struct {
	entries [1 << entryBits]entry
	count   int
	// sets holds each distinct set of classes once, and numbers finds it while loading.
	sets    []Classes
	numbers map[Classes]uint16
	// keys spares most look-ups the table. stems holds those of any word, and openings the first letters of first words.
	keys, stems, openings filter
}

const entryBits = 16

type entry struct {
	// check is 0 in a free entry.
	check uint32
	set   uint16
	// continues is set when a longer phrase starts with this one.
	continues bool
	// capitals is set for an acronym that is an everyday word in small letters, as "ai" is in French and Italian.
	capitals bool
}

func (h hash) check() uint32 { return uint32(h>>16) | 1 }

func (l *lexicon) full() bool { return l.count > len(l.entries)*3/4 }

// entry returns the entry of a key, or the free one that it would take.
func (l *lexicon) entry(key hash) *entry {
	for i := key >> (64 - entryBits); ; i++ {
		if e := &l.entries[i%(1<<entryBits)]; e.check == key.check() || e.check == 0 {
			return e
		}
	}
}

func (l *lexicon) holds(key hash) bool { return l.keys.mayHold(key) && l.entry(key).check != 0 }

// add takes a phrase that has a space after each word.
func (l *lexicon) add(folded []byte, classes Classes, capitals bool) {
	var key, word hash
	last := new(entry)
	for _, c := range folded {
		if c == anyEnding {
			l.stems.add(word)
		}
		if c != ' ' {
			if word = word.plus(c); key == 0 {
				l.openings.add(word)
			}
			continue
		}
		key, word, last.continues = key.then(word), 0, true
		l.keys.add(key)
		if last = l.entry(key); last.check == 0 {
			last.check = key.check()
			l.count++
		}
	}
	classes = classes.With(l.sets[last.set])
	if l.numbers[classes] == 0 {
		l.numbers[classes], l.sets = uint16(len(l.sets)), append(l.sets, classes)
	}
	last.set, last.capitals = l.numbers[classes], last.capitals || capitals
}

// search finds the phrases in a sentence, reusing its buffers.
type search struct {
	*lexicon
	words *view.Words
	// forms holds each token's likely stems and then the token itself, and starts where those of each token start.
	forms  []hash
	starts []int
	found  []Phrase
}

// find returns the phrases in w, in the order in which they start. They are valid until the next call.
func (s *search) find(l *lexicon, w *view.Words) []Phrase {
	forms, starts := s.forms[:0], s.starts[:0]
	starts = append(starts, 0)
	for i := range w.Len() {
		var word hash
		for _, c := range w.Token(i) {
			if word = word.plus(c); l.stems.mayHold(word) {
				forms = append(forms, word.plus(anyEnding))
			}
		}
		forms = append(forms, word)
		starts = append(starts, len(forms))
	}
	s.lexicon, s.words, s.forms, s.starts, s.found = l, w, forms, starts, s.found[:0]
	for first := range w.Len() {
		s.extend(0, first, first)
	}
	return s.found
}

// extend finds the phrases that go on with a token, after the words from first up to it.
func (s *search) extend(before hash, first, token int) {
	for _, form := range s.forms[s.starts[token]:s.starts[token+1]] {
		key := before.then(form)
		if !s.keys.mayHold(key) {
			continue
		}
		e := s.entry(key)
		if e.set != 0 && (!e.capitals || !s.words.Tokens[first].Small) {
			s.found = append(s.found, Phrase{Classes: s.sets[e.set], First: first, End: token + 1})
		}
		if e.continues && token+1 < s.words.Len() {
			s.extend(key, first, token+1)
		}
	}
}

// Split puts spaces between the known words in a run of letters, preferring long words.
func (s *Set) Split(letters string) string {
	type choice struct{ worth, size int }
	best := make([]choice, len(letters)+1)
	for start := len(letters) - 1; start >= 0; start-- {
		best[start] = choice{worth: best[start+1].worth}
		var word hash
		for end := start + 1; end <= len(letters); end++ {
			if word = word.plus(letters[end-1]); !s.lexicon.openings.mayHold(word) {
				break
			}
			size := end - start
			known := s.lexicon.holds(word) || s.lexicon.holds(word.plus(anyEnding))
			if worth := size*size + best[end].worth; known && size > 1 && worth > best[start].worth {
				best[start] = choice{worth, size}
			}
		}
	}
	var out strings.Builder
	unknown := 0
	for i := 0; i < len(letters); {
		if size := best[i].size; size > 0 {
			out.WriteString(" " + letters[i:i+size] + " ")
			i += size
		} else {
			out.WriteByte(letters[i])
			i, unknown = i+1, unknown+1
		}
	}
	if unknown*2 > len(letters) { // An identifier, or a long word: the parts that it seems to have are chance.
		return letters
	}
	return out.String()
}
