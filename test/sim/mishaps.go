package sim

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// mishaps is what the generator can make of hosts, the network, volumes and the engine's other users.
// One that stands twice comes twice as often.
var mishaps = []func(*generator){
	(*generator).partition, (*generator).partition, (*generator).partition, (*generator).hostFailure,
	(*generator).evictions, (*generator).evictions, (*generator).deletedPVC, (*generator).deletedPVC,
	(*generator).clusterBlock, (*generator).failingRecoveries, (*generator).usersSnapshot, (*generator).briefHold,
	(*generator).dropOutWhileLeaving, (*generator).majorUpgrade,
	(*generator).lostHost, (*generator).lostHost, (*generator).hungNode, (*generator).request, (*generator).request,
	(*generator).heldRollout, (*generator).hibernation,
}

// anyPod is a word for podsNamed.
func (g *generator) anyPod() string {
	return pick(g, fmt.Sprint(g.IntN(12)), fmt.Sprint(g.IntN(12)), "elected")
}

func (g *generator) when() string { return pick(g, "", "", "mid-pass", "mid-read") }

// dataSet is any node set if none has the data role.
func (g *generator) dataSet() v1.NodeSet {
	sets := slices.DeleteFunc(slices.Clone(g.manifest.Spec.NodeSets), func(set v1.NodeSet) bool {
		return !slices.Contains(set.Roles, "data")
	})
	if len(sets) == 0 {
		return g.set()
	}
	return pick(g, sets...)
}

// work is an edit that is likely to be admitted, and to stop pods.
func (g *generator) work() {
	switch set := g.dataSet(); g.IntN(4) {
	case 0:
		g.change()
	case 1:
		g.edit("try", "count %s %d", set.Name, max(1, set.Count-1))
	default:
		g.edit("try", "annotate restart %s", g.name("r"))
	}
}

// around puts a line before some work, or into the middle of it.
func (g *generator) around(format string, arguments ...any) {
	if g.IntN(2) == 0 {
		g.add(format, arguments...)
		g.work()
		return
	}
	g.work()
	g.add("wait %d", pick(g, 1, 2, 3, 5, 8))
	g.add("%s %s", g.when(), fmt.Sprintf(format, arguments...))
}

func (g *generator) partition() {
	pods := pick(g, g.anyPod(), g.anyPod()+" "+g.anyPod(), "c-"+g.set().Name+"-*", "c-"+g.dataSet().Name+"-*", "all")
	g.around("%s %s %s", pick(g, "cut", "cut", "split"), pick(g, "4s", "12s", "45s", "3m", "10m"), pods)
}

func (g *generator) hostFailure() {
	g.around("stop-host %s %s", g.anyPod(), pick(g, "20s", "2m", "10m"))
}

func (g *generator) evictions() {
	line := pick(g, "request-eviction all", "request-eviction "+g.anyPod(), "drain "+g.anyPod()+" "+pick(g, "30s", "5m"))
	if g.IntN(2) == 0 {
		g.work()
		g.add("wait %d", pick(g, 1, 2, 3, 5, 8))
	}
	for range 1 + g.IntN(3) {
		g.add("%s", line)
		g.add("wait %d", pick(g, 1, 2, 3))
	}
}

func (g *generator) deletedPVC() {
	line := pick(g, "delete-pvc", "delete-pvc", "lose-pvc") + " " + g.anyPod()
	if g.IntN(4) > 0 {
		g.around("%s", line)
		return
	}
	g.add("%s", line)
	g.add("wait 3")
	g.add("request-eviction all")
}

func (g *generator) clusterBlock() {
	g.around("block %s", pick(g, "read_only", "read_only_allow_delete"))
	if g.IntN(3) == 0 {
		g.add("evict %s", g.anyPod())
	}
	if g.IntN(4) > 0 {
		g.add("%s", pick(g, "wait 3", "wait 20", "settle"))
		g.add("block off")
	}
}

func (g *generator) failingRecoveries() {
	if len(g.indices) > 0 {
		g.around("failing %s on", pick(g, g.indices...))
	}
}

func (g *generator) usersSnapshot() { g.around("user-snapshot %s", pick(g, "10s", "1m", "10m")) }

// briefHold closes a gate for a moment, perhaps in the middle of a drain.
func (g *generator) briefHold() {
	g.around("%s", pick(g, "outage", "outage", "index "+g.name("logs-")+" 2 1"))
}

// dropOutWhileLeaving has the master give up on a leaving node just as the controller reads the engine.
func (g *generator) dropOutWhileLeaving() {
	set := g.dataSet()
	pod := fmt.Sprintf("c-%s-%d", set.Name, max(0, set.Count-1))
	// Most drains are over in a few steps, and one that is stuck gives the race time.
	g.add("index %s 1 0 %s", g.name("logs-"), pick(g, "", "require="+pod, "require="+pod))
	g.add("settle")
	g.edit("try", "count %s %d", set.Name, max(1, set.Count-1))
	g.add("wait %d", pick(g, 1, 2, 5))
	g.add("on %s%s", held, pod)
	g.add("vanish %s", pod)
	g.add("mid-read notice")
	g.add("wait %d", pick(g, 1, 3, 10))
	g.add("off %s%s", held, pod)
}

// majorUpgrade goes on to the next major version, which archives what the user has stored for this one.
func (g *generator) majorUpgrade() {
	major := func(rung int) string { return strings.Split(g.ladder[rung], ".")[0] }
	g.add("retired-setting")
	for from := major(g.rung); g.rung+1 < len(g.ladder) && major(g.rung) == from; {
		g.rung++
		g.edit("try", "version %s", g.ladder[g.rung])
		g.add("settle")
	}
	g.work()
}

// features is what a new cluster has beside its node sets.
func (g *generator) features(topology string) (changes string) {
	planned := edited(g.manifest, strings.Fields(topology))
	// Earlier versions of 6.x are secured only under a paid licence.
	if version := g.ladder[g.rung]; g.IntN(8) == 0 && version != "6.2.4" && version != "6.3.0" {
		// This draws no number, so that a seed keeps its story.
		changes += []string{"; secure", "; secure; http-tls off"}[len(topology)%2]
	}
	if g.IntN(8) == 0 {
		changes += "; repository r s3 bucket b; before-upgrade r"
	}
	for _, set := range planned.Spec.NodeSets {
		switch {
		case !slices.Contains(set.Roles, "data"):
		case set.Storage.Ephemeral && g.IntN(2) == 0:
			changes += fmt.Sprintf("; size %s %dGi", set.Name, pick(g, 4, 6, 10))
			g.sized = true
		case !set.Storage.Ephemeral && !isMasterSet(&set) && g.IntN(5) == 0:
			changes += fmt.Sprintf("; autoscale %s %d%s", set.Name, set.Count+2, pick(g, "", " 20Gi"))
			g.sized = true
		}
	}
	return changes + g.operations(planned)
}

// useFeature does what only matters to a cluster with some feature.
func (g *generator) useFeature() {
	switch spec := &g.manifest.Spec; {
	case spec.Security.IsEnabled() && g.IntN(3) == 0:
		g.edit("try", "annotate rotate-ca %s", g.name("r"))
	case autoscales(spec) && len(g.indices) > 0 && g.IntN(2) == 0:
		g.add("shard-size %s %d", pick(g, g.indices...), pick(g, 0, 4, 8))
		g.add("%s", pick(g, "wait 5", "later 1h", "later 25h"))
	case spec.Snapshots != nil && g.IntN(3) == 0:
		g.rung = min(g.rung+1, len(g.ladder)-1)
		g.edit("try", "version %s", g.ladder[g.rung])
		g.add("wait %d", pick(g, 1, 2, 3, 5))
	}
}
