package reconcile

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// pagedEvents has two pages, with the later event on the first.
type pagedEvents struct {
	client.Reader
	requests int
}

func (r *pagedEvents) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	r.requests++
	events, event := list.(*corev1.EventList), corev1.Event{InvolvedObject: corev1.ObjectReference{UID: "pvc"}}
	if new(client.ListOptions).ApplyOptions(options).Continue == "" {
		event.Message, event.LastTimestamp, events.Continue = "later", metav1.Unix(2, 0), "more"
	} else {
		event.Message, event.LastTimestamp = "earlier", metav1.Unix(1, 0)
	}
	events.Items = []corev1.Event{event}
	return nil
}

func TestTheClustersOfANamespaceShareOneReadingOfItsEvents(t *testing.T) {
	events, clock := &pagedEvents{}, clocktesting.NewFakeClock(time.Now())
	controller := &Controller{Live: events, Clock: clock}
	ask := func(namespace string) string {
		p := &pass{Controller: controller, cluster: &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}}
		return p.latestWarnings(t.Context())["pvc"].message
	}
	for range 100 {
		assert.Equal(t, "later", ask("a"))
	}
	assert.Equal(t, 2, events.requests)
	ask("b")
	clock.Step(atRest)
	ask("a")
	assert.Equal(t, 6, events.requests)
}
