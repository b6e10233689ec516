package podstate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestWhatAStatusSays(t *testing.T) {
	engine := func(fields string) string {
		return "containerStatuses: [{name: proxy, ready: true, state: {running: {}}}, {name: engine, " + fields + "}]"
	}
	for _, test := range []struct {
		status  string
		hasRun  bool
		trouble string
	}{
		{"{}", false, ""},
		{"conditions: [{type: PodScheduled, status: 'False'}]", false, Unschedulable},
		{"initContainerStatuses: [{name: prepare, state: {waiting: {reason: ImagePullBackOff}}}]", false, ImagePull},
		{"initContainerStatuses: [{name: prepare, state: {terminated: {exitCode: 0}}}]", false, ""},
		{"initContainerStatuses: [{name: prepare, state: {terminated: {exitCode: 1}}}]", false, Crashing},
		{engine("state: {waiting: {reason: PodInitializing}}"), false, ""},
		{engine("state: {waiting: {reason: CreateContainerConfigError}}"), false, CannotStart},
		{engine("state: {terminated: {reason: StartError, exitCode: 128}}"), false, Crashing},
		{engine("state: {terminated: {reason: ContainerStatusUnknown, exitCode: 137}}"), false, Crashing},
		{engine("state: {running: {}}"), true, ""},
		{
			engine("state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 1}}"),
			true, Crashing,
		},
		{engine("ready: true, state: {running: {}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}"), true, ""},
	} {
		var pod corev1.Pod
		require.NoError(t, yaml.UnmarshalStrict([]byte(test.status), &pod.Status))
		reason := ""
		if trouble := TroubleOf(&pod); trouble != nil {
			reason = trouble.Reason
		}
		assert.Equal(t, test.hasRun, HasRun(&pod), test.status)
		assert.Equal(t, test.trouble, reason, test.status)
	}
}

func TestAPodThatItsHostTurnedAwayIsInTrouble(t *testing.T) {
	pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfmemory", Message: "no room"}}
	assert.Equal(t, &Trouble{Reason: CannotStart, Message: "has failed on its host (OutOfmemory): no room"},
		TroubleOf(pod))
}
