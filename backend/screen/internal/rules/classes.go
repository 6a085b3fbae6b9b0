package rules

import "math/bits"

// Classes is a set of word classes. It is no array, so that the compiler keeps it in registers.
type Classes struct{ a, b, c, d uint64 }

// MaxClasses is how many classes the patterns may have.
const MaxClasses = 4 * 64

// only returns the set of one class, which is empty past MaxClasses.
func only(class int) Classes {
	var words [MaxClasses / 64]uint64
	if class < MaxClasses {
		words[class/64] = 1 << (class % 64)
	}
	return Classes{words[0], words[1], words[2], words[3]}
}

func (c Classes) meets(o Classes) bool { return c.a&o.a|c.b&o.b|c.c&o.c|c.d&o.d != 0 }

// With returns the union of two sets.
func (c Classes) With(o Classes) Classes { return Classes{c.a | o.a, c.b | o.b, c.c | o.c, c.d | o.d} }

// Each yields the number of each class.
func (c Classes) Each(yield func(int) bool) {
	for n, word := range [...]uint64{c.a, c.b, c.c, c.d} {
		for ; word != 0; word &= word - 1 {
			if !yield(n*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
