package podtemplate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const withOwnContainers = `podTemplate: {spec: {
	initContainers: [{name: z-first, image: busybox}, {name: a-second, image: busybox}],
	containers: [{name: shipper, image: busybox}]}}`

func TestPodsMeetTheRestrictedLevel(t *testing.T) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	require.NoError(t, err)
	level := podsecurity.LevelVersion{Level: podsecurity.LevelRestricted, Version: podsecurity.LatestVersion()}
	check := templateOf(t, "").ImageCheck(inputsOf(t, specOf(t, "")).release.Layout())
	for _, pod := range []corev1.PodTemplateSpec{
		podOf(t, ""), podOf(t, everyInput), podOf(t, withOwnContainers), {ObjectMeta: check.ObjectMeta, Spec: check.Spec},
		podOfSpec(t, securedSpec(t, v1.OpenSearch, "2.19.1", extended)),
		podOfSpec(t, securedSpec(t, v1.Elasticsearch, "8.19.4", extended)),
	} {
		result := policy.AggregateCheckResults(evaluator.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
		assert.True(t, result.Allowed, result.ForbiddenDetail())
	}
}

func TestOurContainersAllHaveResources(t *testing.T) {
	pod := podOfSpec(t, securedSpec(t, v1.OpenSearch, "2.19.1", extended+", resources: {limits: {cpu: 2, memory: 4Gi}}"))
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		assert.Equal(t, "4Gi", container.Resources.Requests.Memory().String(), container.Name)
		assert.Equal(t, "2", container.Resources.Limits.Cpu().String(), container.Name)
	}
}

func TestContainersKeepTheirWrittenOrder(t *testing.T) {
	pod := podOf(t, withOwnContainers)
	assert.Equal(t, []string{"prepare", "z-first", "a-second"}, containerNames(pod.Spec.InitContainers))
	assert.Equal(t, []string{"engine", "shipper"}, containerNames(pod.Spec.Containers))

	placed := podOf(t, `podTemplate: {spec: {initContainers: [{name: first, image: busybox}, {name: prepare}]}}`)
	assert.Equal(t, []string{"first", "prepare"}, containerNames(placed.Spec.InitContainers))
	assert.NotEmpty(t, placed.Spec.InitContainers[1].Command)
}

func TestTheUsersChoiceReplacesOursWhereOnlyOneFits(t *testing.T) {
	pod := podOf(t, `podTemplate: {spec: {
		securityContext: {runAsUser: null, fsGroup: null},
		volumes: [{name: shardwarden-logs, persistentVolumeClaim: {claimName: logs}}],
		initContainers: [{name: sysctl, image: busybox, securityContext: {privileged: true, runAsUser: 0}}],
		containers: [{name: engine, readinessProbe: {httpGet: {port: 9200}}, lifecycle: {preStop: {exec: {command: [sync]}}},
			env: [{name: B, value: b}, {name: A, value: $(B)}]}]}}`)

	engine := ContainerNamed(pod.Spec.Containers, "engine")
	assert.Equal(t, &corev1.HTTPGetAction{Port: intstr.FromInt32(9200)}, engine.ReadinessProbe.HTTPGet)
	assert.Nil(t, engine.Lifecycle.PreStop.Sleep)
	assert.Equal(t, []corev1.EnvVar{{Name: "B", Value: "b"}, {Name: "A", Value: "$(B)"}}, engine.Env[len(engine.Env)-2:])
	assert.Nil(t, volumeNamed(&pod.Spec, logsVolume).EmptyDir)
	assert.Nil(t, pod.Spec.SecurityContext.RunAsUser)
	assert.False(t, *ContainerNamed(pod.Spec.InitContainers, "sysctl").SecurityContext.RunAsNonRoot)
}

func TestOurLabelsWin(t *testing.T) {
	pod := podOf(t, `podTemplate: {metadata: {labels: {shardwarden.dev/cluster: other, team: search}}}`)
	assert.Equal(t, "logs", pod.Labels["shardwarden.dev/cluster"])
	assert.Equal(t, "search", pod.Labels["team"])
}

func TestOnlyDedicatedMastersStayOutOfTheService(t *testing.T) {
	servesByRoles := map[string]bool{
		"[master]": false, "[cluster_manager]": false, "[master, data]": true, "[data]": true, "[]": true,
	}
	for roles, serves := range servesByRoles {
		pod := podOf(t, "roles: "+roles)
		assert.Equal(t, serves, pod.Labels[names.HTTPLabel] == "true", roles)
		assert.Equal(t, serves, pod.Spec.Containers[0].Lifecycle != nil,
			"%s: only a pod in the Service has to leave it first", roles)
	}
}

func TestTheSleepFitsAShortGracePeriod(t *testing.T) {
	pod := podOf(t, "podTemplate: {spec: {terminationGracePeriodSeconds: 2}}")
	assert.EqualValues(t, 2, pod.Spec.Containers[0].Lifecycle.PreStop.Sleep.Seconds)
	assert.Nil(t, podOf(t, "podTemplate: {spec: {terminationGracePeriodSeconds: 0}}").Spec.Containers[0].Lifecycle)
}

func TestAMergeDirectiveCannotRemoveOurContainer(t *testing.T) {
	spec := specOf(t, `podTemplate: {spec: {containers: [{name: engine, $patch: delete}]}}`)
	_, err := InputsOf("logs", spec, &spec.NodeSets[0], "")
	assert.ErrorContains(t, err, `unknown field "spec.containers[0].$patch"`)
}

func TestAPlatformCanAssignTheUser(t *testing.T) {
	spec := specOf(t, "count: 1")
	fixed := render(t, spec)
	spec.PlatformAssignsUser = true
	assigned := render(t, spec)
	assert.NotEqual(t, fixed.ID(), assigned.ID())

	template, err := assigned.Template()
	require.NoError(t, err)
	context := template.Clone().Spec.SecurityContext
	assert.Equal(t, []*int64{nil, nil, nil}, []*int64{context.RunAsUser, context.RunAsGroup, context.FSGroup})
	assert.True(t, *context.RunAsNonRoot)
}
