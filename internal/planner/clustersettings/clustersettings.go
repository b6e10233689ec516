// Package clustersettings keeps spec.clusterSettings in the engine.
package clustersettings

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	reasonPending = "ClusterSettingsPending"
	reasonRefused = "ClusterSettingsRefused"
	maxNamed      = 10
	// sentPrefix marks, in the record, a setting that the engine has never been seen to take from us.
	sentPrefix = "sent:"
)

func declaredIn(spec *v1.SearchClusterSpec) map[string]any {
	if spec == nil || spec.ClusterSettings == nil {
		return nil
	}
	declared, _ := engine.MergeSettings(spec.ClusterSettings) // the rules have read them
	return declared
}

// Keys lists, in order, the settings that have to be read. It is empty for a cluster that does not use them.
func Keys(o *input.Observation) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(declaredIn(o.SpecInForce()))), maps.Keys(o.Record.ClusterSettings))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Result is what Plan comes to. Owned is for the cluster's record.
type Result struct {
	*step.Output
	Owned map[string]string
}

// Plan sends all that differs in one request, since settings such as the disk watermarks are checked together.
func Plan(c *decision.Cluster) Result {
	observed := c.Observed()
	result := Result{step.NewOutput(decision.ForClusterSettings), maps.Clone(observed.Record.ClusterSettings)}
	keys, live := Keys(&observed), observed.ClusterSettings
	if len(keys) == 0 || !c.OurEngineAnswers() {
		return result
	}
	if live.Persistent == nil {
		result.Block(step.Waiting(reasonPending, "the cluster settings cannot be read: %s", live.Failure.Message))
		return result
	}
	change, drifted := result.compare(keys, declaredIn(c.Spec()), live)
	changed := Changed(change)
	if len(changed) == 0 {
		return result
	}
	named := list.Abridge(changed, maxNamed)
	switch {
	case !live.Failure.Due(c.Now()):
	case len(drifted) > 0:
		result.Announce(step.Upkeep(change), "ClusterSettingsReverted",
			"Put back cluster settings that were changed in the engine: %s; change them in spec.clusterSettings",
			list.Abridge(drifted, maxNamed))
	default:
		result.Announce(step.Upkeep(change), "ClusterSettingsChanged", "Changed cluster settings: %s", named)
	}
	if !input.Persists(live.Failure) {
		result.Block(step.Waiting(reasonPending, "these cluster settings are being changed: %s", named))
		return result
	}
	// A restart that is under way may bring the version or the plugin that knows them.
	changing := c.Nodes().Any(func(n *decision.Node) bool { return n.Step() != "" || n.Missing() })
	result.Block(step.StalledIf(!changing, step.Waiting(reasonRefused,
		"spec.clusterSettings: the engine has not taken the change of %s: %s; correct or revert it",
		named, live.Failure.Message)))
	return result
}

// compare also brings Owned up to date. drifted lists the settings that the engine once had as they are declared.
func (r *Result) compare(
	keys []string, declared map[string]any, live input.ClusterSettings,
) (change step.SetClusterSettings, drifted []string) {
	change = step.SetClusterSettings{Persistent: map[string]any{}, Transient: map[string]any{}}
	r.Owned = step.With(r.Owned, nil)
	for _, key := range keys {
		wanted, stored := declared[key], live.Persistent[key]
		earlier, owned := r.Owned[key]
		sent, neverSeen := strings.CutPrefix(earlier, sentPrefix)
		if wanted == nil && neverSeen && sent != hashOf(stored) {
			delete(r.Owned, key) // the engine refused ours, so what it has is the user's
			continue
		}
		// A transient setting would hide ours.
		if wanted != nil && live.Transient[key] != nil {
			change.Transient[key] = nil
		}
		if hashOf(wanted) != hashOf(stored) {
			change.Persistent[key] = wanted
		}
		_, hidden := change.Transient[key]
		_, differs := change.Persistent[key]
		switch {
		case wanted == nil && !differs:
			delete(r.Owned, key)
		case wanted == nil:
		case !differs && !hidden:
			r.Owned[key] = hashOf(wanted)
		case r.Owned[key] == hashOf(wanted):
			drifted = append(drifted, key)
		case !owned || neverSeen:
			r.Owned[key] = sentPrefix + hashOf(wanted)
		default:
			r.Owned[key] = ""
		}
	}
	return change, drifted
}

// Changed lists, in order, the settings that a change sets or resets.
func Changed(change step.SetClusterSettings) []string {
	return sets.List(sets.KeySet(change.Persistent).Union(sets.KeySet(change.Transient)))
}

func hashOf(value any) string {
	data, _ := json.Marshal(value) // it came from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}

// Preview says which settings an edit sets and resets.
func Preview(before, after *v1.SearchClusterSpec) (lines []string) {
	earlier, declared := declaredIn(before), declaredIn(after)
	var set, reset []string
	for _, key := range sets.List(sets.KeySet(earlier).Union(sets.KeySet(declared))) {
		if declared[key] == nil {
			reset = append(reset, key)
		} else if hashOf(declared[key]) != hashOf(earlier[key]) {
			set = append(set, key)
		}
	}
	if len(set) > 0 {
		lines = append(lines, "sets these cluster settings in the running engine: "+list.Abridge(set, maxNamed))
	}
	if len(reset) > 0 {
		lines = append(lines, "resets these cluster settings: "+list.Abridge(reset, maxNamed))
	}
	return lines
}
