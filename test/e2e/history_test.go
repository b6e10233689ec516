//go:build e2e

package e2e

import (
	"slices"
	"sync"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/internal/podstate"
)

// history follows the engine pods by a watch, so that it misses nothing.
type history struct {
	mutex   sync.Mutex
	stopped []string
	seen    map[types.UID]bool
	ready   map[string]bool
	// mostDown is the largest number of pods that were not ready at one time.
	mostDown int
}

func (c *cluster) watchPods() *history {
	c.t.Helper()
	watch, err := api.Watch(c.t.Context(), &corev1.PodList{}, client.InNamespace(c.namespace), client.HasLabels{names.NodeSetLabel})
	require.NoError(c.t, err)
	c.t.Cleanup(watch.Stop)
	h := &history{seen: map[types.UID]bool{}, ready: map[string]bool{}}
	go func() {
		for event := range watch.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				h.note(pod)
			}
		}
	}()
	return h
}

func (h *history) note(pod *corev1.Pod) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if pod.DeletionTimestamp != nil && !h.seen[pod.UID] {
		h.seen[pod.UID], h.stopped = true, append(h.stopped, pod.Name)
	}
	h.ready[pod.Name] = podstate.Ready(pod)
	down := 0
	for _, ready := range h.ready {
		if !ready {
			down++
		}
	}
	h.mostDown = max(h.mostDown, down)
}

// stops lists the pods that were deleted, in order.
func (h *history) stops() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Clone(h.stopped)
}

func (h *history) mostDownAtOnce() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.mostDown
}
