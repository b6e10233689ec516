// Package clustermetrics exports each SearchCluster's status as Prometheus metrics.
package clustermetrics

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var registered = sync.OnceValue(func() *collector {
	c := newCollector(clock.RealClock{})
	metrics.Registry.MustRegister(c)
	return c
})

// Follow exports the clusters in a cache. Only the leader runs it, so no cluster is counted twice.
func Follow(informers cache.Informers) manager.Runnable {
	return manager.RunnableFunc(func(ctx context.Context) error {
		informer, err := informers.GetInformer(ctx, &v1.SearchCluster{}, cache.BlockUntilSynced(false))
		if err == nil {
			_, err = informer.AddEventHandler(registered())
		}
		return err
	})
}

// collector makes its series anew for each scrape, so none outlives the state that it describes.
type collector struct {
	clock    clock.PassiveClock
	mutex    sync.Mutex
	clusters map[toolscache.ObjectName]*tracked
}

// tracked is a cluster, with what its status does not say: for how long it has waited for what.
type tracked struct {
	// cluster is the cache's own copy, and is only read.
	cluster *v1.SearchCluster
	// reason is the present wait, and is empty while there is none.
	reason string
	since  time.Time
	// ended sums the waits that are over, by reason.
	ended map[string]time.Duration
	// upgrading lasts until the last node is back. The status' version rises as soon as that node stops.
	upgrading bool
}

func newCollector(clock clock.PassiveClock) *collector {
	return &collector{clock: clock, clusters: map[toolscache.ObjectName]*tracked{}}
}

func (c *collector) OnAdd(object any, _ bool) { c.OnUpdate(nil, object) }

func (c *collector) OnUpdate(_, object any) {
	cluster, ok := object.(*v1.SearchCluster)
	if !ok {
		return
	}
	// The controller leaves such a cluster alone, so its status would stay as it is for good.
	if cluster.DeletionTimestamp != nil {
		c.OnDelete(cluster)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	name := toolscache.MetaObjectToName(cluster)
	// After a gap in the watch, a new cluster of the same name arrives as an update.
	if known := c.clusters[name]; known == nil || known.cluster.UID != cluster.UID {
		c.clusters[name] = &tracked{ended: map[string]time.Duration{}}
	}
	c.clusters[name].update(c.clock.Now(), cluster)
}

func (c *collector) OnDelete(object any) {
	if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.clusters, name)
	}
}

func (t *tracked) update(now time.Time, cluster *v1.SearchCluster) {
	t.cluster = cluster
	reason := ""
	ready := meta.FindStatusCondition(cluster.Status.Conditions, v1.ConditionReady)
	if ready != nil && ready.Status != metav1.ConditionTrue {
		reason = ready.Reason
	}
	behind := cluster.Status.Version != "" && cluster.Status.Version != cluster.Spec.Version
	t.upgrading = behind || t.upgrading && reason != ""
	if reason == t.reason {
		return
	}
	if t.reason != "" {
		t.ended[t.reason] += now.Sub(t.since)
	}
	t.reason, t.since = reason, now
}
