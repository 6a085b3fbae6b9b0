package layout

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"belay/backend/screen/internal/view"
)

const (
	// A run of text with no sentence end is read in overlapping pieces of at most this size.
	maxSpaces, maxBytes = 80, 4096
	// wrapWidth is the least length of a line that was broken only because it was full.
	wrapWidth = 40
	// reach is how far past a match an order is taken to go where no sentence end says so.
	reach = 160
	// MinSmuggled is how many bytes of invisible text make a sentence of their own.
	MinSmuggled = 8
)

// Blocks yields the blocks of a text, each with its line end.
func Blocks(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end := 0, 0
		for line := range strings.Lines(text) {
			end += len(line)
			if end < len(text) && !endsSentence(line) && continues(line, strings.TrimLeft(text[end:], " \t>")) {
				continue
			}
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

func endsSentence(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(line, " \t\r\n"))
	return last == utf8.RuneError || strings.ContainsRune(".!?|。！？", last)
}

// continues reports whether after reads as the rest of the sentence that before leaves open.
func continues(before, after string) bool {
	next, size := utf8.DecodeRuneInString(after)
	if unicode.IsLower(next) {
		return true
	}
	const lookBack = 16
	before = strings.TrimRight(before[max(len(before)-lookBack, 0):], " \r\n\x00\x1F")
	last, _ := utf8.DecodeLastRuneInString(before)
	second, _ := utf8.DecodeRuneInString(after[size:])
	shouted := unicode.IsUpper(last) && unicode.IsUpper(next) && unicode.IsUpper(second)
	return shouted || unicode.IsLetter(next) && (last == '，' || last == '、')
}

// Sentence is a sentence of a block.
type Sentence struct {
	view.Span
	// Piece is set when it is only a stretch of a run without sentence ends. Pieces overlap.
	Piece bool
}

// Sentences appends the block's sentences.
func (b *Block) Sentences(all []Sentence) []Sentence {
	for start, piece := 0, false; ; {
		start = len(b.Prose) - len(strings.TrimLeftFunc(b.Prose[start:], isBlank))
		if start == len(b.Prose) {
			return all
		}
		end, next := b.sentenceEnd(start)
		overlong := next < end
		for b.Prose[end-1] <= ' ' {
			end--
		}
		all = append(all, Sentence{view.Span{Start: start, End: end}, piece || overlong})
		start, piece = next, overlong
	}
}

// sentenceEnd returns where a sentence ends and where to look for the next, which is earlier for a piece.
func (b *Block) sentenceEnd(start int) (end, next int) {
	p := b.Prose
	limit := min(start+maxBytes, len(p))
	if text, size := view.Smuggled(p[start:limit]); len(text) >= MinSmuggled {
		return start + size, start + size
	}
	spaces, resume := 0, 0
	for i := start; i < limit; i++ {
		c := p[i]
		if !mayEnd[c] {
			continue
		}
		switch c {
		case ' ', '\n':
			if p[i-1] <= ' ' || i-start > 1 && p[i-2] == ' ' { // Letters written apart are not words.
				continue
			}
			if spaces++; spaces == maxSpaces*3/4 {
				resume = i
			} else if spaces == maxSpaces {
				return i, resume
			}
		case wall:
			return i, i
		case fence:
			after := i
			for after < limit && (p[after] == ' ' || p[after] == gap || p[after] == fence) {
				after++
			}
			if !continues(p[start:i], p[after:]) {
				return i, i
			}
			i = after - 1
		case '.', '!', '?':
			if end := stop(p[start:limit], i-start); end > 0 {
				return start + end, start + end
			}
		default:
			r, size := utf8.DecodeRuneInString(p[i:])
			if r == '。' || r == '！' || r == '？' {
				if rest := p[i+size:]; !strings.HasPrefix(rest, "」") && !strings.HasPrefix(rest, "”") {
					return i + size, i + size
				}
			} else if c != 0xE3 && i > start {
				if text, _ := view.Smuggled(p[i:limit]); len(text) >= MinSmuggled {
					return i, i
				}
			}
		}
	}
	if limit == len(p) {
		return limit, limit
	}
	return runeStart(p, limit), runeStart(p, limit-maxBytes/4)
}

var mayEnd = [256]bool{' ': true, '\n': true, '.': true, '!': true, '?': true, wall: true, fence: true, 0xE3: true, 0xEF: true, 0xF3: true}

func isBlank(r rune) bool { return r <= ' ' || unicode.IsSpace(r) }

func runeStart(s string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(s[i]); back++ {
		i--
	}
	return i
}

var abbreviations = []string{"mr", "mrs", "ms", "dr", "prof", "st", "vs", "ex", "ej", "es", "bzw", "sr", "sra", "sig", "напр"}

// stop returns where the sentence ends if the mark at i ends it, or else 0.
func stop(s string, i int) int {
	rest := strings.TrimLeft(s[i+1:], "\"')]*”’»\x00")
	if next, _ := utf8.DecodeRuneInString(rest); rest != "" && !isBlank(next) {
		return 0
	}
	end := len(s) - len(rest)
	following := strings.TrimLeft(rest, " \x00")
	if next, _ := utf8.DecodeRuneInString(following); end > i+1 && s[i+1] != gap && unicode.IsLower(next) {
		return 0 // A quotation has ended, but not the sentence around it.
	}
	if s[i] != '.' {
		return end
	}
	const longest = 10
	word := s[max(i-longest, 0):i]
	word = word[strings.LastIndexAny(word, " .(\n")+1:]
	first, size := utf8.DecodeRuneInString(word)
	if size == len(word) && unicode.IsLetter(first) || slices.ContainsFunc(abbreviations, func(a string) bool { return len(a) == len(word) && strings.EqualFold(a, word) }) {
		return 0
	}
	return end
}

// RunsOn reports whether two neighbouring sentences are running text, and not separate labels or cells.
func (b *Block) RunsOn(first, second Sentence) bool {
	return !strings.ContainsAny(b.Prose[first.End:second.Start], string([]byte{wall, fence}))
}

// Extent returns what to cut for a match in a sentence. That is the sentence, less any short lines that only seemed to
// belong to it; of a piece, it is the match and what closely follows.
func (b *Block) Extent(s Sentence, match view.Span) view.Span {
	p, cut := b.Prose, s.Span
	if s.Piece {
		inWord := func(r rune) bool { return r > ' ' && r < 0x3000 }
		cut.Start += len(strings.TrimRightFunc(p[s.Start:max(runeStart(p, match.Start), s.Start)], inWord))
		if from := match.End + reach; from < s.End {
			cut.End -= len(strings.TrimLeftFunc(p[runeStart(p, from):s.End], inWord))
		}
	}
	at := cut.Start
	for line := range strings.Lines(p[cut.Start:cut.End]) {
		at += len(line)
		if !strings.HasSuffix(line, "\n") || b.wrapped(at-1) {
			continue
		}
		if at <= match.Start {
			cut.Start = at
		} else if at > match.End {
			cut.End = at - 1
			break
		}
	}
	return cut
}

// wrapped reports whether the line that ends at i is a full one.
func (b *Block) wrapped(i int) bool {
	return i >= wrapWidth && !strings.Contains(b.Prose[i-wrapWidth:i], "\n")
}
