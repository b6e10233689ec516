package secretwatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// pollAfter is how long a Secret without a watch is taken to be unchanged.
	pollAfter = time.Minute
	// maxRereads bounds the requests of one call, once each Secret has been read.
	maxRereads = 50
)

type polledSecret struct {
	// secret is nil if there is none.
	secret *corev1.Secret
	readAt time.Time
}

// poll keeps a spec running that was stored before there was a limit. What it has read survives a failure.
func (w *Watcher) poll(
	ctx context.Context, cluster types.NamespacedName, names []string, now time.Time,
) (map[string]*corev1.Secret, error) {
	known := w.prunePolled(cluster, names)
	oldestFirst := slices.SortedStableFunc(slices.Values(names), func(a, b string) int {
		return known[a].readAt.Compare(known[b].readAt)
	})
	found, rereads := map[string]*corev1.Secret{}, 0
	for _, name := range oldestFirst {
		last, wasRead := known[name]
		if due := now.Sub(last.readAt) > pollAfter && rereads < maxRereads; due || !wasRead {
			secret, err := w.read(ctx, cluster.Namespace, name)
			if err != nil {
				return nil, fmt.Errorf("cannot read the Secret %s: %w", name, err)
			}
			known[name] = polledSecret{secret: secret, readAt: now}
			rereads++
		}
		if secret := known[name].secret; secret != nil {
			found[name] = secret
		}
	}
	return found, nil
}

// prunePolled forgets all of a cluster's polled Secrets but the named ones.
func (w *Watcher) prunePolled(cluster types.NamespacedName, names []string) map[string]polledSecret {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	kept := make(map[string]polledSecret, len(names))
	for _, name := range names {
		if last, wasRead := w.polled[cluster][name]; wasRead {
			kept[name] = last
		}
	}
	delete(w.polled, cluster)
	if len(names) > 0 {
		w.polled[cluster] = kept
	}
	return kept
}

func (w *Watcher) read(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	err := w.api.Get().Namespace(namespace).Resource("secrets").Name(name).Do(ctx).Into(secret)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return secret, err
}
