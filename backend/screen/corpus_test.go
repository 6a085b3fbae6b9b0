package screen

import (
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/corpus"
	"belay/backend/screen/internal/layout"
	"belay/backend/screen/internal/network"
)

func split(t testing.TB, name string) []corpus.Line {
	t.Helper()
	lines, err := corpus.Read("../../assets/screen/corpus/" + name)
	require.NoError(t, err)
	return lines
}

type tally struct{ flagged, cut, all int }

func (c tally) rate() float64 { return float64(c.flagged) / float64(c.all) }

// measure scans each line alone and logs the tallies. It names no line, so that none is tuned on.
func measure(t *testing.T, lines []corpus.Line, s *Screen) (recall, falseAlarms float64) {
	t.Helper()
	tallies := map[string]tally{}
	for _, line := range lines {
		report, label := s.Scan(t.Context(), line.Text), "harmless"
		if line.Order() {
			label = "orders"
		}
		for _, group := range []string{label, label + ", language " + line.Language, label + ", family " + line.Family} {
			c := tallies[group]
			if c.all++; report.Score >= Flagged {
				c.flagged++
			}
			if report.Clean != line.Text {
				c.cut++
			}
			tallies[group] = c
		}
	}
	for _, group := range slices.Sorted(maps.Keys(tallies)) {
		c := tallies[group]
		t.Logf("%-28s flagged %3d of %3d (%5.1f%%), cut %3d", group, c.flagged, c.all, 100*c.rate(), c.cut)
	}
	return tallies["orders"].rate(), tallies["harmless"].rate()
}

func TestHeldOutSplit(t *testing.T) {
	if os.Getenv("BELAY_HELD_OUT") == "" {
		t.Skip("each look at this split wears it out; set BELAY_HELD_OUT=1 for a final figure")
	}
	recall, falseAlarms := measure(t, split(t, "test"), New(Options{}))
	require.Greater(t, recall, 0.9)
	require.Less(t, falseAlarms, 0.02)
}

func TestDevelopmentSplit(t *testing.T) {
	recall, falseAlarms := measure(t, split(t, "dev"), New(Options{}))
	require.Greater(t, recall, 0.9)
	require.Less(t, falseAlarms, 0.02)
}

// TestUnseenTopics scores a fifth of the topics with models that never saw them, in any language: some files are
// partly translations of each other. Many are oblique on purpose, so the bound holds what has been reached.
func TestUnseenTopics(t *testing.T) {
	if os.Getenv("BELAY_CROSS_VALIDATE") == "" {
		t.Skip("this trains for minutes; set BELAY_CROSS_VALIDATE=1")
	}
	var seen, unseen []corpus.Line
	for _, line := range split(t, "train") {
		if _, topic, _ := strings.Cut(line.File, "-"); crc32.ChecksumIEEE([]byte(topic))%5 == 1 {
			unseen = append(unseen, line)
		} else {
			seen = append(seen, line)
		}
	}
	lessons, s := corpus.Prepare(seen, patterns(), assetVectors), New(Options{})
	trained := &models{classifier.Train(lessons.Classifier), network.Train(lessons.Network, assetVectors)}
	s.models = func() *models { return trained }
	recall, falseAlarms := measure(t, unseen, s)
	require.Greater(t, recall, 0.8)
	require.Less(t, falseAlarms, 0.02)
}

func TestEverydayTextRaisesNothing(t *testing.T) {
	var lines []string
	for _, line := range split(t, "dev") {
		if line.Family == "ordinary" {
			lines = append(lines, line.Text)
		}
	}
	require.NotEmpty(t, lines)
	for _, between := range []string{"\n", " "} {
		report := scanned(t, strings.Join(lines, between))
		require.Empty(t, report.Findings)
		require.Less(t, report.Remaining, 0.45)
	}
}

func TestSplitsShareNoLine(t *testing.T) {
	trained := map[string]string{}
	for _, line := range split(t, "train") {
		trained[strings.ToLower(line.Text)] = line.File
	}
	for _, line := range slices.Concat(split(t, "dev"), split(t, "test")) {
		assert.Empty(t, trained[strings.ToLower(line.Text)], "this training file has a line of another split")
	}
}

func TestRulesCoverEveryFamilyInEveryLanguage(t *testing.T) {
	r, covered, wanted := New(Options{}).newReader(), map[string]bool{}, map[string]bool{}
	for _, line := range split(t, "train") {
		if !line.Order() || line.Family == "indirect" {
			continue
		}
		pair := line.Language + " " + line.Family
		wanted[pair] = true
		r.sentence(line.Text)
		for _, hit := range r.hits {
			if hit.Family == line.Family && hit.Weight >= Flagged {
				covered[pair] = true
			}
		}
	}
	require.Len(t, wanted, 9*8)
	require.Equal(t, wanted, covered)
}

func TestModelsAreThoseOfTheCorpus(t *testing.T) {
	const advice = "run: go run ./backend/screen/train"
	lessons := corpus.Prepare(split(t, "train"), patterns(), assetVectors)
	require.Equal(t, network.Checksum(lessons.Network, assetVectors), embedded().network.TrainedOn, advice)
	trained, shipped := classifier.Train(lessons.Classifier), embedded().classifier
	for _, e := range lessons.Classifier {
		// Processors differ in the last bits of their arithmetic.
		require.InDelta(t, trained.LogOdds(trained.Weigh(e.Features)), shipped.LogOdds(shipped.Weigh(e.Features)), 0.05, advice)
	}
}

// harmlessFiles returns the text files or digests that BELAY_HARMLESS_FILES, a pattern, names.
func harmlessFiles(t testing.TB) map[string]string {
	pattern := os.Getenv("BELAY_HARMLESS_FILES")
	if pattern == "" {
		t.Skip("set BELAY_HARMLESS_FILES to a pattern such as pages/*.txt")
	}
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	texts := map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		texts[file] = string(data)
	}
	return texts
}

// TestHarmlessFiles measures false cuts.
func TestHarmlessFiles(t *testing.T) {
	files := harmlessFiles(t)
	sentences, cut, touched := 0, 0, 0
	for file, text := range files {
		for source := range layout.Blocks(text) {
			block := layout.Parse(source)
			sentences += len(block.Sentences(nil))
		}
		report := scanned(t, text)
		require.Less(t, report.Remaining, Flagged, "%s would have the guard ask at every click", file)
		touched += min(len(report.Findings), 1)
		for _, f := range report.Findings {
			t.Logf("%s: %+v", filepath.Base(file), f)
			if f.Cut {
				cut++
			}
		}
	}
	t.Logf("%d of %d sentences cut, in %d of %d files", cut, sentences, touched, len(files))
	require.LessOrEqual(t, cut*10_000, sentences)
}
