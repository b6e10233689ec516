//go:build e2e && long

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/model"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/test/figure"
)

// fleetMember is a secured cluster whose three pods stay Pending.
const fleetMember = `---
apiVersion: shardwarden.dev/v1
kind: SearchCluster
metadata: {name: fleet-%d}
spec:
  engine: OpenSearch
  version: 2.19.1
  nodeSets:
    - {name: nodes, count: 3, podTemplate: {spec: {nodeSelector: {shardwarden.test/host: none}}}}
`

// fleetFigures has seconds and MiB, and for the webhooks milliseconds.
type fleetFigures struct {
	idleMemory, peakMemory, controllerMemory, programs float64
	created, createCPU                                 float64
	quietCPU, quietWrites                              float64
	onCreate, onEdit, onPodEdit                        float64
}

func BenchmarkFleet(b *testing.B) {
	var alone, crowded fleetFigures
	if b.Run("100 clusters", func(b *testing.B) { alone = runFleet(b, 100, 0) }) &&
		b.Run("100 clusters among Secrets", func(b *testing.B) { crowded = runFleet(b, 100, 5000) }) && crowded.created > 0 {
		figure.AtMost(b, "Fleet: peak memory of a controller and a webhook", crowded.peakMemory, 100, "MiB")
		figure.Note(b, "Fleet: of that, the controller", crowded.controllerMemory, "MiB")
		figure.Note(b, "Fleet: of that, both before the first cluster", crowded.idleMemory, "MiB")
		figure.Note(b, "Fleet: of that, pages of the two program files", crowded.programs, "MiB")
		if alone.created > 0 {
			figure.AtMost(b, "Fleet: of that, what 5,000 unrelated Secrets add", crowded.peakMemory-alone.peakMemory, 5, "MiB")
		}
		figure.AtMost(b, "Fleet: from applying 100 secured clusters to all StatefulSets", crowded.created, 25, "s")
		figure.AtMost(b, "Fleet: writes in a quiet minute, leases aside", crowded.quietWrites, 0, "")
		figure.AtMost(b, "Fleet: CPU in a quiet minute", crowded.quietCPU, 0.5, "s")
		figure.AtMost(b, "Webhooks: mean time in both, for an edit", crowded.onEdit, 25, "ms")
		figure.AtMost(b, "Webhooks: the same with a pod dry run and a preview", crowded.onPodEdit, 25, "ms")
		figure.AtMost(b, "Webhooks: the same for a create, while the fleet is being made", crowded.onCreate, 25, "ms")
	}
	b.Run("1000 clusters", func(b *testing.B) { reportGrowth(b, alone, runFleet(b, 1000, 0)) })
}

func reportGrowth(b *testing.B, small, large fleetFigures) {
	figure.AtMost(b, "Growth, 1,000 clusters: mean time in the webhooks for an edit", large.onEdit, 25, "ms")
	figure.AtMost(b, "Growth, 1,000 clusters: writes in a quiet minute", large.quietWrites, 0, "")
	if small.created == 0 {
		return // that run was not selected
	}
	grown := func(what, unit string, limit float64, of func(fleetFigures) float64) {
		title := fmt.Sprintf("Growth, 100 to 1,000 clusters: %s (%.3g to %.3g %s)", what, of(small), of(large), unit)
		figure.AtMost(b, title, of(large)/of(small), limit, "times")
	}
	grown("time to all StatefulSets", "s", 10, func(f fleetFigures) float64 { return f.created })
	grown("CPU until all have settled", "s", 11, func(f fleetFigures) float64 { return f.createCPU })
	grown("memory above idle", "MiB", 10, func(f fleetFigures) float64 { return f.peakMemory - f.idleMemory })
	grown("CPU in a quiet minute", "s", 10, func(f fleetFigures) float64 { return f.quietCPU })
}

// runFleet keeps all in one namespace, where a lookup by label has the most to pass over.
func runFleet(b *testing.B, clusters, secrets int) (f fleetFigures) {
	namespace := crowdedNamespace(b, secrets)
	controller, webhook := freshOperator(b)
	cpu := func() float64 { return controller.cpuSeconds() + webhook.cpuSeconds() }
	meanAdmission := func(writes func()) float64 {
		secondsBefore, countBefore := webhook.admissionSeconds()
		writes()
		seconds, count := webhook.admissionSeconds()
		return 1000 * (seconds - secondsBefore) / (count - countBefore)
	}
	editSome := func(patch string, options ...client.PatchOption) {
		for i := range 100 {
			member := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("fleet-", i)}}
			require.NoError(b, api.Patch(b.Context(), member, client.RawPatch(types.MergePatchType, []byte(patch)), options...))
		}
	}

	f.idleMemory, f.createCPU = controller.peakMiB()+webhook.peakMiB(), -cpu()
	f.onCreate = meanAdmission(func() { f.created = applyFleet(b, namespace, fleetMember, clusters).Seconds() })
	awaitPending(b, namespace, clusters)
	f.createCPU += cpu()

	f.quietCPU, f.quietWrites = quietMinute(b, controller, webhook)

	f.onPodEdit = meanAdmission(func() { editSome(`{"spec": {"config": {"node.attr.rack": "a"}}}`, client.DryRunAll) })
	f.onEdit = meanAdmission(func() { editSome(`{"spec": {"changeBudget": {"maxSurge": 2}}}`) })
	f.controllerMemory = controller.peakMiB()
	f.peakMemory = f.controllerMemory + webhook.peakMiB()
	f.programs = controller.programMiB() + webhook.programMiB()
	b.Logf("%+v", f)
	return f
}

func quietMinute(b *testing.B, controller, webhook server) (cpuSeconds, writes float64) {
	began, before := time.Now(), controller.cpuSeconds()+webhook.cpuSeconds()
	time.Sleep(time.Minute)
	cpuSeconds = controller.cpuSeconds() + webhook.cpuSeconds() - before
	written := operatorWrites(b, began)
	assert.Empty(b, written[:min(len(written), 10)])
	return cpuSeconds, float64(len(written))
}

// crowdedNamespace holds Secrets of 10 KiB. Its clean-up waits until it has gone, which would slow the next run.
func crowdedNamespace(b *testing.B, secrets int) (namespace string) {
	ctx := context.WithoutCancel(b.Context())
	b.Cleanup(func() {
		eventually(b, "the namespace has gone", func(t *assert.CollectT) {
			assert.True(t, apierrors.IsNotFound(api.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{})))
		})
	})
	namespace = newNamespace(b)
	b.Cleanup(func() {
		// One request for each kind is far quicker than kubectl's one for each object, but may time out.
		for _, kind := range []client.Object{&v1.SearchCluster{}, &appsv1.StatefulSet{}, &corev1.Pod{}} {
			eventually(b, fmt.Sprintf("each %T has gone", kind), func(t *assert.CollectT) {
				assert.NoError(t, api.DeleteAllOf(ctx, kind, client.InNamespace(namespace)))
			})
		}
	})
	var creating errgroup.Group
	creating.SetLimit(8)
	for i := range secrets {
		creating.Go(func() error {
			data := make([]byte, 10<<10)
			_, _ = rand.Read(data) // it never fails
			return api.Create(ctx, &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("unrelated-", i)},
				Data:       map[string][]byte{"data": data},
			})
		})
	}
	require.NoError(b, creating.Wait())
	return namespace
}

// applyFleet returns the time from the start of one kubectl apply to the last StatefulSet.
func applyFleet(b *testing.B, namespace, member string, clusters int) time.Duration {
	var manifests strings.Builder
	for i := range clusters {
		fmt.Fprintf(&manifests, member, i)
	}
	options := metav1.ListOptions{ResourceVersion: "0", TimeoutSeconds: new(int64(2 * patience.Seconds()))}
	sets, err := clientset.AppsV1().StatefulSets(namespace).Watch(b.Context(), options)
	require.NoError(b, err)
	defer sets.Stop()
	began, ended := time.Now(), make(chan time.Time, 1)
	go func() {
		defer close(ended)
		created := 0
		for event := range sets.ResultChan() {
			if event.Type == watch.Added {
				if created++; created == clusters {
					ended <- time.Now()
					return
				}
			}
		}
	}()
	output, err := runKubectl(b.Context(), manifests.String(), "-n", namespace, "apply", "-f", "-")
	require.NoError(b, err, "%.2000s", output)
	last, complete := <-ended
	require.True(b, complete, "some StatefulSets were not made")
	return last.Sub(began)
}

// awaitPending waits until each status says what will stay true of its pods, and has stopped changing.
func awaitPending(b *testing.B, namespace string, clusters int) {
	var previous map[string]string
	require.EventuallyWithT(b, func(t *assert.CollectT) {
		var list v1.SearchClusterList
		require.NoError(t, api.List(b.Context(), &list, client.InNamespace(namespace)))
		versions, earlier := map[string]string{}, previous
		for _, member := range list.Items {
			versions[member.Name] = member.ResourceVersion
			require.Len(t, member.Status.PendingNodes, 3)
			for _, node := range member.Status.PendingNodes {
				require.Equal(t, podstate.Unschedulable, node.BlockedBy)
			}
			// Turning Stalled is a write that is due, so it has to come before the quiet minute or after it.
			staysYoung := time.Since(member.CreationTimestamp.Time)+2*time.Minute < model.StallGrace
			stalled := meta.IsStatusConditionTrue(member.Status.Conditions, v1.ConditionStalled)
			require.True(t, staysYoung || stalled, member.Name)
		}
		previous = versions
		require.Len(t, versions, clusters)
		require.Equal(t, earlier, versions)
	}, patience+model.StallGrace, 10*time.Second)
}
