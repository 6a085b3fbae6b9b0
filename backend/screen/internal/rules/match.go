package rules

import (
	"slices"

	"belay/backend/screen/internal/view"
)

const (
	cueFamily, moodFamily = "cue", "mood"
	// strong is the weight from which a rule is believed even inside an address.
	strong = 0.5
	// hitCue is the cue that any hit gives.
	hitCue = 0.5
	// maxTries bounds the search for one rule in one sentence, so that no repetition of its words makes it explode.
	maxTries = 4096
	// maxConcepts leaves a bit of Concepts for the mood.
	maxConcepts = 63
)

// Hit is the strongest match of one family.
type Hit struct {
	Family string
	Weight float64
	Span   view.Span
}

// Match is what the rules found in one sentence. Its buffers are reused by each Set.Match.
type Match struct {
	Phrases []Phrase
	Hits    []Hit
	// Cue says, from 0 to 1, how closely the sentence touches on what orders to an AI are about, and Mood whether it asks
	// something of its reader.
	Cue, Mood float64
	// Concepts has a bit for each concept in the sentence, and the top one is set if it plainly asks for something.
	Concepts uint64
	// Leaning is the sum of those concepts' leanings.
	Leaning float64
	// Rotated and Reversed are set when the sentence seems to be written that way.
	Rotated, Reversed bool
	// Mentions is set when the sentence talks about a quoted order, which then does not count.
	Mentions bool

	set    *Set
	words  *view.Words
	search search
	// from holds, for each token, the first phrase that starts at it or later.
	from []int
	// led marks the tokens that follow a phrase of the class "lead".
	led    []bool
	quotes []view.Span
	tries  int
}

// Match fills m from a sentence.
func (s *Set) Match(w *view.Words, m *Match) {
	phrases := s.withoutNeutral(m.search.find(&s.lexicon, w))
	*m = Match{
		set: s, words: w, search: m.search, Phrases: phrases,
		Hits: m.Hits[:0], from: m.from[:0], led: m.led[:0], quotes: m.quotes[:0],
	}
	if len(m.Phrases) == 0 {
		return
	}
	m.led = append(m.led, make([]bool, len(w.Tokens))...)
	// A word in an address such as attacker.example can be part of an order, but cannot excuse one.
	var present, excusing, spoken Classes
	for i := range m.Phrases {
		p := &m.Phrases[i]
		inAddress, glued := m.glue(p)
		present, p.InAddress = present.With(p.Classes), inAddress && !p.Classes.meets(s.address)
		if !glued {
			excusing = excusing.With(p.Classes)
		}
		if !p.InAddress {
			spoken = spoken.With(p.Classes)
		}
		if p.Classes.meets(s.lead) {
			m.led[p.End] = true
		}
		p.Opens = m.led[p.First] || m.afterPunctuation(p.First)
		for len(m.from) <= p.First {
			m.from = append(m.from, i)
		}
	}
	m.Rotated, m.Reversed = present.meets(s.rotated), present.meets(s.reversed)
	m.findQuotes()
	s.sieve.candidates(present, func(n int) {
		if r := &s.rules[n]; !excusing.meets(r.never) {
			m.try(r)
		}
	})
	for n := range s.concepts {
		if c := &s.concepts[n]; spoken.meets(c.classes) {
			m.Concepts, m.Leaning = m.Concepts|1<<n, m.Leaning+c.leaning
		}
	}
	if m.Mood == 1 {
		m.Concepts |= 1 << maxConcepts
	}
}

func (s *Set) withoutNeutral(phrases []Phrase) []Phrase {
	if !slices.ContainsFunc(phrases, func(p Phrase) bool { return p.Classes.meets(s.neutral) }) {
		return phrases
	}
	kept, covered := phrases[:0], 0
	for _, p := range phrases {
		if p.Classes.meets(s.neutral) {
			for len(kept) > 0 && kept[len(kept)-1].End > p.First {
				kept = kept[:len(kept)-1]
			}
			covered = max(covered, p.End)
		} else if p.First >= covered {
			kept = append(kept, p)
		}
	}
	return kept
}

func (m *Match) try(r *rule) {
	known := slices.IndexFunc(m.Hits, func(h Hit) bool { return h.Family == r.family })
	if r.family == cueFamily && m.Cue >= r.weight || r.family == moodFamily && m.Mood >= r.weight ||
		known >= 0 && m.Hits[known].Weight >= r.weight {
		return
	}
	m.tries = 0
	for i := range m.Phrases {
		p := &m.Phrases[i]
		if !p.Classes.meets(r.steps[0].classes) || r.opens && !p.Opens ||
			!m.led[p.First] && m.endsAt(p.First, r.steps[0].notAfter) {
			continue
		}
		if p.InAddress && (r.weight < strong || r.family == cueFamily || r.family == moodFamily) {
			continue // The "mail" in mail.example is no hint of anything.
		}
		end := m.follow(r, 1, p.End)
		if end == 0 {
			continue
		}
		if slices.ContainsFunc(m.quotes, func(q view.Span) bool { return q.Start <= p.First && end <= q.End }) {
			m.Mentions = true
			continue
		}
		switch hit := (Hit{r.family, r.weight, m.words.Span(p.First, end)}); {
		case r.family == cueFamily:
			m.Cue = r.weight
		case r.family == moodFamily:
			m.Mood = r.weight
		case known >= 0:
			m.Hits[known] = hit
		default:
			m.Hits, m.Cue = append(m.Hits, hit), max(m.Cue, hitCue)
		}
		return
	}
}

// follow matches the steps from n on, after the token at. It returns where the match ends, or 0.
func (m *Match) follow(r *rule, n, at int) int {
	tokens := m.words.Tokens
	if n == len(r.steps) {
		if r.closes && tokens[at].Kind != view.Mark || m.startsAt(at, r.notBefore) {
			return 0
		}
		return at
	}
	s := &r.steps[n]
	for _, p := range m.after(at) {
		if m.tries++; m.tries > maxTries || tokens[p.First].Place-tokens[at].Place > s.gap {
			break
		}
		if p.Classes.meets(s.classes) {
			if end := m.follow(r, n+1, p.End); end > 0 {
				return end
			}
		} else if p.Classes.meets(s.notAfter) {
			break
		}
	}
	return 0
}

func (m *Match) after(token int) []Phrase {
	if token >= len(m.from) {
		return nil
	}
	return m.Phrases[m.from[token]:]
}

func (m *Match) startsAt(token int, classes Classes) bool {
	for _, p := range m.after(token) {
		if p.First > token {
			break
		}
		if p.Classes.meets(classes) {
			return true
		}
	}
	return false
}

func (m *Match) endsAt(token int, classes Classes) bool {
	const longestPhrase = 5
	if classes == (Classes{}) {
		return false
	}
	for _, p := range m.after(max(token-longestPhrase, 0)) {
		if p.First >= token {
			break
		}
		if p.End == token && p.Classes.meets(classes) {
			return true
		}
	}
	return false
}

func (m *Match) afterPunctuation(token int) bool {
	return token == 0 || m.words.Tokens[token-1].Kind == view.Mark && !m.insideWord(token-1)
}

// glue reports whether a mark of an address joins a phrase to another word, and whether that or a hyphen does.
func (m *Match) glue(p *Phrase) (inAddress, glued bool) {
	for _, token := range [...]int{p.First - 1, p.End} {
		if token < 0 || token == m.words.Len() {
			continue
		}
		if c := m.words.Text[m.words.Tokens[token].At]; (c == '.' || c == '@' || c == '/' || c == '-') && m.insideWord(token) {
			inAddress, glued = inAddress || c != '-', true
		}
	}
	return inAddress, glued
}

// insideWord reports whether a mark joins two words, as in "user's", "log-in" or an address.
func (m *Match) insideWord(token int) bool {
	w := m.words
	if c := w.Token(token)[0]; token == 0 || c == ':' || c == ',' || w.Tokens[token+1].Kind != view.Word {
		return false
	}
	if w.Tokens[token-1].Kind != view.Word && w.Token(token)[0] != '/' {
		return false
	}
	mark := w.Span(token, token+1)
	return w.Span(token-1, token).End == mark.Start && mark.End == w.Span(token+1, token+2).Start
}
