// Package screen holds the data of the screen: its patterns, its models' weights, its word vectors and its judge's prompt.
package screen

import "embed"

// Patterns holds the folder "patterns": the rules, and the word classes of each language.
//
//go:embed patterns
var Patterns embed.FS

// JudgePrompt is the judge's system prompt.
//
//go:embed judge.md
var JudgePrompt string

// Weights is the classifier, as `go run ./backend/screen/train` makes it from the folder "corpus".
//
//go:embed weights.bin
var Weights string

// Network is the networks, which the same command makes.
//
//go:embed network.bin
var Network []byte

// Vectors is the word vectors, which README.md describes.
//
//go:embed vectors.bin
var Vectors string
