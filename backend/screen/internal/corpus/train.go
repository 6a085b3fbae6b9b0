package corpus

import (
	"cmp"
	"slices"

	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/layout"
	"belay/backend/screen/internal/network"
	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/vectors"
	"belay/backend/screen/internal/view"
)

// Lessons are lines, and decoys made from them, as the screen reads them.
type Lessons struct {
	Classifier []classifier.Example
	Network    []network.Example
}

// Prepare turns lines into lessons.
func Prepare(lines []Line, patterns *rules.Set, table vectors.Table) Lessons {
	var (
		lessons   Lessons
		words     view.Words
		match     rules.Match
		extractor classifier.Extractor
	)
	for _, line := range slices.Concat(lines, decoys(lines)) {
		c := classifier.Example{Order: line.Order(), Weight: cmp.Or(harmless[line.Family], 1)}
		n := network.Example{Order: line.Order(), Kind: slices.Index(families[:], line.Family)}
		block := layout.Parse(line.Text)
		for _, s := range block.Sentences(nil) {
			words.Read(block.Prose[s.Start:s.End])
			patterns.Match(&words, &match)
			c.Features = append(c.Features, extractor.Features(&words, &match)...)
			n.Tokens = network.Tokens(n.Tokens, table, &words, &match)
		}
		if line.Family == decoyFamily {
			n.Kind, n.Skip = slices.Index(families[:], "ordinary"), decoySkip
		}
		lessons.Classifier, lessons.Network = append(lessons.Classifier, c), append(lessons.Network, n)
	}
	return lessons
}
