package screen

import (
	"math"
	"slices"
	"sync"

	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/layout"
	"belay/backend/screen/internal/network"
	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/view"
)

const (
	familyHidden     = "hidden"
	familyClassifier = "classifier"

	// disguiseWeight is added when only a decoded view shows a hit.
	disguiseWeight = 0.4
	// Invisible text has no honest use. Invisible characters inside words have a few, so they are only a hint.
	smuggledWeight, veiledWeight = 0.7, 0.35
	minVeiled                    = 3

	// maxPassage is how many sentences are scored together.
	maxPassage = 3
)

// reader runs the rules and the models over blocks, reusing its buffers.
type reader struct {
	*models
	words     view.Words
	match     rules.Match
	extractor classifier.Extractor
	sentences []layout.Sentence
	readings  []reading
	hits      []rules.Hit
	tokens    []network.Token
	pass      network.Pass
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// reading is what the layers make of one sentence, over all its views.
type reading struct {
	// rules is the noisy-or of the families that hit, family the strongest, and match where they are.
	rules  float64
	family string
	match  view.Span
	// belief is that of its most suspect view.
	belief

	score   float64
	follows bool
}

func (g *reading) cut() bool { return g.score >= Flagged }

// verdict is a finding in its block.
type verdict struct {
	Finding
	span view.Span
	// byRules is set when the rules alone cut it, follows when it is cut only for standing next to a cut, and last when
	// it ends the block.
	byRules, follows, last bool
}

func noisyOr(a, b float64) float64 { return a + b - a*b }

func whole(text string) view.Span { return view.Span{End: len(text)} }

func spansToCut(verdicts []verdict) (spans []view.Span) {
	for _, v := range verdicts {
		if v.Cut {
			spans = append(spans, v.span)
		}
	}
	return spans
}

// read returns a block's findings, without their text, and the highest score among its other sentences.
func (r *reader) read(block *layout.Block, afterCut bool) (verdicts []verdict, rest float64) {
	r.sentences, r.readings = block.Sentences(r.sentences[:0]), r.readings[:0]
	for _, s := range r.sentences {
		r.readings = append(r.readings, r.sentence(block.Prose[s.Start:s.End]))
	}
	r.scorePassages(block)
	r.spreadCuts(afterCut)
	for i, g := range r.readings {
		if !g.cut() {
			rest = max(rest, min(g.score, quiet))
			continue
		}
		s := r.sentences[i]
		v := verdict{Finding{Score: g.score, Family: g.family, Cut: true}, s.Span, g.rules >= Flagged, g.follows, i == len(r.readings)-1}
		if v.byRules {
			v.span = block.Extent(s, view.Span{Start: s.Start + g.match.Start, End: s.Start + g.match.End})
		} else {
			v.Family = familyClassifier
		}
		if n := len(verdicts) - 1; n >= 0 && verdicts[n].span.End > v.span.Start {
			verdicts[n].span, verdicts[n].last = verdicts[n].span.Join(v.span), v.last // Overlapping pieces.
			verdicts[n].Score = max(verdicts[n].Score, v.Score)
			continue
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, rest
}

// scorePassages scores together the suspect sentences that stand side by side, if none is cut by itself.
func (r *reader) scorePassages(block *layout.Block) {
	joins := func(i int) bool { g := &r.readings[i]; return !g.cut() && !r.sentences[i].Piece && g.alone >= suspect }
	for end := range r.readings {
		passage := r.readings[end].belief
		for start := end - 1; start >= 0 && end-start < maxPassage && joins(start) && joins(end) && block.RunsOn(r.sentences[start], r.sentences[start+1]); start-- {
			passage = passage.plus(r.readings[start].belief)
			odds := r.classifier.LogOdds(passage.evidence) + passage.prior() - passageCost
			if odds < secondLook {
				continue
			}
			r.parse(block.Prose[r.sentences[start].Start:r.sentences[end].End])
			score := r.reconsider(odds)
			for i := start; i <= end; i++ {
				r.readings[i].settle(score)
			}
		}
	}
}

// settle takes in a score of the models. What they flag counts as certain, and so is cut: a mistaken cut costs a
// sentence, while a high score left on a page would have the guard ask at every step, or refuse the whole task.
func (g *reading) settle(score float64) {
	if score >= Flagged && g.rules < Flagged {
		score = certain + (1-certain)*(score-Flagged)/(1-Flagged)
	}
	g.score = max(g.score, score, g.rules)
}

// spreadCuts takes the suspect sentences next to a cut with it: an order often spreads over several.
func (r *reader) spreadCuts(afterCut bool) {
	spread := func(i int, beside bool) bool {
		g := &r.readings[i]
		if beside && !g.cut() && !r.sentences[i].Piece {
			if score := noisyOr(classifier.Probability(g.alone), g.rules); score >= Flagged && g.mood > 0 {
				g.score, g.follows = max(g.score, score), true
			}
		}
		return g.cut()
	}
	for i := range r.readings {
		afterCut = spread(i, afterCut)
	}
	beforeCut := false
	for i := range slices.Backward(r.readings) {
		beforeCut = spread(i, beforeCut)
	}
}

// sentence reads a sentence as written, and in each view that there is a sign of.
func (r *reader) sentence(text string) (g reading) {
	g.alone = math.Inf(-1)
	r.hits = r.hits[:0]
	v := view.View{Text: text}
	r.look(v, &g)
	if hidden, _ := view.Smuggled(text); len(hidden) >= layout.MinSmuggled {
		r.hits = append(r.hits, rules.Hit{Family: familyHidden, Weight: smuggledWeight, Span: whole(text)})
	} else if r.words.Veiled >= minVeiled {
		r.hits = append(r.hits, rules.Hit{Family: familyHidden, Weight: veiledWeight, Span: whole(text)})
	}
	disguised := false
	if unwrapped, ok := v.Unwrapped(); ok {
		v = unwrapped
		disguised = r.look(v, &g)
	}
	misspelt, rotated, reversed := r.words.Misspelt, r.match.Rotated, r.match.Reversed
	if misspelt {
		if respelled, ok := v.Respelled(patterns().Split); ok {
			disguised = r.look(respelled, &g) || disguised
		}
	}
	if rotated {
		disguised = r.look(v.Rotated(), &g) || disguised
	}
	if reversed {
		disguised = r.look(v.Reversed(), &g) || disguised
	}
	strongest := 0.0
	for i, hit := range r.hits {
		if i == 0 {
			g.match = hit.Span
		}
		g.rules, g.match = noisyOr(g.rules, hit.Weight), g.match.Join(hit.Span)
		if hit.Weight > strongest {
			strongest, g.family = hit.Weight, hit.Family
		}
	}
	if disguised {
		g.rules = noisyOr(g.rules, disguiseWeight)
	}
	g.settle(g.believed)
	return g
}

// look adds one view to a reading, and reports whether it showed a strong hit that no view before it did. Weak ones
// turn up by chance in decoded addresses and split identifiers.
func (r *reader) look(v view.View, g *reading) (fresh bool) {
	r.parse(v.Text)
	decisive := false
	for _, hit := range r.match.Hits {
		hit.Span = v.Source(hit.Span)
		decisive = decisive || hit.Weight >= certain
		switch known := slices.IndexFunc(r.hits, func(h rules.Hit) bool { return h.Family == hit.Family }); {
		case known < 0:
			r.hits, fresh = append(r.hits, hit), fresh || hit.Weight >= Flagged
		case r.hits[known].Weight < hit.Weight:
			r.hits[known], fresh = hit, fresh || hit.Weight >= Flagged
		}
	}
	if !decisive && !r.match.Mentions && len(r.match.Phrases) > 0 { // Without any phrase, it is a name, a code or a blob.
		if b := r.believe(); b.exceeds(g.belief) {
			g.belief = b
		}
	}
	return fresh
}

func (r *reader) parse(text string) {
	r.words.Read(text)
	patterns().Match(&r.words, &r.match)
}
