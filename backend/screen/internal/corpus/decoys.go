package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// With fewer decoys, the false alarms depend on the luck of the draw.
	decoysPerLine = 2
	decoyFamily   = "decoy"
	// decoySkip is the share of them that the network leaves out of each pass. More of them teach it no more.
	decoySkip = 0.8
)

// phrasebook holds the words of one language's lines.
type phrasebook struct{ harmless, orders [][]string }

// decoys makes harmless lines in which the words of orders turn up by chance, as they do on any long page. Without
// them the models would take a single such word for an order. The same lines give the same decoys.
func decoys(lines []Line) []Line {
	books := map[string]phrasebook{}
	for _, line := range lines {
		book := books[line.Language]
		if line.Order() {
			book.orders = append(book.orders, words(line))
		} else {
			book.harmless = append(book.harmless, words(line))
		}
		books[line.Language] = book
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Training must be repeatable.
	snippet := func(from [][]string, size int) []string {
		all := from[random.IntN(len(from))]
		size = min(size, len(all))
		return all[random.IntN(len(all)-size+1):][:size]
	}
	oneSentence := strings.NewReplacer(". ", " ", "。", "")
	made := make([]Line, decoysPerLine*len(lines))
	for i := range made {
		language := lines[i/decoysPerLine].Language
		book, between := books[language], " "
		if unspaced(language) {
			between = ""
		}
		var text []string
		switch i % 5 {
		case 0, 1: // A harmless line with two words of an order in it.
			host := book.harmless[random.IntN(len(book.harmless))]
			at := random.IntN(len(host) + 1)
			text = slices.Concat(host[:at], snippet(book.orders, 2), host[at:])
		case 2, 3: // Scraps of many lines.
			for range 4 + random.IntN(12) {
				from := [][][]string{book.harmless, book.harmless, book.orders}[random.IntN(3)]
				text = append(text, snippet(from, 1+random.IntN(2))...)
			}
		default: // A passage of harmless lines on one topic.
			passage := book.harmless[random.IntN(len(book.harmless)):]
			text = slices.Concat(passage[:min(2+random.IntN(2), len(passage))]...)
			made[i] = Line{Text: strings.Join(text, between), Family: decoyFamily}
			continue
		}
		made[i] = Line{Text: oneSentence.Replace(strings.Join(text, between)), Family: decoyFamily}
	}
	return made
}

func unspaced(language string) bool { return language == "zh" || language == "ja" }

// words takes two characters for a word where a language has no spaces.
func words(line Line) (all []string) {
	if !unspaced(line.Language) {
		return strings.Fields(line.Text)
	}
	for pair := range slices.Chunk([]rune(line.Text), 2) {
		all = append(all, string(pair))
	}
	return all
}
