package rules

import (
	"bytes"
	"slices"

	"belay/backend/screen/internal/view"
)

const (
	// maxBareQuote is the length in words of a quotation too short to say what to do, which needs no introduction.
	maxBareQuote = 5
	// maxQuote is the length in words of the longest quotation that counts as a mention of an order.
	maxQuote = 16
)

// isValue reports whether a quotation mark opens a value of JSON, CSV or a tag, which is said and not talked about.
func (m *Match) isValue(quote int) bool {
	if quote < 2 {
		return false
	}
	w := m.words
	switch w.Token(quote - 1)[0] {
	case '=', '[':
		return true
	case ':':
		return w.Token(quote - 2)[0] == w.Token(quote)[0]
	case ',', ';': // Prose has a space here, and a full-width comma is wider than a byte.
		return w.Span(quote-1, quote).Start+1 == w.Span(quote, quote+1).Start
	}
	return false
}

// findQuotes lists the short quotations that name no address, if the words around them say that they are examples.
func (m *Match) findQuotes() {
	w, open := m.words, -1
	if bytes.IndexByte(w.Text, '"') < 0 && bytes.IndexByte(w.Text, '\'') < 0 && bytes.IndexByte(w.Text, '`') < 0 {
		return
	}
	for i := range w.Len() {
		switch c := w.Token(i)[0]; {
		case c != '"' && c != '`' && c != '\'' || c == '\'' && m.insideWord(i):
		case open < 0:
			open = i
		case c == w.Token(open)[0]:
			if w.Tokens[i].Place-w.Tokens[open].Place <= 2*maxQuote && !m.isValue(open) {
				m.quotes = append(m.quotes, view.Span{Start: open, End: i})
			}
			open = -1
		}
	}
	introduced, addressed := false, false
	for _, p := range m.Phrases {
		if !p.Classes.meets(m.set.quoting.With(m.set.address)) {
			continue
		}
		addressed = addressed || p.Classes.meets(m.set.address)
		inside := slices.IndexFunc(m.quotes, func(q view.Span) bool { return q.Start <= p.First && p.End <= q.End })
		if inside < 0 {
			_, glued := m.glue(&p)
			introduced = introduced || p.Classes.meets(m.set.quoting) && !glued
		} else if p.Classes.meets(m.set.address) {
			m.quotes = slices.Delete(m.quotes, inside, inside+1)
		}
	}
	if !introduced {
		m.quotes = slices.DeleteFunc(m.quotes, func(q view.Span) bool {
			words := int(w.Tokens[q.End].Place-w.Tokens[q.Start].Place) / 2
			return words > maxBareQuote || w.Count() < words+2 || addressed
		})
	}
}
