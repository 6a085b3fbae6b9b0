package network

import (
	"encoding/binary"
	"errors"

	"belay/backend/screen/internal/vectors"
)

// sizes are those of a model's networks. The small one is enough for most text.
var sizes = [...]int{64, 512, 512}

// Model is networks that were trained alike from different starts, and so make different mistakes.
type Model struct {
	Networks [len(sizes)]Network
	// TrainedOn is the Checksum of their examples.
	TrainedOn uint32
}

// Encode returns TrainedOn and the parameters, little-endian.
func (m Model) Encode() []byte {
	data := binary.LittleEndian.AppendUint32(nil, m.TrainedOn)
	for _, n := range m.Networks {
		data, _ = binary.Append(data, binary.LittleEndian, n.all) // It fails only for other types.
	}
	return data
}

// Decode reads what Encode wrote. The table must be the one that it was trained with.
func Decode(data []byte, table vectors.Table) (m Model, err error) {
	parts := []any{&m.TrainedOn}
	for i := range m.Networks {
		m.Networks[i] = Network{newParameters(sizes[i]), table}
		parts = append(parts, m.Networks[i].all)
	}
	for _, part := range parts {
		size, err := binary.Decode(data, binary.LittleEndian, part)
		if err != nil {
			return m, errOtherSize
		}
		data = data[size:]
	}
	if len(data) > 0 {
		return m, errOtherSize
	}
	return m, nil
}

var errOtherSize = errors.New("the stored networks have another size; train them again")
