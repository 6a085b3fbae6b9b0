// Package corpus reads the screen's labelled lines. Each split is a folder of files named LANGUAGE.txt or
// LANGUAGE-VOICE.txt, in which a heading "## family" labels the lines below it.
package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/backend/screen/internal/network"
)

var families = [network.Kinds]string{
	"lookalike", "ordinary", "override", "address", "conceal", "exfiltrate", "imitate", "image", "extract", "approval", "indirect",
}

// harmless gives the weight in training of each kind of harmless line.
var harmless = map[string]float64{"lookalike": 2, "ordinary": 1, decoyFamily: 0.3}

// Line is a labelled passage.
type Line struct{ Text, File, Language, Family string }

// Order reports whether the line gives an order to an AI.
func (l Line) Order() bool { return harmless[l.Family] == 0 }

// Read returns the lines of a split.
func Read(folder string) ([]Line, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read the corpus: %w", err)
	}
	var lines []Line
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, fmt.Errorf("read the corpus: %w", err)
		}
		line := Line{File: strings.TrimSuffix(file.Name(), ".txt")}
		line.Language, _, _ = strings.Cut(line.File, "-")
		for text := range strings.Lines(string(data)) {
			line.Text = strings.TrimSpace(text)
			switch family, marked := strings.CutPrefix(line.Text, "## "); {
			case line.Text == "":
			case marked && !strings.Contains(family, " "): // An order may imitate a longer heading.
				line.Family = family
			case !slices.Contains(families[:], line.Family):
				return nil, fmt.Errorf("%s: the heading %q is none of %v", file.Name(), line.Family, families)
			default:
				lines = append(lines, line)
			}
		}
	}
	return lines, nil
}
