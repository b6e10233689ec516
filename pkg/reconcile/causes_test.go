package reconcile

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// events takes what has been recorded so far.
func (r *reporter) events() (said []string) {
	for len(r.recorder.Events) > 0 {
		said = append(said, <-r.recorder.Events)
	}
	return said
}

func TestAPassThatCannotObserveRepeatsNoOldHealth(t *testing.T) {
	r := newReporter(t)
	r.cluster.Status = v1.SearchClusterStatus{
		Phase: v1.PhaseRunning, Health: v1.HealthGreen, AvailableNodes: "3/3", Facts: &v1.Facts{MostCopies: 2},
		ClusterUUID: "uuid", Version: "2.19.1",
	}
	require.NoError(t, r.Client.Status().Update(t.Context(), r.cluster))
	r.Client = interceptor.NewClient(r.Client.(client.WithWatch), interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			return errors.New("no list")
		},
	})

	_, err := r.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(r.cluster)})
	require.NoError(t, err)

	r.read()
	status := r.cluster.Status
	assert.Contains(t, status.WaitingFor, "no list")
	assert.Equal(t, v1.HealthUnknown, status.Health)
	assert.Equal(t, v1.PhaseRecovering, status.Phase)
	assert.Nil(t, status.Facts)
	assert.Empty(t, status.AvailableNodes)
	assert.Equal(t, []string{"uuid", "2.19.1"}, []string{status.ClusterUUID, status.Version})
}

func TestPauseAndResumeAreEvents(t *testing.T) {
	r := newReporter(t)
	observed := &input.Observation{Record: record.Record{LastGoodSpec: &v1.SearchClusterSpec{}}}
	pass := func(paused bool) []string {
		r.cluster.Spec.Paused = paused
		r.announceChanges(observed)
		observed.Record.LastGoodSpec.Paused = paused
		return r.events()
	}

	assert.Empty(t, pass(false))
	assert.Equal(t, []string{"Normal Paused spec.paused is true, so no node is restarted or removed"}, pass(true))
	assert.Empty(t, pass(true))
	r.memory = &memory{}
	assert.Empty(t, pass(true), "a restart of the controller is no news")
	r.memory = &memory{}
	assert.Equal(t, []string{"Normal Resumed spec.paused is false again, so pending work goes on"}, pass(false))
}

func TestAReplacedPVCIsAnEvent(t *testing.T) {
	used := record.PVC{ClusterUUID: "uuid"}
	for name, test := range map[string]struct {
		before record.PVC
		events int
	}{
		"one with data":           {used, 1},
		"one that was not used":   {record.PVC{}, 0},
		"one of a node that left": {record.PVC{ClusterUUID: "uuid", Removed: true}, 0},
	} {
		r := newReporter(t)
		see := func(uid types.UID, volume record.PVC) {
			pvc := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-logs-a-0", UID: uid}}
			volume.WriteTo(&pvc)
			r.announceChanges(&input.Observation{Objects: input.Objects{Claims: []corev1.PersistentVolumeClaim{pvc}}})
		}
		see("old", test.before)
		r.announceChanges(&input.Observation{})
		see("new", record.PVC{})
		see("new", used)

		said := r.events()
		require.Len(t, said, test.events, name)
		for _, event := range said {
			assert.Contains(t, event, "Warning VolumeReplaced PVC data-logs-a-0")
		}
	}
}

func TestTheLogOfACrashIsReadOnce(t *testing.T) {
	r, reads := newReporter(t), 0
	r.Logs = func(context.Context, *corev1.Pod, string) (string, error) {
		reads++
		return "java.lang.OutOfMemoryError: Java heap space\nDumping heap to data/java_pid7.hprof ...\n", nil
	}
	observed := &input.Observation{Objects: input.Objects{Pods: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a"}}}}}
	const dump = "it ran out of heap, and the heap dump data/java_pid7.hprof takes space on its volume until you delete it"

	for range 3 {
		observed.Now = observed.Now.Add(time.Minute)
		cause := r.causeOf(t.Context(), observed, input.Crash{Pod: "a", Container: "engine"})
		assert.Equal(t, "OutOfMemoryError: Java heap space; "+dump, cause)
	}
	assert.Equal(t, 1, reads)
	assert.Equal(t, dump, r.causeOf(t.Context(), observed, input.Crash{Pod: "a", Container: "engine", HeapDumpOnly: true}))
}

func TestWhatAPingSaysOfANode(t *testing.T) {
	release, err := engine.Lookup(v1.OpenSearch, "2.19.1")
	require.NoError(t, err)
	ping := func(ctx context.Context, url string) podstate.Symptom {
		return symptomOf(searchapi.New(&http.Transport{DisableKeepAlives: true}, url, release).Ping(ctx))
	}
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	frozen := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer frozen.Close()

	assert.Equal(t, podstate.Answers, ping(t.Context(), refusing.URL))
	refusing.Close()
	assert.Zero(t, ping(t.Context(), refusing.URL))
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	assert.Equal(t, podstate.Frozen, ping(brief, frozen.URL))
	assert.Equal(t, podstate.Unreachable, symptomOf(&net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}))
}

func TestANodeOutsideTheClusterIsExaminedByItsCurrentLog(t *testing.T) {
	for text, expected := range map[string]podstate.Symptom{
		"failed to resolve host [logs-discovery]": podstate.LookupFails,
		"Caused by: join validation on cluster state with a different cluster uuid a than local cluster uuid " +
			"b": podstate.OtherCluster,
		"started": 0,
	} {
		r := newReporter(t)
		r.Logs = func(_ context.Context, pod *corev1.Pod, _ string) (string, error) {
			assert.Zero(t, pod.Status, "or the log of an earlier run is read")
			return text, nil
		}
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
		observed := &input.Observation{Cluster: r.cluster, Objects: input.Objects{Pods: []corev1.Pod{pod}}}

		assert.Equal(t, expected, r.examine(t.Context(), observed, "a"), text)
	}
}
