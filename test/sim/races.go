package sim

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// mostGaps is how many of the gaps between the requests of one observation a change can fall into.
const mostGaps = 6

// race is what has changed in this pass that the controller could not know of.
type race struct {
	// midPass runs once the controller has read the engine, and before it acts. midRead runs while it reads.
	midPass, midRead func()
	// wasSafe is the pods that could rightly have been stopped just before such a change.
	wasSafe sets.Set[string]
	// leftUnseen is the nodes that it took out of the cluster. A restart can become right later in the same pass.
	leftUnseen sets.Set[string]
	// membersChanged means that a node has joined or left, or that another master is elected.
	membersChanged bool
	// disturbed means that anything at all has changed, or that a write was lost.
	disturbed bool
	// answered means that the engine has given its state in this pass.
	answered bool
	// recordBefore is the cluster's record as it was when the pass began.
	recordBefore *corev1.ConfigMap
	// afterOutage means that Services were behind when the pass began.
	afterOutage bool
}

// unseenCommands change only the engine. All else the controller can confirm with the API server before it acts.
var unseenCommands = []string{
	"cut", "split", "stop-host", "notice", "user-snapshot", "block", "index", "task", "shutdown", "freeze", "remove-host",
}

// during plays a command at a hook of the next pass, or after that pass if it never gets there.
func (w *world) during(hook *func(), a words) {
	*hook = func() {
		w.disturbed = true
		if slices.Contains(unseenCommands, a[0]) {
			w.unseen(func() { w.do(a) })
		} else {
			w.do(a)
		}
	}
	w.idle = 0
	w.tick()
	if *hook != nil {
		*hook = nil
		w.do(a)
	}
}

// unseen changes the engine in the middle of a pass. A disruption that was right until then is not held
// against the controller, unless it loses data or the quorum.
func (w *world) unseen(change func()) {
	all := w.seats()
	for _, s := range all {
		due := s.pod != nil && s.set != nil && !w.wasSafe.Has(s.name)
		switch {
		case due && s.spec == nil && passes(func() { w.checkRemoval(s, all) }),
			due && s.spec != nil && w.dueForRestart(s) && passes(func() { w.checkRestart(s, all) }):
			w.wasSafe.Insert(s.name)
		}
	}
	before := w.membership()
	w.disturbed = true
	serving := all.where(seat.serving)
	change()
	for _, s := range serving {
		if !w.seat(s.name, w.specInForce()).serving() {
			w.leftUnseen.Insert(s.name)
		}
	}
	w.membersChanged = w.membersChanged || !slices.Equal(before, w.membership())
}

func passes(check func()) (passed bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, violated := cause.(*violation); !violated {
				panic(cause)
			}
		}
	}()
	check()
	return true
}

func (w *world) membership() []*search.Node {
	if cluster := w.cluster(); cluster != nil {
		return append(slices.Clone(cluster.Members), cluster.Elected)
	}
	return nil
}

// read is one observation of the engine. The model answers it whole, which is cheap, unless something
// is to happen between its requests.
func (c *connection) read(ctx context.Context, node *search.Node) (state *engine.State, err error) {
	w := c.world
	racing := w.races && w.idle == 0 && w.chance(25)
	step := func() { w.unseen(w.engine.Step) }
	midRead := w.midRead
	if midRead == nil && racing && w.chance(25) {
		midRead, racing = step, false
	}
	if midRead == nil {
		state, err = node.State()
	} else {
		w.midRead = nil
		state, err = c.readAround(ctx, midRead)
	}
	switch midPass := w.midPass; {
	case err != nil:
	case midPass != nil:
		w.midPass = nil
		midPass()
	case racing:
		step()
	}
	return state, err
}

// readAround reads over the real client, and makes a change between two of its requests.
func (c *connection) readAround(ctx context.Context, change func()) (*engine.State, error) {
	left := 1 + c.world.random.IntN(mostGaps)
	c.beforeRequest = func() {
		if left--; left == -1 {
			c.world.logf("  between two requests:")
			change()
		}
	}
	state, err := c.Client.State(ctx)
	c.beforeRequest = nil
	if left >= 0 {
		change()
	}
	return state, err
}
