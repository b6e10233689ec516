package sim

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// The conditions that `on` and `off` switch once the script has said `disk-faults`.
const (
	growthRefused = "growth-refused"
	noInventory   = "no-inventory"
)

func init() {
	// The most nodes, and the largest size if volumes may grow. With neither, autoscaling ends.
	setChanges["autoscale"] = func(s *v1.NodeSet, a words) {
		if s.Autoscaling = nil; len(a) > 0 {
			s.Autoscaling = &v1.Autoscaling{MaxCount: *a.count(0)}
		}
		if len(a) > 1 {
			s.Autoscaling.MaxSize = new(resource.MustParse(a[1]))
		}
	}
	setChanges["threshold"] = func(s *v1.NodeSet, a words) { s.Autoscaling.DiskThreshold = *a.count(0) }
	setChanges["scale-down-after"] = func(s *v1.NodeSet, a words) {
		s.Autoscaling.ScaleDownAfter = &metav1.Duration{Duration: spanOf(a[0])}
	}
	maps.Copy(commands, map[string]func(*world, words){
		"shard-size": func(w *world, a words) {
			if cluster := w.cluster(); cluster != nil && cluster.Index(a[0]) != nil {
				cluster.Index(a[0]).ShardSize = a.number(1)
			}
		},
		"later":       (*world).later,
		"disk-faults": (*world).addDiskFaults,
		// skip lets time pass in which nothing happens.
		"skip": func(w *world, a words) { w.now = w.now.Add(spanOf(a[0])) },
	})
	maps.Copy(facts, map[string]func(*world, words) bool{
		"scaling": func(w *world, a words) bool {
			decision := w.decision(a[0])
			return string(decision.State) == a[1] && strings.Contains(decision.Message, strings.Join(a[2:], " "))
		},
		"failed-removals": func(w *world, a words) bool { return int(w.decision(a[0]).FailedRemovals) == a.number(1) },
		"replicas": func(w *world, a words) bool {
			return int(*w.statefulSet(names.StatefulSet(clusterName, a[0])).Spec.Replicas) == a.number(1)
		},
		"template-size": func(w *world, a words) bool {
			template := w.statefulSet(names.StatefulSet(clusterName, a[0])).Spec.VolumeClaimTemplates[0]
			return template.Spec.Resources.Requests.Storage().String() == a[1]
		},
	})
}

// later lets all happen that will, before and after a span of time.
func (w *world) later(a words) {
	never := func() bool { return false }
	w.runUntil(never)
	w.now = w.now.Add(spanOf(a[0]))
	w.runUntil(never)
}

func spanOf(text string) time.Duration {
	span, err := time.ParseDuration(text)
	utilruntime.Must(err)
	return span
}

// addDiskFaults wraps the clients of the running controller, which therefore crashes no more.
func (w *world) addDiskFaults(words) {
	w.crashes = false
	w.controller.Client.(*kube.Client).Intercept = func(write kube.Write, apply func() error) error {
		before, _ := write.Before.(*corev1.PersistentVolumeClaim)
		after, _ := write.After.(*corev1.PersistentVolumeClaim)
		resized := before != nil && after != nil &&
			!after.Spec.Resources.Requests.Storage().Equal(*before.Spec.Resources.Requests.Storage())
		if w.on[growthRefused] && resized {
			cause := errors.New("exceeded quota: requests.storage")
			return apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), after.Name, cause)
		}
		return w.intercept(write, apply)
	}
	w.controller.Connect = func(pod *corev1.Pod, release engine.Release, transport http.RoundTripper) reconcile.Engine {
		return slowInventory{w.connect(pod, release, transport).(*connection)}
	}
}

type slowInventory struct{ *connection }

func (c slowInventory) Inventory(ctx context.Context) (*engine.Inventory, error) {
	if c.world.on[noInventory] {
		return nil, context.DeadlineExceeded
	}
	return c.connection.Inventory(ctx)
}

func (w *world) decision(set string) v1.AutoscalingStatus {
	if stored := w.stored(); stored != nil {
		for _, decision := range stored.Status.Autoscaling {
			if decision.Name == set && decision.ObservedGeneration == stored.Generation {
				return decision
			}
		}
	}
	return v1.AutoscalingStatus{}
}

// decidedBeforeEdit reports whether autoscaling chose this size for a spec whose edit the cache does not show yet.
func (w *world) decidedBeforeEdit(set *appsv1.StatefulSet) bool {
	for cached := range kube.Cached[*v1.SearchCluster](w.store) {
		chose := func(decision v1.AutoscalingStatus) bool {
			return names.StatefulSet(clusterName, decision.Name) == set.Name && decision.Count == *set.Spec.Replicas &&
				decision.ObservedGeneration == cached.Generation
		}
		return w.stored() != nil && cached.Generation < w.stored().Generation &&
			slices.ContainsFunc(cached.Status.Autoscaling, chose)
	}
	return false
}

func autoscales(spec *v1.SearchClusterSpec) bool {
	return slices.ContainsFunc(spec.NodeSets, func(set v1.NodeSet) bool { return set.Autoscaling != nil })
}

func (w *world) autoscales() bool { return autoscales(&w.manifest.Spec) }

// endAutoscaling writes the sizes that the node sets have come to into a spec, which is what a new cluster would need.
func (w *world) endAutoscaling(spec *v1.SearchClusterSpec) {
	for i := range spec.NodeSets {
		set := &spec.NodeSets[i]
		live := w.statefulSet(names.StatefulSet(clusterName, set.Name))
		if set.Autoscaling != nil && live != nil && len(live.Spec.VolumeClaimTemplates) > 0 {
			size := live.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage()
			if size.Cmp(set.Storage.ClaimSize()) > 0 {
				set.Storage.Size = size
			}
		}
		set.Autoscaling = nil
	}
}

// autoscaled counts every node of an autoscaled set as part of the spec, until the status says that it is
// being removed. The other checks then find any removal that the status did not announce.
func (w *world) autoscaled(spec *v1.SearchClusterSpec) *v1.SearchClusterSpec {
	if !autoscales(spec) {
		return spec
	}
	spec = spec.DeepCopy()
	for i := range spec.NodeSets {
		set := &spec.NodeSets[i]
		decision := w.decision(set.Name)
		live := w.statefulSet(names.StatefulSet(clusterName, set.Name))
		if live != nil && decision.State != v1.AutoscalingRemoving {
			decision.Count = max(decision.Count, *live.Spec.Replicas)
		}
		set.Count = set.BoundCount(decision.Count)
	}
	return spec
}
