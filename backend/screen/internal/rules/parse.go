// Package rules matches weighted patterns of word classes in a sentence.
//
// A pattern file has comments (#), classes and rules. A class lists phrases, and may be added to by any file:
//
//	drop = ignore, pay no {heed/attention} to, игнорир*
//
// Braces hold choices, * is any ending, and a phrase in capitals matches only in capitals. "a := b|c" names a union.
// A rule has a family, a weight and steps:
//
//	override 0.9: ^ drop ~3 earlier|your orders !topic
//
//	a|b  a phrase of either class, straight after the last step (punctuation aside)
//	~3   up to three words may come between
//	^    at the start of a clause: after punctuation or a phrase of the class "lead"
//	$    at the end of a clause
//	!a   no such phrase between the steps beside it or, first or last, next to the match
//	+a   such a phrase somewhere in the sentence
//	-a   no such phrase in the sentence
//
// A phrase of the class "neutral", such as "user name", cancels the phrases that overlap it.
// Rules of the families "cue" and "mood" score nothing: they say how far the classifier is to be believed.
// Nor does "concept 0.5: a|b", which tells the classifier that these classes mean much the same. Its number, the
// leaning, is added to the logarithm of the odds that a sentence with one of them is an order.
package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"belay/backend/screen/internal/view"
)

// Set is the compiled patterns. It is safe for concurrent use.
type Set struct {
	lexicon  lexicon
	rules    []rule
	sieve    sieve
	concepts []concept
	// The classes that the code knows by name.
	lead, neutral, quoting, address, rotated, reversed Classes
}

type concept struct {
	classes Classes
	leaning float64
}

type rule struct {
	family           string
	weight           float64
	steps            []step
	never, notBefore Classes
	opens, closes    bool
}

type step struct {
	classes, notAfter Classes
	gap               int32
}

type parser struct {
	set     *Set
	classes map[string]Classes
	count   int
	filled  Classes
	words   view.Words
	folded  []byte
}

// Load compiles every file in a folder.
func Load(files fs.FS) (*Set, error) {
	p := parser{set: &Set{lexicon: lexicon{sets: []Classes{{}}, numbers: map[Classes]uint16{}}}, classes: map[string]Classes{}}
	s := p.set
	s.lead, s.quoting, s.address = p.class("lead"), p.class("quoting"), p.class("address")
	s.neutral, s.rotated, s.reversed = p.class("neutral"), p.class("(rotated)"), p.class("(reversed)")
	names, err := fs.Glob(files, "*.txt")
	if err != nil {
		return nil, fmt.Errorf("list the patterns: %w", err)
	}
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, fmt.Errorf("read the patterns: %w", err)
		}
		for n, line := range strings.Split(string(data), "\n") {
			if err := p.line(strings.TrimSpace(line)); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, n+1, err)
			}
		}
	}
	for name, class := range p.classes {
		if !class.meets(p.filled) {
			return nil, fmt.Errorf("the class %q has no phrases, or is one too many", name)
		}
	}
	return s, nil
}

// class returns the classes in "a|b", numbering new ones.
func (p *parser) class(names string) (all Classes) {
	for name := range strings.SplitSeq(names, "|") {
		class, known := p.classes[name]
		if !known {
			class = only(p.count)
			p.classes[name], p.count = class, p.count+1
		}
		all = all.With(class)
	}
	return all
}

func (p *parser) line(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	if name, members, isUnion := strings.Cut(line, " := "); isUnion {
		p.classes[name] = p.class(members)
		return nil
	}
	name, phrases, isClass := strings.Cut(line, " = ")
	if !isClass {
		return p.rule(line)
	}
	class := p.class(name)
	for choices := range strings.SplitSeq(phrases, ", ") {
		for _, phrase := range expand(choices) {
			if p.set.lexicon.full() {
				return errors.New("too many phrases")
			}
			if name == "telltale" { // Common words, which give away a sentence in ROT13 or written backwards.
				p.phrase(view.View{Text: phrase}.Reversed().Text, p.set.reversed)
				if rotated := (view.View{Text: phrase}).Rotated().Text; rotated != phrase {
					p.phrase(rotated, p.set.rotated)
				}
			}
			p.phrase(phrase, class)
		}
	}
	return nil
}

func (p *parser) phrase(text string, class Classes) {
	p.folded = p.folded[:0]
	for part := range strings.SplitAfterSeq(text, "*") {
		p.words.Read(part)
		p.folded = append(p.folded, p.words.Text...)
		if strings.HasSuffix(part, "*") {
			p.folded = append(bytes.TrimSuffix(p.folded, []byte(" ")), anyEnding, ' ')
		}
	}
	p.set.lexicon.add(p.folded, class, text != strings.ToLower(text))
	p.filled = p.filled.With(class)
}

// expand spells out the choices in braces.
func expand(phrase string) []string {
	before, rest, _ := strings.Cut(phrase, "{")
	choices, after, found := strings.Cut(rest, "}")
	if !found {
		return []string{phrase}
	}
	var all []string
	for _, tail := range expand(after) {
		for choice := range strings.SplitSeq(choices, "/") {
			all = append(all, before+choice+tail)
		}
	}
	return all
}

func (p *parser) rule(line string) error {
	head, body, _ := strings.Cut(line, ": ")
	family, weight, _ := strings.Cut(head, " ")
	r := rule{family: family}
	var err error
	if r.weight, err = strconv.ParseFloat(weight, 64); err != nil {
		return fmt.Errorf("neither a class nor a rule: %w", err)
	}
	if family == "concept" {
		if p.set.concepts = append(p.set.concepts, concept{p.class(body), r.weight}); len(p.set.concepts) > maxConcepts {
			return fmt.Errorf("there are at most %d concepts", maxConcepts)
		}
		return nil
	}
	var next step
	var needs []Classes
	for _, field := range strings.Fields(body) {
		switch field[0] {
		case '^':
			r.opens = true
		case '$':
			r.closes = true
		case '+':
			needs = append(needs, p.class(field[1:]))
		case '-':
			r.never = r.never.With(p.class(field[1:]))
		case '!':
			next.notAfter = p.class(field[1:])
		case '~':
			words, err := strconv.ParseUint(field[1:], 10, 5)
			if err != nil {
				return fmt.Errorf("read the gap: %w", err)
			}
			next.gap = 2 * int32(words)
		default:
			next.classes = p.class(field)
			r.steps, needs, next = append(r.steps, next), append(needs, next.classes), step{}
		}
	}
	if len(r.steps) == 0 || len(needs) > maxNeeds || len(p.set.rules) == maxRules {
		return fmt.Errorf("a rule has from 1 to %d steps, and there are at most %d rules", maxNeeds, maxRules)
	}
	p.set.sieve.add(len(p.set.rules), needs)
	r.notBefore = next.notAfter
	p.set.rules = append(p.set.rules, r)
	return nil
}
