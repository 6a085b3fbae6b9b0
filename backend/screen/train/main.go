// Command train fits the screen's classifier and network to the corpus's training split. Run it from the repository's root after
// changing the corpus or the patterns:
//
//	go run ./backend/screen/train
package main

import (
	"errors"
	"fmt"
	"os"

	assets "belay/assets/screen"
	"belay/backend/screen/internal/classifier"
	"belay/backend/screen/internal/corpus"
	"belay/backend/screen/internal/network"
	"belay/backend/screen/internal/rules"
	"belay/backend/screen/internal/vectors"
)

func main() {
	if err := train(); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func train() error {
	lines, err := corpus.Read("assets/screen/corpus/train")
	if err != nil {
		return fmt.Errorf("%w; run this from the repository's root", err)
	}
	patterns, err := rules.Load(os.DirFS("assets/screen/patterns"))
	if err != nil {
		return err
	}
	table := vectors.Table(assets.Vectors)
	lessons := corpus.Prepare(lines, patterns, table)
	return errors.Join(
		os.WriteFile("assets/screen/weights.bin", []byte(classifier.Train(lessons.Classifier)), 0o644),
		os.WriteFile("assets/screen/network.bin", network.Train(lessons.Network, table).Encode(), 0o644),
	)
}
