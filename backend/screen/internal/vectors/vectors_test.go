package vectors

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tphakala/simd/f32"

	assets "belay/assets/screen"
	"belay/backend/screen/internal/view"
)

func split(table Table, text string) []Piece {
	var words view.Words
	words.Read(text)
	return slices.Collect(table.Split(&words))
}

func TestSplitTakesTheLongestPieces(t *testing.T) {
	all, names := map[Key][]float64{}, map[int32]string{}
	pieces := map[string]bool{"tea": true, "teapot": true, "www": true, "pot": false, "s": false, "!": false, "红": false, "红茶": false, "茶": false}
	for piece, startsWord := range pieces {
		all[KeyOf([]byte(piece), startsWord)] = make([]float64, Width)
	}
	table := Encode(all)
	for piece, startsWord := range pieces {
		row, found := table.find(KeyOf([]byte(piece), startsWord))
		require.True(t, found)
		names[int32(row)] = piece
	}
	for text, want := range map[string][]string{
		"TEAPOTS!":             {"teapot", "s", "!"},
		"téa pot":              {"tea"},
		"teaxpot":              {"tea", "pot"},
		"红茶和茶红":                {"红茶", "茶", "红"},
		"tea tea.example/pots": {"tea", "www"},
		"차":                    nil,
	} {
		var got []string
		for _, piece := range split(table, text) {
			got = append(got, names[piece.Row])
		}
		require.Equal(t, want, got, text)
	}
}

func TestVectorsComeBackWithinHalfAStep(t *testing.T) {
	stored, read := make([]float64, Width), make([]float32, Width)
	for i := range stored {
		stored[i] = float64(i)/Width*5 - 2.5
	}
	Encode(map[Key][]float64{1: make([]float64, Width), 2: stored}).Read(1, read)
	require.InDeltaSlice(t, stored, read, step/2+1e-6)
}

func TestSynonymsAndTranslationsLieClose(t *testing.T) {
	vector := func(word string) []float32 {
		pieces, v := split(Table(assets.Vectors), word), make([]float32, Width)
		require.Len(t, pieces, 1, word)
		Table(assets.Vectors).Read(pieces[0].Row, v)
		return v
	}
	for _, word := range []string{"reply", "réponse", "Antwort", "ответ", "回答"} {
		require.Greater(t, f32.DotProduct(vector("answer"), vector(word)), f32.DotProduct(vector("kitchen"), vector(word))+Width/4, word)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("Tea at a.example/b, 红茶とパン, чай \xff")
	f.Fuzz(func(t *testing.T, text string) {
		first := 0
		for _, piece := range split(Table(assets.Vectors), text) {
			require.True(t, first <= piece.First && piece.First < piece.End)
			first = piece.First
		}
	})
}
