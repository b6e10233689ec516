package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

type notedQueue struct {
	passQueue
	delays map[string]time.Duration
}

func (q notedQueue) Add(request reconcile.Request) { q.AddAfter(request, 0) }
func (q notedQueue) AddAfter(request reconcile.Request, delay time.Duration) {
	q.delays[request.Name] = delay
}

func TestOnlyMinorChangesAreGathered(t *testing.T) {
	pod := func(phase corev1.PodPhase) client.Object { return &corev1.Pod{Status: corev1.PodStatus{Phase: phase}} }
	pvc := func(phase corev1.PersistentVolumeClaimPhase) client.Object {
		return &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: phase}}
	}
	set := func(generation int64) client.Object {
		return &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Generation: generation}}
	}
	leaving := pod(corev1.PodPending)
	leaving.SetDeletionTimestamp(new(metav1.Now()))
	for name, change := range map[string]struct {
		before, now client.Object
		delay       time.Duration
	}{
		"a pod is scheduled":           {pod(corev1.PodPending), pod(corev1.PodPending), gathering},
		"a pod starts":                 {pod(corev1.PodPending), pod(corev1.PodRunning), 0},
		"a pending pod is deleted":     {pod(corev1.PodPending), leaving, 0},
		"a PVC is bound":               {pvc(corev1.ClaimPending), pvc(corev1.ClaimBound), gathering},
		"a PVC has grown":              {pvc(corev1.ClaimBound), pvc(corev1.ClaimBound), 0},
		"a StatefulSet counts its pod": {set(1), set(1), gathering},
		"a StatefulSet is edited":      {set(1), set(2), 0},
		"a Secret is edited":           {&corev1.Secret{}, &corev1.Secret{}, 0},
	} {
		change.before.SetLabels(map[string]string{v1.ClusterLabel: "former"})
		change.now.SetLabels(map[string]string{v1.ClusterLabel: "present"})
		queue := notedQueue{delays: map[string]time.Duration{}}
		onOwnedChange.Update(t.Context(), event.UpdateEvent{ObjectOld: change.before, ObjectNew: change.now}, queue)
		assert.Equal(t, map[string]time.Duration{"former": change.delay, "present": change.delay}, queue.delays, name)
	}
}
