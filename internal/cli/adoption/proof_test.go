package adoption

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCompare(t *testing.T) {
	index := func(documents, first, second int64) indexState {
		return indexState{Documents: documents, Operations: map[string]int64{"0": first, "1": second}}
	}
	busy := index(9, 5, 7)
	busy.Busy = true
	for name, test := range map[string]struct {
		now     map[string]indexState
		proof   Proof
		differs string
	}{
		"the same":         {map[string]indexState{"a": index(10, 5, 7)}, Proof{Indices: 1, Documents: 10}, ""},
		"written since":    {map[string]indexState{"a": index(3, 6, 7)}, Proof{Written: []string{"a"}}, ""},
		"written just now": {map[string]indexState{"a": busy}, Proof{Written: []string{"a"}}, ""},
		"gone":             {nil, Proof{}, "index a is gone"},
		"made again": {map[string]indexState{"a": {UUID: "other", Operations: index(0, 9, 9).Operations}}, Proof{},
			"index a is gone"},
		"fewer documents": {map[string]indexState{"a": index(9, 5, 7)}, Proof{}, "index a has 9 documents, and had 10"},
		"a shard that is late": {map[string]indexState{"a": index(20, 50, 6)}, Proof{},
			"index a lacks operations that it had"},
	} {
		t.Run(name, func(t *testing.T) {
			proof, differences := compare(map[string]indexState{"a": index(10, 5, 7)}, test.now)

			assert.Equal(t, test.proof, proof)
			assert.Equal(t, test.differs, strings.Join(differences, "; "))
		})
	}
}
