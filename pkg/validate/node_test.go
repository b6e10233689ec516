package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

func TestAClusterThatRunsWithAFaultStaysMaintainedAndEditable(t *testing.T) {
	for rule, fields := range map[string]string{
		"blocking-settings": "config: {cluster.routing.allocation.enable: primaries}",
		"assigned-user":     "podTemplate: {spec: {securityContext: {runAsUser: null}}}",
		"recovery-counts":   "config: {gateway.recover_after_data_nodes: 9}",
		"setting-variables": `config: {node.attr.rack: "${FROM_THE_IMAGE}"}`,
		"grace-period":      "podTemplate: {spec: {terminationGracePeriodSeconds: 0}}",
		"pod-user": "podTemplate: {spec: {initContainers: [{name: a, image: busybox, command: [sh, -c, " +
			"'sysctl -w vm.a=1']}]}}",
	} {
		t.Run(rule, func(t *testing.T) {
			stored := clusterOf(t, "2.19.1", dataSet("a", fields))
			edited := clusterOf(t, "2.19.2", dataSet("b", "")+","+dataSet("a", "heap: 768Mi, "+fields))
			require.Equal(t, []string{rule}, rulesOf(Check(nil, stored, Facts{}).Errors), "as a new cluster")

			var recordLost Facts
			recordLost.Objects.Pods = []corev1.Pod{{Status: corev1.PodStatus{Phase: corev1.PodRunning}}}
			for name, verdict := range map[string]Verdict{
				"at admission":      Check(stored, edited, Facts{}),
				"in the controller": Check(nil, edited, Facts{LastGoodSpec: &stored.Spec}),
				"without a record":  Check(nil, stored, recordLost),
			} {
				assert.Empty(t, verdict.Errors, name)
				assert.Contains(t, rulesOf(verdict.Warnings), rule, name)
			}
		})
	}
}

func TestASharedSettingIsReportedOnceAndBlocksNoNewNodeSet(t *testing.T) {
	with := func(sets string) *v1.SearchCluster {
		cluster := clusterOf(t, "2.19.1", sets)
		cluster.Spec.Config = &runtime.RawExtension{Raw: []byte(`{"cluster.routing.allocation.enable": "primaries"}`)}
		return cluster
	}
	verdict := Check(with(dataSet("a", "")), with(dataSet("b", "")+","+dataSet("a", "")), Facts{})
	assert.Empty(t, verdict.Errors)
	assert.Equal(t, []string{"blocking-settings"}, rulesOf(verdict.Warnings))
}

func TestWhatAWebhookInjectsCounts(t *testing.T) {
	cluster := clusterOf(t, "2.19.1", dataSet("a", `config: {node.attr.region: "${REGION}"}, `+
		"podTemplate: {spec: {containers: [{name: engine, volumeMounts: [{name: token, mountPath: /token}]}]}}"))
	assert.Equal(t, []string{"mounted-volumes", "setting-variables"}, rulesOf(Check(nil, cluster, Facts{}).Errors))

	injected := &corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "prepare"}},
		Containers:     []corev1.Container{{Name: "engine", Env: []corev1.EnvVar{{Name: "REGION", Value: "north"}}}},
	}}
	cluster.Annotations = map[string]string{v1.AllowAnnotation: "mounted-volumes"}
	assert.Empty(t,
		Check(nil, cluster, Facts{Found: Found{Admissions: map[string]podtemplate.Admission{"a": {Pod: injected}}}}).Errors)
}

func TestTheDryRunShowsWhetherAnInjectorBringsAFile(t *testing.T) {
	cluster := clusterOf(t, "2.19.1", dataSet("a", `podTemplate: {metadata: {annotations: {example.com/inject: "true"}}, `+
		"spec: {containers: [{name: engine, env: [{name: OPENSEARCH_JAVA_OPTS, value: '-javaagent:/agent/a.jar'}]}]}}"))
	given := func(mounts ...corev1.VolumeMount) Verdict {
		injected := &corev1.Pod{Spec: corev1.PodSpec{
			InitContainers: []corev1.Container{{Name: "prepare"}},
			Containers:     []corev1.Container{{Name: "engine", VolumeMounts: mounts}},
		}}
		return Check(nil, cluster, Facts{Found: Found{Admissions: map[string]podtemplate.Admission{"a": {Pod: injected}}}})
	}

	assert.Equal(t, Verdict{}, given(corev1.VolumeMount{Name: "agent", MountPath: "/agent"}))
	assert.Equal(t, []string{"mounted-files"}, rulesOf(given().Errors))
}

func TestAZoneNeedsVolumesThatFollowIt(t *testing.T) {
	in := func(zones ...string) []corev1.TopologySelectorTerm {
		return []corev1.TopologySelectorTerm{
			{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}}},
		}
	}
	found := []string{"pod-placement"}
	immediate := storagev1.VolumeBindingImmediate
	waits := storagev1.VolumeBindingWaitForFirstConsumer
	for name, test := range map[string]struct {
		mode             storagev1.VolumeBindingMode
		topologies       []corev1.TopologySelectorTerm
		errors, warnings []string
	}{
		"binds at once":             {mode: immediate, warnings: found},
		"binds at once, in several": {mode: immediate, topologies: in("north", "south"), warnings: found},
		"binds at once, only there": {mode: immediate, topologies: in("north")},
		"waits for the pod":         {mode: waits},
		"only elsewhere":            {mode: waits, topologies: in("south"), errors: found},
	} {
		t.Run(name, func(t *testing.T) {
			classes := []storagev1.StorageClass{{
				ObjectMeta: metav1.ObjectMeta{Name: "disks",
					Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
				VolumeBindingMode: &test.mode, AllowedTopologies: test.topologies,
			}}
			verdict := Check(nil, clusterOf(t, "2.19.1", dataSet("a", "zone: north")),
				Facts{Found: Found{StorageClasses: classes}})
			assert.Equal(t, test.errors, rulesOf(verdict.Errors))
			assert.Equal(t, test.warnings, rulesOf(verdict.Warnings))
		})
	}
}
