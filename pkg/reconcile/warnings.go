package reconcile

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/step"
)

const eventsPerPage = 500

type warning struct {
	message string
	at      time.Time
}

// latestWarnings has the latest warning about each object of the namespace. The API server reads all of a namespace's
// events to find any, so asking for each waiting pod or PVC would grow with the square of their number.
func (p *pass) latestWarnings(ctx context.Context) map[types.UID]warning {
	p.warningsLock.Lock()
	read := reuse(p.Controller, warningsIn(p.cluster.Namespace), func() func() map[types.UID]warning {
		return sync.OnceValue(func() map[types.UID]warning { return readWarnings(ctx, p.Live, p.cluster.Namespace) })
	})
	p.warningsLock.Unlock()
	return read()
}

func readWarnings(ctx context.Context, api client.Reader, namespace string) map[types.UID]warning {
	latest := map[types.UID]warning{}
	for next := ""; ; {
		var events corev1.EventList
		if err := api.List(ctx, &events, client.InNamespace(namespace),
			client.MatchingFields{"type": corev1.EventTypeWarning},
			client.Limit(eventsPerPage), client.Continue(next)); err != nil {
			log.FromContext(ctx).V(1).Info("No events", "error", err.Error())
		}
		for i := range events.Items {
			// ExternalExpanding is a warning, but only says that a driver has been asked.
			event := &events.Items[i]
			if event.Reason != "ExternalExpanding" && !event.LastTimestamp.Time.Before(latest[event.InvolvedObject.UID].at) {
				latest[event.InvolvedObject.UID] = warning{step.Clip(event.Message, maxCauseBytes), event.LastTimestamp.Time}
			}
		}
		if next = events.Continue; next == "" {
			return latest
		}
	}
}
