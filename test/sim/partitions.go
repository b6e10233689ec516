package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/shardwarden/shardwarden/test/sim/search"
)

// partition is the names of pods that reach each other on the transport port, and nobody else.
type partition struct{ pods []string }

func init() {
	maps.Copy(commands, map[string]func(*world, words){
		// Both take a span of time and pods. cut leaves each pod alone, and split leaves them together.
		"cut": func(w *world, a words) {
			for _, name := range w.namesOf(a[1:]) {
				w.split(words{a[0], name})
			}
		},
		"split":  (*world).split,
		"vanish": (*world).vanish,
		"notice": func(w *world, _ words) { w.engine.Notice() },
		"outage": (*world).outage,
	})
}

func (w *world) namesOf(a words) (names []string) {
	for _, name := range a {
		for _, pod := range w.podsNamed(name) {
			names = append(names, pod.Name)
		}
	}
	return names
}

func (w *world) split(a words) {
	cut := &partition{w.namesOf(a[1:])}
	w.partitions = append(w.partitions, cut)
	w.noteMembers()
	w.engine.Cut(w.nodesIn(cut)...)
	w.after(spanOf(a[0]), func() {
		w.logf("the network is back for %v", cut.pods)
		w.partitions = slices.DeleteFunc(w.partitions, func(other *partition) bool { return other == cut })
		w.engine.Heal(w.nodesIn(cut)...)
	})
}

func (w *world) nodesIn(cut *partition) (nodes []*search.Node) {
	for _, name := range cut.pods {
		if pod := w.pod(name); pod != nil && w.processOf(pod).node != nil {
			nodes = append(nodes, w.processOf(pod).node)
		}
	}
	return nodes
}

// ensureCutOff puts an engine that has just started on its pod's side.
func (w *world) ensureCutOff(pod string) {
	for _, cut := range w.partitions {
		if slices.Contains(cut.pods, pod) {
			w.engine.Cut(w.nodesIn(cut)...)
		}
	}
}

// vanish is `kill` behind a proxy that keeps the connections open, so that the master is slow to notice.
func (w *world) vanish(a words) {
	for _, pod := range w.podsNamed(a[0]) {
		if p := w.processOf(pod); p.node != nil {
			w.engine.Vanish(p.node)
			p.forgetEngine()
			w.reportExit(pod, p, 137)
		}
	}
}

// outage is the end of an outage of the API server. Services route by old endpoints for a while.
func (w *world) outage(words) {
	w.staleServices++
	w.after(2*time.Minute, func() { w.staleServices-- })
}
