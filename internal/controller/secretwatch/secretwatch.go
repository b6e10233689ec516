// Package secretwatch follows the Secrets that specs name, each by a watch of its own, as the kubelet
// does. So no other Secret is ever listed, sent or kept.
package secretwatch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

const (
	syncTimeout = 5 * time.Second
	// maxWatches is for one cluster. It is above what admission lets a spec name, so few clusters ever poll.
	maxWatches = 256
)

// Watcher keeps each Secret for as long as some cluster asks for it.
type Watcher struct {
	ctx     context.Context
	api     cache.Getter
	changed func(cluster types.NamespacedName)

	mutex   sync.Mutex
	watches map[types.NamespacedName]*watch
	// asked is the names that each cluster last asked for.
	asked map[types.NamespacedName][]string
	// polled holds, by cluster and name, the Secrets that have no watch.
	polled map[types.NamespacedName]map[string]polledSecret
}

type watch struct {
	store    cache.Store
	informer cache.Controller
	stop     context.CancelFunc
	clusters sets.Set[types.NamespacedName]
}

// New takes a client for the core API group. It calls changed for each cluster whose Secret changes, until ctx ends.
func New(ctx context.Context, api cache.Getter, changed func(cluster types.NamespacedName)) *Watcher {
	return &Watcher{
		ctx: ctx, api: api, changed: changed, watches: map[types.NamespacedName]*watch{},
		asked: map[types.NamespacedName][]string{}, polled: map[types.NamespacedName]map[string]polledSecret{},
	}
}

// Get returns those of the Secrets that exist, which the caller must not change. It ends the
// cluster's interest in all others. The first names are watched, and any beyond maxWatches are polled.
// Calls for one cluster must not overlap.
func (w *Watcher) Get(
	ctx context.Context, cluster types.NamespacedName, names []string,
) (map[string]*corev1.Secret, error) {
	names = distinct(names)
	watched := min(len(names), maxWatches)
	watches := w.follow(cluster, names[:watched])
	found, err := w.poll(ctx, cluster, names[watched:], time.Now())
	if err != nil {
		return nil, err
	}
	for name, watch := range watches {
		synced := func(context.Context) (bool, error) { return watch.informer.HasSynced(), nil }
		if wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, syncTimeout, true, synced) != nil {
			return nil, fmt.Errorf("cannot read the Secret %s; check that the controller may list and watch Secrets", name)
		}
		for _, secret := range watch.store.List() {
			found[name] = secret.(*corev1.Secret)
		}
	}
	return found, nil
}

func distinct(names []string) (kept []string) {
	seen := sets.New[string]()
	for _, name := range names {
		if !seen.Has(name) {
			seen.Insert(name)
			kept = append(kept, name)
		}
	}
	return kept
}

func (w *Watcher) follow(cluster types.NamespacedName, names []string) map[string]*watch {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, name := range w.asked[cluster] {
		key := types.NamespacedName{Namespace: cluster.Namespace, Name: name}
		watch := w.watches[key]
		if watch == nil || slices.Contains(names, name) {
			continue
		}
		watch.clusters.Delete(cluster)
		if watch.clusters.Len() == 0 {
			watch.stop()
			delete(w.watches, key)
		}
	}
	if delete(w.asked, cluster); len(names) > 0 {
		w.asked[cluster] = names
	}
	followed := make(map[string]*watch, len(names))
	for _, name := range names {
		key := types.NamespacedName{Namespace: cluster.Namespace, Name: name}
		if w.watches[key] == nil {
			w.watches[key] = w.start(key)
		}
		followed[name] = w.watches[key]
		followed[name].clusters.Insert(cluster)
	}
	return followed
}

func (w *Watcher) start(secret types.NamespacedName) *watch {
	ctx, stop := context.WithCancel(w.ctx)
	started := &watch{stop: stop, clusters: sets.New[types.NamespacedName]()}
	notify := func(any) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		for cluster := range started.clusters {
			w.changed(cluster)
		}
	}
	started.store, started.informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(w.api, "secrets", secret.Namespace,
			fields.OneTermEqualSelector(metav1.ObjectNameField, secret.Name)),
		ObjectType: &corev1.Secret{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: notify, UpdateFunc: func(_, now any) { notify(now) }, DeleteFunc: notify,
		},
	})
	go started.informer.RunWithContext(ctx)
	return started
}
