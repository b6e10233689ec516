package hosts

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	testclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const podName = "logs-data-0"

// scene is a pod that cannot be scheduled, with a volume that was made for the host worker-1.
type scene struct {
	tracker  Tracker
	api      client.WithWatch
	clock    *testclock.FakeClock
	reader   Reader
	observed input.Observation
}

func volumeOn(key, value string) *corev1.PersistentVolume {
	rule := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "volume"},
		Spec: corev1.PersistentVolumeSpec{NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{rule}}},
		}}},
	}
}

func host(name, hostname string, ready corev1.ConditionStatus, taints ...corev1.Taint) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: hostname}},
		Spec:       corev1.NodeSpec{Taints: taints},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}},
	}
}

func newScene(objects ...client.Object) *scene {
	s := &scene{api: fake.NewClientBuilder().WithObjects(objects...).Build(), clock: testclock.NewFakeClock(time.Now())}
	s.reader = Reader{API: s.api, Cache: cache.NewExpiringWithClock(s.clock)}
	s.observed.Pods = []corev1.Pod{{
		ObjectMeta: metav1.ObjectMeta{Name: podName, Labels: map[string]string{names.NodeSetLabel: "data"}},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse},
		}},
	}}
	s.observed.Claims = []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{Name: "data-" + podName, UID: "pvc",
			Annotations: map[string]string{"volume.kubernetes.io/selected-node": "worker-1"}},
		Spec: corev1.PersistentVolumeClaimSpec{VolumeName: "volume"},
	}}
	s.observed.Cluster = &v1.SearchCluster{}
	return s
}

func (s *scene) siteAfter(t *testing.T, elapsed time.Duration) input.Site {
	t.Helper()
	s.clock.Step(elapsed)
	s.observed.Now = s.clock.Now()
	return s.tracker.Observe(t.Context(), s.reader, &s.observed)[podName]
}

func TestAHostIsGoneOnlyOnceSomebodyHasSaidSo(t *testing.T) {
	local := volumeOn(corev1.LabelHostname, "worker-1")
	outOfService := corev1.Taint{Key: corev1.TaintNodeOutOfService, Effect: corev1.TaintEffectNoExecute}
	on := func(name string, state input.HostState) input.Site {
		return input.Site{Host: name, State: state, Local: true}
	}
	for name, test := range map[string]struct {
		objects []client.Object
		want    input.Site
	}{
		"deleted": {[]client.Object{local}, on("worker-1", input.HostGone)},
		"not ready": {
			[]client.Object{local, host("worker-1", "worker-1", corev1.ConditionUnknown)}, on("worker-1", input.HostNotReady),
		},
		"out of service": {
			[]client.Object{local, host("worker-1", "worker-1", corev1.ConditionUnknown, outOfService)},
			on("worker-1", input.HostGone),
		},
		"out of service, but running": {
			[]client.Object{local, host("worker-1", "worker-1", corev1.ConditionTrue, outOfService)},
			on("worker-1", input.HostReady),
		},
		"named otherwise than its hostname label": {
			[]client.Object{local, host("worker-1.internal", "worker-1", corev1.ConditionTrue)},
			on("worker-1.internal", input.HostReady),
		},
		"deleted, under a driver's own label": {
			[]client.Object{volumeOn("topology.topolvm.io/node", "worker-1")}, on("worker-1", input.HostGone),
		},
		"back, before the driver has labelled it": {
			[]client.Object{volumeOn("topology.topolvm.io/node", "worker-1"), host("worker-1", "", corev1.ConditionTrue)},
			on("worker-1", input.HostReady),
		},
		"a zone without hosts": {[]client.Object{volumeOn(corev1.LabelTopologyZone, "eu-west-1a")}, input.Site{}},
	} {
		t.Run(name, func(t *testing.T) {
			site := newScene(test.objects...).siteAfter(t, 0)
			assert.Equal(t, test.want, input.Site{Host: site.Host, State: site.State, Local: site.Local})
		})
	}
}

func TestACordonedHostTakesNoPods(t *testing.T) {
	worker := host("worker-1", "worker-1", corev1.ConditionTrue)
	s := newScene(volumeOn(corev1.LabelHostname, "worker-1"), worker)
	assert.True(t, s.siteAfter(t, 0).TakesPods)

	worker.Spec.Unschedulable = true
	require.NoError(t, s.api.Update(t.Context(), worker))
	assert.False(t, s.siteAfter(t, time.Minute).TakesPods)
}

func TestTheCountStartsAgainIfTheHostWasBack(t *testing.T) {
	s, worker := newScene(volumeOn(corev1.LabelHostname, "worker-1")), host("worker-1", "worker-1", corev1.ConditionTrue)
	s.siteAfter(t, 0)
	assert.Equal(t, time.Minute, s.siteAfter(t, time.Minute).GoneFor)

	require.NoError(t, s.api.Create(t.Context(), worker))
	assert.Zero(t, s.siteAfter(t, time.Minute).GoneFor)

	require.NoError(t, s.api.Delete(t.Context(), worker))
	assert.Zero(t, s.siteAfter(t, time.Minute).GoneFor)
	assert.Equal(t, time.Minute, s.siteAfter(t, time.Minute).GoneFor)
}

func TestAHostThatMayNotBeReadIsNotGone(t *testing.T) {
	s, refused := newScene(volumeOn(corev1.LabelHostname, "worker-1")), 0
	s.reader.API = interceptor.NewClient(s.api, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			refused++
			return apierrors.NewForbidden(corev1.Resource("nodes"), "", errors.New("no role allows it"))
		},
	})

	assert.Equal(t, input.Site{Host: "worker-1", Local: true}, s.siteAfter(t, 0))
	assert.Equal(t, input.Site{Host: "worker-1", Local: true}, s.siteAfter(t, time.Second))
	assert.Equal(t, 1, refused)
}
