package hosts

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/hoststate"
)

const (
	// stateKnownFor is short, since a host can come back at any time.
	stateKnownFor = 8 * time.Second
	// factsKnownFor is for what does not change: a host's zone, and the host that a volume is bound to.
	factsKnownFor = time.Hour
)

// Reader reads Nodes and PersistentVolumes from the API server, and remembers only what it has made of them.
type Reader struct {
	API   client.Reader
	Cache *cache.Expiring
}

// The keys of Reader.Cache.
type (
	zoneOf    string
	stateOf   string
	bindingOf types.UID
)

// remember returns the zero value for a read that fails. A refusal is kept as long as an answer.
func remember[V any](ctx context.Context, r Reader, key any, span time.Duration, find func() (V, error)) V {
	if known, found := r.Cache.Get(key); found {
		return known.(V)
	}
	value, err := find()
	if err != nil {
		log.FromContext(ctx).V(1).Info("Nothing is known of a host or a volume", "error", err.Error())
		if value = *new(V); !apierrors.IsForbidden(err) {
			span = stateKnownFor
		}
	}
	r.Cache.Set(key, value, span)
	return value
}

func (r Reader) zone(ctx context.Context, host string) string {
	return remember(ctx, r, zoneOf(host), factsKnownFor, func() (string, error) {
		var node corev1.Node
		err := r.API.Get(ctx, client.ObjectKey{Name: host}, &node)
		return node.Labels[corev1.LabelTopologyZone], err
	})
}

// examine completes the site of a pod that is in trouble. pvc may be nil.
func (r Reader) examine(ctx context.Context, site input.Site, pvc *corev1.PersistentVolumeClaim) input.Site {
	if site.Host != "" {
		if site.State = r.state(ctx, site.Host); site.State == input.HostReady {
			return site
		}
	}
	if pvc == nil || pvc.Spec.VolumeName == "" {
		return site
	}
	bound := remember(ctx, r, bindingOf(pvc.UID), factsKnownFor, func() (hoststate.Binding, error) {
		var volume corev1.PersistentVolume
		err := r.API.Get(ctx, client.ObjectKey{Name: pvc.Spec.VolumeName}, &volume)
		return hoststate.BindingOf(&volume, pvc.Annotations["volume.kubernetes.io/selected-node"]), err
	})
	if site.Local = bound.Local(); site.Local && site.Host == "" {
		found := r.hostWith(ctx, bound)
		site.Host, site.State, site.TakesPods = cmp.Or(found.Host, bound.Value), found.State, found.TakesPods
	}
	return site
}

func (r Reader) state(ctx context.Context, host string) input.HostState {
	return remember(ctx, r, stateOf(host), stateKnownFor, func() (input.HostState, error) {
		var node corev1.Node
		err := r.API.Get(ctx, client.ObjectKey{Name: host}, &node)
		if apierrors.IsNotFound(err) {
			return input.HostGone, nil
		}
		return stateIn(&node), err
	})
}

// hostWith goes by the label as the scheduler does. A Node's name can differ from its hostname label.
func (r Reader) hostWith(ctx context.Context, bound hoststate.Binding) input.Site {
	return remember(ctx, r, bound, stateKnownFor, func() (input.Site, error) {
		var nodes corev1.NodeList
		if err := r.API.List(ctx, &nodes, client.MatchingLabels{bound.Key: bound.Value}); err != nil {
			return input.Site{}, err
		}
		best := input.Site{State: input.HostGone}
		for i := range nodes.Items {
			node := &nodes.Items[i]
			if state := stateIn(node); state <= best.State {
				best = input.Site{Host: node.Name, State: state, TakesPods: state == input.HostReady && !node.Spec.Unschedulable}
			}
		}
		if best.Host == "" {
			// A storage driver's own label is missing until that has started on the host.
			best.State = r.state(ctx, bound.Value)
		}
		return best, nil
	})
}

func stateIn(node *corev1.Node) input.HostState {
	switch {
	case hoststate.Ready(node):
		return input.HostReady
	case hoststate.OutOfService(node):
		return input.HostGone
	}
	return input.HostNotReady
}
