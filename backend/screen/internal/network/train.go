package network

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"belay/backend/screen/internal/vectors"
)

// Example is a labelled passage.
type Example struct {
	Tokens []Token
	Order  bool
	// Kind is below Kinds.
	Kind int
	// Skip is the chance that a pass leaves it out.
	Skip float64
}

const (
	passes    = 12
	batchSize = 64
	// The learning rate rises to its peak over the first part of training, and then falls to nothing.
	peakRate, warmUp = 0.003, 0.1
	decay            = 0.05
	classSpread      = 0.3
)

// Train fits a model. On one kind of processor, the same examples give the same model.
func Train(examples []Example, table vectors.Table) Model {
	m := Model{TrainedOn: Checksum(examples, table)}
	var group sync.WaitGroup
	for i := range m.Networks {
		group.Go(func() { m.Networks[i] = fit(examples, table, sizes[i], rand.New(rand.NewPCG(1, uint64(i)))) })
	}
	group.Wait()
	return m
}

func fit(examples []Example, table vectors.Table, size int, random *rand.Rand) Network {
	var order []int
	for range passes {
		order = append(order, slices.DeleteFunc(random.Perm(len(examples)), func(i int) bool { return random.Float64() < examples[i].Skip })...)
	}
	l := learner{Network: Network{initial(size, random), table}, random: random, gradient: newParameters(size)}
	descent := adam{mean: make([]float32, len(l.all)), square: make([]float32, len(l.all))}
	learnt := 0
	for batch := range slices.Chunk(order, batchSize) {
		clear(l.gradient.all)
		for _, i := range batch {
			l.learn(examples[i])
		}
		learnt += len(batch)
		done := float64(learnt) / float64(len(order))
		descent.step(l.all, l.gradient.all, peakRate*min(done/warmUp, (1-done)/(1-warmUp)))
	}
	return l.Network
}

// Checksum changes with anything that a network is trained on.
func Checksum(examples []Example, table vectors.Table) uint32 {
	sum := crc32.NewIEEE()
	sum.Write([]byte(table))
	for _, e := range examples {
		_ = binary.Write(sum, binary.LittleEndian, e.Tokens) // A hash takes any bytes.
		sum.Write([]byte{byte(e.Kind)})
	}
	return sum.Sum32()
}

func initial(size int, random *rand.Rand) *parameters {
	p := newParameters(size)
	fill := func(numbers []float32, spread float64) {
		for i := range numbers {
			numbers[i] = float32(random.NormFloat64() * spread)
		}
	}
	fill(p.classes, classSpread)
	for _, l := range []layer{p.filters, p.hidden, p.output} {
		fill(l.weights, 1/math.Sqrt(float64(3*len(l.row(0)))))
	}
	return p
}

// adam is gradient descent in which each parameter's step follows the running mean and size of its slope (AdamW).
type adam struct {
	mean, square []float32
	steps        int
}

func (a *adam) step(numbers, gradient []float32, rate float64) {
	const meanMemory, squareMemory, tiny = 0.9, 0.999, 1e-6
	a.steps++
	unbiased := func(memory float64) float64 { return 1 - math.Pow(memory, float64(a.steps)) }
	stride, shrink := float32(rate*math.Sqrt(unbiased(squareMemory))/unbiased(meanMemory)), float32(1-rate*decay)
	for i, slope := range gradient {
		slope += tiny * tiny // Means that decay to almost nothing would make the arithmetic crawl.
		a.mean[i] += (1 - meanMemory) * (slope - a.mean[i])
		a.square[i] += (1 - squareMemory) * (slope*slope - a.square[i])
		numbers[i] = numbers[i]*shrink - stride*a.mean[i]/(float32(math.Sqrt(float64(a.square[i])))+tiny)
	}
}
