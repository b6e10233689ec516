//go:build e2e

package e2e

import (
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// history follows the engine pods by a watch, so that it misses nothing.
type history struct {
	mutex   sync.Mutex
	stopped []string
	seen    map[types.UID]bool
	ready   map[string]bool
	// mostDown is the largest number of pods that were not ready at one time.
	mostDown int
	// rounds has the pods that were deleted between one time at which all were ready and the next.
	rounds   [][]string
	allReady bool
}

func (c *cluster) watchPods() *history {
	c.t.Helper()
	h := &history{seen: map[types.UID]bool{}, ready: map[string]bool{}}
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: toolscache.NewFilteredListWatchFromClient(clientset.CoreV1().RESTClient(), "pods", c.namespace,
			func(options *metav1.ListOptions) { options.LabelSelector = names.NodeSetLabel }),
		ObjectType: &corev1.Pod{},
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(pod any) { h.note(pod.(*corev1.Pod)) },
			UpdateFunc: func(_, pod any) { h.note(pod.(*corev1.Pod)) },
		},
	})
	go informer.RunWithContext(c.t.Context())
	require.Eventually(c.t, informer.HasSynced, patience, 100*time.Millisecond)
	return h
}

func (h *history) note(pod *corev1.Pod) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if pod.DeletionTimestamp != nil && !h.seen[pod.UID] {
		h.seen[pod.UID], h.stopped = true, append(h.stopped, pod.Name)
		if h.allReady || len(h.rounds) == 0 {
			h.rounds = append(h.rounds, nil)
		}
		h.rounds[len(h.rounds)-1] = append(h.rounds[len(h.rounds)-1], pod.Name)
	}
	h.ready[pod.Name] = podstate.Ready(pod)
	down := 0
	for _, ready := range h.ready {
		if !ready {
			down++
		}
	}
	h.mostDown, h.allReady = max(h.mostDown, down), down == 0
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
