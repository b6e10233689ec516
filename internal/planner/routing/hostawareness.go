package routing

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/planner/placement"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/shared/datalimit"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// ensureHostAwareness keeps the copies of each shard on different hosts while data pods share one. The engine's own
// same_shard.host goes by address, which no two pods share. Awareness is a hard rule to the engine, so it is taken
// back as soon as it leaves a copy without a place, and tried again when the pods lie differently.
func (w *writer) ensureHostAwareness() {
	const key, failed = engine.AwarenessSetting, "HostAwarenessFailed"
	c := w.c
	inForce, value := c.Engine().Transient[key], hostAwareness(c)
	hosts, complete := placement.DataHosts(c)
	settled := complete && !c.Paused() &&
		!c.Nodes().Any(func(n *node) bool { return n.NeedsRestart() || n.InAllocationFilter() })
	refused := c.HostAware() && c.RefusedByAwareness()
	// A refusal in the midst of other work passes with it.
	if settled && refused {
		w.HostAwarenessOff = placement.Fingerprint(c)
	} else if settled && w.HostAwarenessOff != "" && w.HostAwarenessOff != placement.Fingerprint(c) {
		w.HostAwarenessOff = ""
	}
	wanted := value != "" && !refused && w.HostAwarenessOff == "" && (!settled || hosts.SharedWithChoice()) &&
		placement.RoomToSpread(c, settled)
	switch {
	case c.HostAware() && (!wanted || inForce != value):
		w.Add(step.Upkeep(step.SetSetting{Key: key}))
		w.Block(step.Waiting(reason.CleaningUp, "the setting %s is being reset", key))
	case !c.HostAware() && wanted && settled:
		w.Announce(step.Optional(failed, step.SetSetting{Key: key, Value: &value}),
			"SpreadingOverHosts", "Data pods share a host, so the copies of each shard are spread over the hosts")
	}
}

// hostAwareness is the value for the setting, which hides that of the config files and so repeats it. It is empty
// where the setting would hide a choice of the user's, or could do harm.
func hostAwareness(c *cluster) string {
	const key = engine.AwarenessSetting
	_, transient := c.Engine().Transient[key]
	if _, persistent := c.Engine().Persistent[key]; persistent || transient && !c.HostAware() {
		return ""
	}
	// A node without the attribute would get no shard. One with a size limit could be given more than its share.
	if c.Nodes().Any(func(n *node) bool {
		return n.Pod() != nil && (n.Roles().Data() && (!placement.KnowsItsHost(n) || datalimit.OfPod(n.Pod()) != 0) ||
			n.Roles().Master() && placement.HasVariable(n, key))
	}) {
		return ""
	}
	values := sets.New[string]()
	for _, set := range c.Sets() {
		if set.WantsMasters() {
			values.Insert(strings.TrimPrefix(configuredAwareness(c, set)+","+engine.HostAttribute, ","))
		}
	}
	if values.Len() != 1 {
		return ""
	}
	return values.UnsortedList()[0]
}

func configuredAwareness(c *cluster, masters *decision.NodeSet) string {
	settings := map[string]any{engine.AwarenessSetting: masters.Setting(engine.AwarenessSetting)}
	if slices.ContainsFunc(c.Sets(), func(set *decision.NodeSet) bool {
		return set.Spec() != nil && set.Spec().Zone != "" && set.Target().Roles().Data()
	}) {
		engine.AddZoneAwareness(settings)
	}
	items, isList := settings[engine.AwarenessSetting].([]any)
	if !isList {
		text, _ := settings[engine.AwarenessSetting].(string)
		return text
	}
	attributes := make([]string, len(items))
	for i, item := range items {
		attributes[i] = fmt.Sprint(item)
	}
	return strings.Join(attributes, ",")
}
