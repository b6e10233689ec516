package routing

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Our settings are transient: they leave a user's persistent value in place, and they vanish with the pods if
// the SearchCluster is deleted in mid-change.

func (w *writer) ensureAllocationFilter() {
	const key = engine.DrainSetting
	var excluded []string
	for _, n := range w.c.Nodes().All(belongsInFilter) {
		excluded = append(excluded, n.Name())
	}
	slices.Sort(excluded)
	inForce, stored := w.c.Engine().Transient[key]
	if len(excluded) == 0 {
		w.releaseSetting(key, stored, step.Confirmed)
		return
	}
	if _, recorded := w.Settings[key]; !recorded {
		w.recordSetting(key)
	}
	if value := strings.Join(excluded, ","); inForce != value {
		w.Announce(step.Confirmed(step.SetSetting{Key: key, Value: &value}), "Draining", "Moving shards off %s", value)
	}
}

func belongsInFilter(n *node) bool {
	needed := n.Draining() && !n.DrainsByShutdown() || n.NeedsAllocationExclusion()
	// A drained node stays excluded until it has really gone, and a draining one until the shutdown API has taken over.
	stillNeeded := n.Departing() || n.ContinuesDrain() || n.Draining() && !n.ExcludedFromAllocation()
	return needed || n.InAllocationFilter() && stillNeeded
}

// recordSetting notes a change before it is made. We change only settings that are unset.
func (w *writer) recordSetting(key string) {
	w.Settings[key] = record.SettingChange{Since: metav1.NewTime(w.c.Now())}
}

// releaseSetting undoes a change, and forgets it only once the engine shows it undone.
func (w *writer) releaseSetting(key string, inForce bool, phase func(...step.Action) step.Step) {
	if !inForce {
		delete(w.Settings, key)
		return
	}
	w.Add(phase(step.SetSetting{Key: key, Value: w.Settings[key].Earlier}))
	w.Block(step.Waiting(reason.CleaningUp, "the setting %s is being reset", key))
}
