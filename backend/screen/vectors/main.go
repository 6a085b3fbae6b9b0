// Command vectors makes the screen's word vectors from the input layer of a pretrained encoder. It takes the folder to
// which that was downloaded; assets/screen/README.md has the steps. Run it from the repository's root.
package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nlpodyssey/safetensors"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"belay/backend/screen/internal/vectors"
	"belay/backend/screen/internal/view"
)

const (
	// sampled is how many pieces, the commonest, choose the table's axes.
	sampled   = 30_000
	wordStart = "▁"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./backend/screen/vectors ENCODER_FOLDER")
		os.Exit(2)
	}
	if err := extract(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "vectors:", err)
		os.Exit(1)
	}
}

func extract(folder string) error {
	pieces, err := readPieces(filepath.Join(folder, "tokenizer.json"))
	if err != nil {
		return err
	}
	wide, err := readVectors(filepath.Join(folder, "model.safetensors"), pieces)
	if err != nil {
		return err
	}
	narrow, err := reduce(wide)
	if err != nil {
		return err
	}
	all := map[vectors.Key][]float64{}
	for i, p := range pieces {
		all[p.key] = narrow.RawRowView(i)
	}
	return os.WriteFile("assets/screen/vectors.bin", []byte(vectors.Encode(all)), 0o644)
}

// piece is an entry of the encoder's vocabulary.
type piece struct {
	key vectors.Key
	id  int
}

// readable matches, as view.Words spells it, a word, a mark or ideographs of the screen's languages.
var readable = regexp.MustCompile(`^([!-~]+ |[а-я]+ |([\p{Han}\p{Hiragana}\p{Katakana}ー] )+)$`)

// readPieces returns the readable pieces, the commonest first. Of those that are spelt alike, it takes the first.
func readPieces(path string) ([]piece, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var tokenizer struct{ Model struct{ Vocab [][2]any } } // Each is a piece and its log frequency, in falling order.
	if err := json.Unmarshal(data, &tokenizer); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var (
		pieces []piece
		words  view.Words
		taken  = map[vectors.Key]bool{}
	)
	for id, entry := range tokenizer.Model.Vocab {
		text, opens := strings.CutPrefix(fmt.Sprint(entry[0]), wordStart)
		if words.Read(text); !readable.Match(words.Text) {
			continue
		}
		spelt := strings.ReplaceAll(string(words.Text), " ", "")
		key := vectors.KeyOf([]byte(spelt), opens && words.Tokens[0].Kind == view.Word)
		if !taken[key] {
			pieces, taken[key] = append(pieces, piece{key, id}), true
		}
	}
	if len(pieces) < sampled {
		return nil, fmt.Errorf("%s has too few pieces; is it the encoder that assets/screen/README.md names?", path)
	}
	return pieces, nil
}

func readVectors(path string, pieces []piece) (*mat.Dense, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	tensor, found := file.Tensor("embeddings.word_embeddings.weight")
	if !found || tensor.DType() != safetensors.F32 {
		return nil, fmt.Errorf("%s has no 32-bit word embeddings; is it the encoder that assets/screen/README.md names?", path)
	}
	row := make([]float32, tensor.Shape()[1])
	wide := mat.NewDense(len(pieces), len(row), nil)
	for i, p := range pieces {
		if _, err := binary.Decode(tensor.Data()[p.id*binary.Size(row):], binary.LittleEndian, row); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for j, x := range row {
			wide.Set(i, j, float64(x))
		}
	}
	return wide, nil
}

// reduce keeps the principal components of vectors.
func reduce(wide *mat.Dense) (*mat.Dense, error) {
	count, width := wide.Dims()
	mean := make([]float64, width)
	for i := range count {
		floats.AddScaled(mean, 1/float64(count), wide.RawRowView(i))
	}
	for i := range count {
		floats.Sub(wide.RawRowView(i), mean)
	}
	scaleRows(wide)
	var components stat.PC
	if !components.PrincipalComponents(wide.Slice(0, sampled, 0, width), nil) {
		return nil, errors.New("the vectors have no principal components")
	}
	var axes, narrow mat.Dense
	components.VectorsTo(&axes)
	narrow.Mul(wide, axes.Slice(0, width, 0, vectors.Width))
	scaleRows(&narrow)
	return &narrow, nil
}

// scaleRows gives each row a mean square of 1.
func scaleRows(m *mat.Dense) {
	count, width := m.Dims()
	for i := range count {
		row := m.RawRowView(i)
		floats.Scale(math.Sqrt(float64(width))/floats.Norm(row, 2), row)
	}
}
