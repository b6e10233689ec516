package reconcile

import (
	"cmp"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/reason"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/repo"
)

// reported is the status that the controller writes for a generation.
func reported(generation int64, wait *step.Wait) v1.SearchClusterStatus {
	status := v1.SearchClusterStatus{ObservedGeneration: generation}
	(&pass{Controller: &Controller{Clock: clock.RealClock{}}}).setConditions(&status, wait)
	return status
}

func TestGitOpsToolsReadTheStatusAsItIsMeant(t *testing.T) {
	const cause = "what it waits for"
	stalled := &step.Wait{Reason: reason.InvalidSpec, Message: cause, Stalled: true}
	for name, test := range map[string]struct {
		status  v1.SearchClusterStatus
		kstatus kstatus.Status
		argo    string
		// quoted means that both tools show the cause.
		quoted bool
	}{
		"new, with the schema's default": {
			v1.SearchClusterStatus{ObservedGeneration: -1}, kstatus.InProgressStatus, "Progressing", false,
		},
		"ready":                   {reported(2, nil), kstatus.CurrentStatus, "Healthy", false},
		"ready before the edit":   {reported(1, nil), kstatus.InProgressStatus, "Progressing", false},
		"stalled before the edit": {reported(1, stalled), kstatus.InProgressStatus, "Progressing", false},
		"stalled":                 {reported(2, stalled), kstatus.FailedStatus, "Degraded", true},
		"at a gate": {
			reported(2, &step.Wait{Reason: "ShardsRecovered", Message: cause}), kstatus.InProgressStatus, "Progressing", true,
		},
		"paused with work left": {
			reported(2, &step.Wait{Reason: reason.Paused, Message: cause}), kstatus.InProgressStatus, "Suspended", true,
		},
		"at a canary": {
			reported(2, &step.Wait{Reason: reason.PauseAfter, Message: cause}), kstatus.InProgressStatus, "Suspended", true,
		},
		"outside the maintenance window": {
			reported(2, &step.Wait{Reason: reason.MaintenanceWindow, Message: cause}), kstatus.InProgressStatus,
			"Suspended", true,
		},
		"red": {
			reported(2, &step.Wait{Reason: "ClusterRed", Message: cause}), kstatus.InProgressStatus, "Degraded", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v1.SearchCluster{
				TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.Kind},
				ObjectMeta: metav1.ObjectMeta{Name: "logs", Generation: 2}, Status: test.status,
			})
			require.NoError(t, err)

			result, err := kstatus.Compute(&unstructured.Unstructured{Object: object})
			require.NoError(t, err)
			health, message := argoHealth(t, object)

			assert.Equal(t, test.kstatus, result.Status)
			assert.Equal(t, test.argo, health)
			assert.Equal(t, []bool{test.quoted, test.quoted}, []bool{result.Message == cause, message == cause})
		})
	}
}

func TestArgoCDCopesWithNoStatusAtAll(t *testing.T) {
	health, message := argoHealth(t, map[string]any{"metadata": map[string]any{"generation": int64(1)}})
	assert.Equal(t, "Progressing", health)
	assert.Contains(t, message, "see the cluster's events", "which name a broken install")
}

func TestArgoCDKnowsTheHealthOfASearchConfig(t *testing.T) {
	for condition, expected := range map[string]string{
		v1.ConditionReady: "Healthy", v1.ConditionReconciling: "Progressing", v1.ConditionStalled: "Degraded",
	} {
		metadata := map[string]any{"generation": int64(1)}
		config := map[string]any{"kind": v1.ConfigKind, "metadata": metadata, "status": map[string]any{
			"observedGeneration": int64(1),
			"conditions":         []any{map[string]any{"type": condition, "status": "True", "message": "why"}},
		}}
		health, message := argoHealth(t, config)
		assert.Equal(t, expected+" why", health+" "+message)

		metadata["generation"] = int64(2)
		health, _ = argoHealth(t, config)
		assert.Equal(t, "Progressing", health)
	}
}

// argoHealth runs the shipped check as Argo CD does: in this interpreter, without the standard libraries.
func argoHealth(t *testing.T, object map[string]any) (status, message string) {
	t.Helper()
	text, err := os.ReadFile(repo.Path("config/argocd/argocd-cm.yaml"))
	require.NoError(t, err)
	var patch corev1.ConfigMap
	require.NoError(t, yaml.UnmarshalStrict(text, &patch))

	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object))
	kind := cmp.Or(object["kind"], any(v1.Kind)).(string)
	require.NoError(t, state.DoString(patch.Data["resource.customizations.health."+v1.GroupVersion.Group+"_"+kind]))
	result := state.Get(-1)
	return state.GetField(result, "status").String(), state.GetField(result, "message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
	default:
		return lua.LNil
	}
	return table
}
