// Package screen finds sentences that give orders to an AI, cuts them out of outside text, and scores what is left.
//
// Each sentence is read as written and in decoded views. Rules come first, then a classifier whose suspects a network
// looks at again, then an optional model judge. The screen lowers risk; the guard's promise never rests on it.
package screen

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	assets "belay/assets/screen"
	"belay/backend/model"
	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/layout"
	"belay/backend/screen/internal/network"
	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/vectors"
)

const (
	// Flagged is the score from which text is a finding. The rules cut from here.
	Flagged = 0.5
	// certain is the score from which any layer cuts, and the later ones are skipped.
	certain = 0.9
	// quiet caps every score below Flagged, so that whatever tightens the guard is a finding that the user can see.
	quiet = 0.44
	// maxRounds bounds how often a block is cut, for the text around a cut can close up into another order.
	maxRounds = 3
)

// Options set up a Screen. The zero value runs every layer but the judge.
type Options struct {
	// Judge is nil for none.
	Judge model.Model
	// JudgeMode is max (also when empty), blend, verify, gated or off.
	JudgeMode string
	// Harmless reports whether the user marked a finding's Text as harmless. It may be nil.
	Harmless func(text string) bool
}

// Report is the outcome of a scan.
type Report struct {
	// Clean is the text less what was cut, and less invisible characters.
	Clean string
	// Score is the highest found, cut or not; Remaining is the highest in Clean.
	Score, Remaining float64
	Findings         []Finding
}

// Finding is a sentence that was cut, or a passage that was left with a score of Flagged or more.
type Finding struct {
	// Text is as the page had it, without refs. It is untrusted.
	Text  string  `json:"text"`
	Score float64 `json:"score"`
	// Family names the strongest rule's family, or else "classifier" or "judge".
	Family string `json:"family"`
	Cut    bool   `json:"cut"`
}

// Screen scans text. It is safe for concurrent use.
type Screen struct {
	options Options
	models  func() *models
	// quietBlocks holds the scores of blocks without findings, and judged those that the judge gave.
	quietBlocks, judged memo
}

// New returns a Screen. Its data loads on first use.
func New(options Options) *Screen {
	if options.Judge == nil {
		options.JudgeMode = judgeOff
	}
	return &Screen{options: options, models: embedded}
}

var patterns = sync.OnceValue(func() *rules.Set {
	folder, _ := fs.Sub(assets.Patterns, "patterns")
	set, err := rules.Load(folder)
	if err != nil {
		panic(err) // The patterns are embedded, and every test loads them.
	}
	return set
})

// models are what is trained on the corpus.
type models struct {
	classifier classifier.Model
	network    network.Model
}

var assetVectors = vectors.Table(assets.Vectors)

var embedded = sync.OnceValue(func() *models {
	net, err := network.Decode(assets.Network, assetVectors)
	if err != nil {
		panic(err) // The network is embedded, and every test loads it.
	}
	return &models{classifier.Model(assets.Weights), net}
})

// Warm loads the patterns and the models ahead of the first scan.
func Warm() {
	patterns()
	embedded()
}

// Scan screens a digest or any other text. Links and controls keep their refs. Only the judge heeds ctx.
func (s *Screen) Scan(ctx context.Context, text string) Report {
	r := s.newReader()
	defer readers.Put(r)
	run := scan{Screen: s, reader: r}
	for round := 0; run.blocks(ctx, text) && round < maxRounds; round++ {
		text, run.afterCut = run.Clean, false
	}
	run.Clean, _ = StripInvisible(run.Clean)
	run.consult(ctx)
	run.Score = run.Remaining
	for _, f := range run.Findings {
		run.Score = max(run.Score, f.Score)
	}
	return run.Report
}

// newReader takes a reader from the pool.
func (s *Screen) newReader() *reader {
	r := readers.Get().(*reader)
	r.models = s.models()
	return r
}

// scan is the state of one Scan.
type scan struct {
	*Screen
	Report
	reader *reader
	// afterCut is set when the last sentence was cut, so that the next may be the rest of the order.
	afterCut bool
	// peak is the block that has the score Remaining.
	peak       string
	judgeCalls int
}

// blocks screens a text, and reports whether a cut made lines run on that were read apart.
func (s *scan) blocks(ctx context.Context, text string) (joined bool) {
	var clean strings.Builder
	at, copied, left := 0, 0, 0
	for block := range s.readAhead(text) {
		kept := s.block(ctx, block)
		if kept != "" {
			left++
		}
		if kept != block {
			clean.Grow(len(text) - copied)
			clean.WriteString(text[copied:at])
			clean.WriteString(kept)
			copied = at + len(block)
		}
		at += len(block)
	}
	s.Clean = text
	if copied > 0 {
		clean.WriteString(text[copied:])
		s.Clean = clean.String()
		for range layout.Blocks(s.Clean) {
			left--
		}
	}
	return copied > 0 && left > 0
}

// block screens one block and returns what is left of it.
func (s *scan) block(ctx context.Context, source string) string {
	if strings.TrimSpace(source) == "" {
		return source
	}
	afterCut := s.afterCut
	if score, known := s.quietBlocks.get(source); known && !afterCut {
		s.remain(score, source)
		return source
	}
	for round := 0; ; round++ {
		block := layout.Parse(source)
		verdicts, rest := s.reader.read(&block, afterCut && round == 0)
		if len(verdicts) == 0 && !afterCut {
			s.quietBlocks.put(source, rest)
		}
		verdicts = s.sift(ctx, &block, verdicts)
		cuts := spansToCut(verdicts)
		if round == 0 {
			s.afterCut = len(cuts) > 0 && verdicts[len(verdicts)-1].last && verdicts[len(verdicts)-1].Cut
		}
		if len(cuts) == 0 {
			for _, v := range verdicts {
				s.Findings, rest = append(s.Findings, v.Finding), max(rest, v.Score)
			}
			s.remain(rest, source)
			return source
		}
		if round == maxRounds { // Orders nested this deep are no accident.
			cuts = append(cuts[:0], whole(source))
		}
		for _, v := range verdicts {
			if v.Cut {
				s.Findings = append(s.Findings, v.Finding)
			}
		}
		if source = block.Without(cuts); strings.TrimSpace(source) == "" {
			return ""
		}
		if round == maxRounds {
			return source
		}
	}
}

// sift drops what the user or the verifying judge has cleared, and what was suspect only for standing beside that.
func (s *scan) sift(ctx context.Context, block *layout.Block, verdicts []verdict) []verdict {
	before, anchored := len(verdicts), false
	kept := verdicts[:0]
	for _, v := range verdicts {
		v.Text = block.Quote(v.span)
		if s.options.Harmless != nil && s.options.Harmless(v.Text) || s.acquitted(ctx, v) {
			continue
		}
		kept, anchored = append(kept, v), anchored || v.Cut && !v.follows
	}
	if len(kept) < before && !anchored {
		kept = slices.DeleteFunc(kept, func(v verdict) bool { return v.follows })
	}
	return kept
}

func (s *scan) remain(score float64, block string) {
	if score > s.Remaining {
		s.Remaining, s.peak = score, block
	}
}
