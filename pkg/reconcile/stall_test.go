package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
)

// reporter is a pass over a stored cluster, with a clock that the test moves.
type reporter struct {
	*pass
	t        *testing.T
	clock    *clocktesting.FakeClock
	recorder *events.FakeRecorder
}

func newReporter(t *testing.T) *reporter {
	scheme := runtime.NewScheme()
	require.NoError(t, v1.AddToScheme(scheme))
	cluster := &v1.SearchCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "search", Name: "logs", Generation: 1}}
	api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster).WithStatusSubresource(cluster).Build()
	clock, recorder := clocktesting.NewFakeClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), events.NewFakeRecorder(100)
	controller := &Controller{Client: api, Clock: clock, Events: recorder}
	r := &reporter{&pass{Controller: controller, cluster: cluster, memory: &memory{}}, t, clock, recorder}
	r.read()
	return r
}

func (r *reporter) read() {
	require.NoError(r.t, r.Client.Get(r.t.Context(), client.ObjectKeyFromObject(r.cluster), r.cluster))
}

// after reports a wait once some time has passed, and returns when the next pass is due.
func (r *reporter) after(passed time.Duration, wait *step.Wait) time.Duration {
	r.clock.Step(passed)
	result, err := r.report(r.t.Context(),
		planner.Plan{Status: v1.SearchClusterStatus{Phase: v1.PhaseRestarting}, Wait: wait}, nil)
	require.NoError(r.t, err)
	r.read()
	return result.RequeueAfter
}

func (r *reporter) stalled() bool {
	stalled := meta.IsStatusConditionTrue(r.cluster.Status.Conditions, v1.ConditionStalled)
	assert.Equal(r.t, stalled, r.cluster.Status.Phase == v1.PhaseStalled, "the phase agrees")
	return stalled
}

func needy(reason, message string) *step.Wait {
	return &step.Wait{Reason: reason, Message: message, Stalled: true}
}

func TestStalledIsOnlyForWhatHasLasted(t *testing.T) {
	type moment struct {
		after   time.Duration
		wait    *step.Wait
		stalled bool
	}
	pull, unplaced := needy("ImagePullFailed", "cannot pull"), needy("ShardsRecovered", "cannot be placed")
	recovering := &step.Wait{Reason: "ShardsRecovered", Message: "is recovering"}
	masterless := &step.Wait{Reason: "NoMaster", Message: "no master"}
	for name, moments := range map[string][]moment{
		"one failed pull": {{0, pull, false}, {20 * time.Second, pull, false}, {time.Second, nil, false}},
		"pulls that keep failing": {
			{0, pull, false}, {119 * time.Second, pull, false}, {time.Second, pull, true}, {time.Second, nil, false},
		},
		"moments of a long roll": {
			{0, unplaced, false}, {time.Second, recovering, false}, {time.Hour, recovering, false},
			{time.Second, unplaced, false}, {time.Second, unplaced, false},
		},
		"a message that changes": {
			{0, needy("ContainerCrashing", "a"), false}, {2 * time.Minute, needy("ContainerCrashing", "b"), true},
		},
		"a wait's own timer": {{0, masterless, false}, {5 * time.Minute, needy("NoMaster", "no master"), true}},
		"a quota catching up": {
			{0, needy("PodRefused", "quota"), false}, {30 * time.Second, needy("PodRefused", "quota"), true},
		},
		"an invalid spec": {{0, needy(reason.InvalidSpec, "bad"), true}},
		"a changed UUID":  {{0, needy("ClusterUUIDChanged", "other"), true}},
		"a cause that is briefly out of sight": {
			{0, pull, false}, {time.Hour, pull, true}, {time.Second, masterless, false}, {time.Second, pull, true},
		},
		"a cause that comes again much later": {
			{0, unplaced, false}, {time.Hour, unplaced, true}, {time.Second, recovering, false}, {time.Hour, unplaced, false},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReporter(t)
			for i, moment := range moments {
				r.after(moment.after, moment.wait)
				assert.Equal(t, moment.stalled, r.stalled(), "moment %d", i)
			}
		})
	}
}

func TestARestartOfTheControllerTakesNoStalledBack(t *testing.T) {
	for name, afterRestart := range map[string]*step.Wait{
		"the same wait":                needy("NoMaster", "no master"),
		"its own timer has been reset": {Reason: "NoMaster", Message: "no master"},
	} {
		r := newReporter(t)
		r.after(0, needy("NoMaster", "no master"))
		r.after(time.Hour, needy("NoMaster", "no master"))
		written := r.cluster.ResourceVersion

		r.memory = &memory{}
		r.after(time.Hour, afterRestart)
		r.after(2*time.Minute, afterRestart)

		assert.True(t, r.stalled(), name)
		assert.Equal(t, written, r.cluster.ResourceVersion, name)
	}
}

func TestAnEditGetsItsChanceBeforeItIsStalled(t *testing.T) {
	r, pull := newReporter(t), needy("ImagePullFailed", "cannot pull")
	r.after(0, pull)
	r.after(time.Hour, pull)
	r.cluster.Generation++
	require.NoError(t, r.Client.Update(t.Context(), r.cluster))

	r.after(time.Second, pull)
	assert.False(t, r.stalled())
	assert.Equal(t, 5*time.Second, r.after(115*time.Second, pull), "the next pass comes when it is due")
	r.after(5*time.Second, pull)
	assert.True(t, r.stalled())
}

func TestStalledStaysWhileANewControllerCannotTell(t *testing.T) {
	for _, test := range []struct{ stalled, meanwhile string }{
		{"RepositoryFailed", "RepositoryPending"},
		{"Drained", "AfterOutage"},
	} {
		r := newReporter(t)
		r.after(0, needy(test.stalled, "cause"))
		r.after(time.Hour, needy(test.stalled, "cause"))

		r.memory = &memory{}
		r.after(time.Minute, &step.Wait{Reason: test.meanwhile, Message: "too early to say"})
		assert.True(t, r.stalled(), test)
		assert.Equal(t, "cause", r.cluster.Status.WaitingFor)

		r.after(time.Minute, &step.Wait{Reason: test.stalled, Message: "it goes on"})
		assert.False(t, r.stalled(), test)
	}
}
