package sim

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// operations is what a new cluster has of spec.rollout and spec.recovery, and where its volumes are.
func (g *generator) operations(planned *v1.SearchCluster) (changes string) {
	for _, change := range []string{
		"pause-after " + pick(g, "1", "1", "2"), "by-zone", "move-sole-copies", "window 12",
		pick(g, "recover-after 1m", "recover-after 1m", "replace-lost false", "restart-hung false", "budgets false"),
	} {
		if g.IntN(8) == 0 {
			changes += "; " + change
		}
	}
	if g.IntN(3) == 0 {
		for _, set := range planned.Spec.NodeSets {
			if !set.Storage.Ephemeral {
				changes += "; class " + set.Name + " " + localClass
			}
		}
	}
	return changes
}

func (g *generator) lostHost() {
	g.around("remove-host %s", g.anyPod())
	if g.IntN(2) == 0 {
		g.add("%s", pick(g, "wait 20", "later 4m", "settle"))
		g.add("%s", pick(g, "return-hosts", "remove-host "+g.anyPod(), "replace "+g.anyPod()))
	}
}

func (g *generator) hungNode() {
	line := fmt.Sprintf("freeze %s %s", pick(g, g.anyPod(), g.anyPod(), "all"), pick(g, "20s", "3m", "30m"))
	if g.IntN(2) == 0 {
		g.around("%s", line)
		return
	}
	for range 1 + g.IntN(2) {
		g.add("%s", line)
		g.add("settle")
	}
}

// request is a user's for one node, which may be down.
func (g *generator) request() {
	pod := g.anyPod()
	line := pick(g, "restart-node %s", "replace %s", "replace %s", "replace %s lose-data")
	if g.IntN(3) == 0 {
		g.add("%s", pick(g, "kill "+pod, "cut 10m "+pod, "stop-host "+pod+" 10m"))
	}
	if g.IntN(2) == 0 {
		g.around(line, pod)
	} else {
		g.add(line, pod)
	}
}

// heldRollout evicts pods while a canary, a window or a pause holds a change back, and may then let it go on.
func (g *generator) heldRollout() {
	hold := pick(g, [2]string{"pause-after 1", "pause-after"}, [2]string{"window 12", "window"},
		[2]string{"paused true", "paused false"})
	g.around("try %s", hold[0])
	for range g.IntN(3) {
		g.add("%s", pick(g, "wait 3", "settle", "settle"))
		g.add("%s %s", pick(g, "evict", "request-eviction", "restart-node"), g.anyPod())
	}
	g.add("%s", pick(g, "wait 5", "settle", "later 12h"))
	if g.IntN(2) == 0 {
		g.edit("try", "%s", hold[1])
	}
}

func (g *generator) hibernation() {
	if g.IntN(3) == 0 {
		g.work()
	}
	g.edit(pick(g, "try", "try", "try", "force"), "hibernate true")
	g.add("%s", pick(g, "wait 2", "wait 5", "settle", "settle"))
	if g.IntN(3) == 0 {
		pick(g, g.change, g.fault)()
		g.add("wait 3")
	}
	if g.IntN(4) > 0 {
		g.edit("try", "hibernate false")
	}
}
