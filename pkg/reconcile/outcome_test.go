package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/step"
)

func TestAFailureThatLooksLikeAnOutdatedViewIsNamedOnceItLasts(t *testing.T) {
	scheme := runtime.NewScheme()
	require.NoError(t, v1.AddToScheme(scheme))
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "search", Name: "logs"}}
	api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster).WithStatusSubresource(cluster).Build()
	clock := clocktesting.NewFakeClock(time.Now())
	p := &pass{Controller: &Controller{Client: api, Clock: clock}, cluster: cluster, memory: &memory{}}
	report := func() time.Duration {
		require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		result, err := p.report(t.Context(), planner.Plan{}, apierrors.NewNotFound(corev1.Resource("things"), "a"))
		require.NoError(t, err)
		require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
		return result.RequeueAfter
	}

	assert.Equal(t, afterStaleRead, report())
	assert.Empty(t, cluster.Status.WaitingFor)

	clock.Step(time.Minute)
	assert.Equal(t, time.Second, report())
	assert.Equal(t, `things "a" not found`, cluster.Status.WaitingFor)
}

func TestAClusterWithoutAnEngineIsLookedAtLessOftenAsItsWaitLasts(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Now())
	p := &pass{Controller: &Controller{Clock: clock}, memory: &memory{}}

	var delays []time.Duration
	for _, reason := range []string{"Unschedulable", "Unschedulable", "Unschedulable", "Unschedulable", "PodRefused"} {
		delay := p.nextPass(step.Waiting(reason, "a wait"))
		clock.Step(delay)
		delays = append(delays, delay/time.Second)
	}

	assert.Equal(t, []time.Duration{20, 40, 60, 60, 20}, delays)
}
