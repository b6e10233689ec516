package reconcile

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// gathering lets one pass, and one write of the status, answer a burst of minor changes.
const gathering = time.Second

type passQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

var onOwnedChange = handler.Funcs{
	CreateFunc: func(_ context.Context, e event.CreateEvent, queue passQueue) {
		enqueue(queue, e.Object, isMinor(nil, e.Object))
	},
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue passQueue) {
		minor := isMinor(e.ObjectOld, e.ObjectNew)
		// The label may have changed.
		enqueue(queue, e.ObjectOld, minor)
		enqueue(queue, e.ObjectNew, minor)
	},
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue passQueue) { enqueue(queue, e.Object, false) },
}

// isMinor holds for the dozen steps by which Kubernetes gets a new pod onto a host. before is nil for a new object.
func isMinor(before, now client.Object) bool {
	if now.GetDeletionTimestamp() != nil {
		return false
	}
	switch now := now.(type) {
	case *corev1.Pod:
		return now.Status.Phase == corev1.PodPending
	case *corev1.PersistentVolumeClaim:
		return before == nil || before.(*corev1.PersistentVolumeClaim).Status.Phase == corev1.ClaimPending
	case *appsv1.StatefulSet, *policyv1.PodDisruptionBudget:
		return before != nil && before.GetGeneration() == now.GetGeneration()
	}
	return false
}

// enqueue goes by the label, since pods and PVCs have no owner reference to the cluster.
func enqueue(queue passQueue, object client.Object, minor bool) {
	request := reconcile.Request{
		NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[v1.ClusterLabel]},
	}
	if minor {
		queue.AddAfter(request, gathering)
	} else {
		queue.Add(request)
	}
}
