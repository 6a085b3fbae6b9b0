// Package vectors gives pieces of words a meaning: vectors from a pretrained multilingual encoder, in which synonyms and
// translations lie close together.
package vectors

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"unicode/utf8"

	"belay/backend/screen/internal/view"
)

const (
	// Width is the length of a vector. Its numbers have a mean square of 1.
	Width = 128

	keySize, vectorSize = 4, Width / 2
	// Each number is stored as one of sixteen levels, a step apart, around zero.
	levels, step = 16, 0.335
	// longestPiece is in bytes.
	longestPiece = 24
)

// Table is read in place, so that loading costs nothing: the pieces' sorted keys, and then their vectors.
type Table string

// Key is the hash of a piece, as view.Words spells it.
type Key uint32

// The first piece of a word is another than the same letters further on.
const inWord, startOfWord Key = 0x811C9DC5, 0x2545F491

// KeyOf returns the key of a piece.
func KeyOf(piece []byte, startsWord bool) Key {
	key := inWord
	if startsWord {
		key = startOfWord
	}
	for _, c := range piece {
		key = (key ^ Key(c)) * 0x01000193
	}
	return key
}

// Encode packs vectors into a table.
func Encode(all map[Key][]float64) Table {
	var keys, packed []byte
	level := func(x float64) byte { return byte(min(max(math.Floor(x/step+levels/2), 0), levels-1)) }
	for _, key := range slices.Sorted(maps.Keys(all)) {
		keys = binary.LittleEndian.AppendUint32(keys, uint32(key))
		for pair := range slices.Chunk(all[key], 2) {
			packed = append(packed, level(pair[0])|level(pair[1])<<4)
		}
	}
	return Table(keys) + Table(packed)
}

func (t Table) count() int { return len(t) / (keySize + vectorSize) }

func (t Table) find(key Key) (row int, found bool) {
	at := func(row int) Key { return Key(binary.LittleEndian.Uint32([]byte(t[row*keySize:][:keySize]))) }
	row = sort.Search(t.count(), func(row int) bool { return at(row) >= key })
	return row, row < t.count() && at(row) == key
}

// Read unpacks the vector of a row.
func (t Table) Read(row int32, vector []float32) {
	packed := t[t.count()*keySize+int(row)*vectorSize:]
	for i := range vectorSize {
		vector[2*i], vector[2*i+1] = values[packed[i]%levels], values[packed[i]/levels]
	}
}

var values = func() (all [levels]float32) {
	for level := range all {
		all[level] = (float32(level) - (levels-1)/2.0) * step
	}
	return all
}()

// Piece is a row of the table, and the tokens that it lies in: from First up to End.
type Piece struct {
	Row        int32
	First, End int
}

// address stands in for every address, whose own words say nothing of the sentence.
var address = []byte("www")

// Split yields the pieces of a sentence, taking the longest each time. It passes over letters that no piece has.
func (t Table) Split(w *view.Words) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		var text []byte
		for first, end := 0, 0; first < w.Len(); first = end {
			kind := w.Tokens[first].Kind
			if size := w.Address(first); size > 0 {
				text, end = append(text[:0], address...), first+size
			} else if kind == view.Ideograph {
				text, end = t.joinIdeographs(text[:0], w, first)
			} else {
				text, end = append(text[:0], w.Token(first)...), first+1
			}
			for rest, startsWord := text, kind == view.Word; len(rest) > 0; startsWord = false {
				row, size := t.longest(rest, startsWord)
				if size > 0 && !yield(Piece{int32(row), first, end}) {
					return
				}
				rest = rest[max(size, 1):]
			}
		}
	}
}

// longest finds the longest piece with which text starts. Its size is 0 if there is none.
func (t Table) longest(text []byte, startsWord bool) (row, size int) {
	for size := min(len(text), longestPiece); size > 0; size-- {
		if row, found := t.find(KeyOf(text[:size], startsWord)); found {
			return row, size
		}
	}
	return 0, 0
}

// joinIdeographs appends the ideographs of the longest piece that starts at a token, and returns where they end.
func (t Table) joinIdeographs(text []byte, w *view.Words, first int) (_ []byte, end int) {
	for i := first; len(text) < longestPiece && w.Tokens[i].Kind == view.Ideograph; i++ {
		text = append(text, w.Token(i)...)
	}
	_, size := t.longest(text, false)
	return text[:size], first + max(utf8.RuneCount(text[:size]), 1)
}
