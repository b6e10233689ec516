package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRestoreLeavesOutWhatIsTheEnginesOwn(t *testing.T) {
	plugins := Snapshot{
		Indices: []string{
			"logs", ".ds-events-000001", ".opendistro_security", "security-auditlog-2030.01.01", "top_queries-2030.01.01-1",
			".kibana_1", ".plugins-ml-config", ".ds-.own-000001",
		},
		DataStreams: []string{"events", ".own"},
	}
	features := Snapshot{
		Indices:     []string{"logs", ".security-7", ".kibana_8", ".ds-ilm-history-7-2030.01.01-000001"},
		DataStreams: []string{"ilm-history-7"}, Features: []string{"security", "kibana"},
	}
	onlySecurity := Snapshot{Indices: []string{"logs", ".security-7"}, Features: []string{"security"}}
	existing := []Index{{Name: ".opendistro_security"}, {Name: ".plugins-ml-config"}}

	assert.Equal(t, Restore{Indices: []string{".ds-events-000001", "events", "logs"}},
		plugins.RestoreInto(existing, false))
	assert.Equal(t, Restore{GlobalState: true, Indices: []string{
		".ds-events-000001", ".kibana_1", "events", "logs", "security-auditlog-2030.01.01", "top_queries-2030.01.01-1",
	}}, plugins.RestoreInto(existing, true))
	assert.NotContains(t, plugins.RestoreInto(nil, true).Indices, ".opendistro_security")
	assert.Equal(t, Restore{Indices: []string{"logs"}}, features.RestoreInto(nil, false))
	assert.Equal(t, Restore{GlobalState: true, Indices: []string{"logs"}, Features: []string{"kibana"}},
		features.RestoreInto(nil, true))
	assert.Equal(t, []string{"none"}, onlySecurity.RestoreInto(nil, true).Features)
}

func TestANamesakeIsNotTheSnapshotsIndex(t *testing.T) {
	ended := time.Unix(1000, 0)
	snapshot := Snapshot{Indices: []string{"logs"}, Ended: ended}
	assert.True(t, snapshot.Holds(Index{Name: "logs", Created: ended.Add(-time.Hour)}))
	assert.True(t, snapshot.Holds(Index{Name: "logs", Created: ended.Add(200 * time.Millisecond)}),
		"the snapshot's clock lags")
	assert.False(t, snapshot.Holds(Index{Name: "logs", Created: ended.Add(time.Second)}))
	assert.False(t, snapshot.Holds(Index{Name: "logs", Created: ended.Add(2 * time.Second)}))
	assert.False(t, snapshot.Holds(Index{Name: "other", Created: ended.Add(-time.Hour)}))
}

func TestLowWatermarkInEveryForm(t *testing.T) {
	for setting, share := range map[string]float64{
		"": 0.85, "nonsense": 0.85, "1.2.3%": 0.85, "70%": 0.7, "70.5 %": 0.705, "0.6": 0.6,
		"25gb": 0.75, "25G": 0.75, "10240mb": 0.9, "0b": 1, "1tb": 0,
	} {
		assert.InDelta(t, share, LowWatermark(setting, 100<<30), 1e-9, setting)
	}
}
