package podtemplate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func imageCheckOf(t *testing.T, setFields string) *corev1.Pod {
	t.Helper()
	return templateOf(t, setFields).ImageCheck(inputsOf(t, specOf(t, "")).release.Layout())
}

func TestTheImageCheckKeepsWhatPoliciesAndInjectorsAskFor(t *testing.T) {
	const fields = `resources: {limits: {cpu: 4, memory: 8Gi, ephemeral-storage: 50Gi, example.com/gpu: 1}}, podTemplate: {
		metadata: {labels: {team: search, app.kubernetes.io/part-of: shop}, annotations: {
			vault.hashicorp.com/agent-inject: "true", container.apparmor.security.beta.kubernetes.io/prepare: runtime/default}},
		spec: {automountServiceAccountToken: true, priorityClassName: high, schedulerName: own, hostUsers: false,
			volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}],
			containers: [{name: engine, env: [{name: TEAM, value: search}], livenessProbe: {tcpSocket: {port: transport}},
				volumeMounts: [{name: token, mountPath: /var/run/vault}]}]}}`
	node, check := podOf(t, fields), imageCheckOf(t, fields)

	assert.Equal(t, map[string]string{
		"shardwarden.dev/cluster": "logs", "team": "search",
		"app.kubernetes.io/name": "opensearch", "app.kubernetes.io/instance": "logs", "app.kubernetes.io/part-of": "shop",
	}, check.Labels)
	assert.Contains(t, check.Annotations, "vault.hashicorp.com/agent-inject")
	assert.NotContains(t, check.Annotations, "container.apparmor.security.beta.kubernetes.io/prepare")
	assert.Equal(t, []any{new(true), "high", "own", new(false)},
		[]any{
			check.Spec.AutomountServiceAccountToken, check.Spec.PriorityClassName, check.Spec.SchedulerName,
			check.Spec.HostUsers,
		})
	assert.Equal(t, volumeNamed(&node.Spec, "token"), volumeNamed(&check.Spec, "token"))

	require.Len(t, check.Spec.Containers, 1)
	container := check.Spec.Containers[0]
	assert.Contains(t, container.VolumeMounts, corev1.VolumeMount{Name: "token", MountPath: "/var/run/vault"})
	assert.Contains(t, container.Env, corev1.EnvVar{Name: "TEAM", Value: "search"})
	assert.NotNil(t, container.ReadinessProbe)
	require.NotNil(t, container.LivenessProbe)
	assert.EqualValues(t, 600, container.LivenessProbe.InitialDelaySeconds)
	limits := map[corev1.ResourceName]string{}
	for name, amount := range container.Resources.Limits {
		limits[name] = amount.String()
	}
	assert.Equal(t, map[corev1.ResourceName]string{"cpu": "250m", "memory": "256Mi", "ephemeral-storage": "256Mi"}, limits)
	assert.False(t, *imageCheckOf(t, "").Spec.AutomountServiceAccountToken)
}

func TestTheImageCheckTouchesNoDataAndTakesNothingFromANode(t *testing.T) {
	check := imageCheckOf(t, extended+`, podTemplate: {spec: {hostNetwork: true,
		volumes: [{name: backups, persistentVolumeClaim: {claimName: backups}}, {name: disk, hostPath: {path: /mnt}}],
		topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, minDomains: 3, whenUnsatisfiable: DoNotSchedule}],
		containers: [{name: shipper, image: busybox}, {name: engine, args: [-v], `+
		`resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}],
			ports: [{containerPort: 9200, hostPort: 9200}],
			env: [{name: OPENSEARCH_JAVA_OPTS, value: -Xmx1g}], lifecycle: {postStart: {exec: {command: [register]}}}}]}}`)

	for _, volume := range check.Spec.Volumes {
		assert.Equal(t, scratch(volume.Name), volume)
	}
	for _, constraint := range check.Spec.TopologySpreadConstraints {
		assert.Equal(t, corev1.ScheduleAnyway, constraint.WhenUnsatisfiable)
		assert.Nil(t, constraint.MinDomains)
	}
	assert.False(t, check.Spec.HostNetwork)
	assert.Empty(t, check.Spec.InitContainers)
	require.Len(t, check.Spec.Containers, 1)
	container := check.Spec.Containers[0]
	assert.Equal(t, []corev1.VolumeMount{{Name: tmpVolume, MountPath: "/tmp"}}, container.VolumeMounts)
	assert.Empty(t, container.Args)
	assert.Empty(t, container.ResizePolicy, "the API refuses one that restarts in a pod that never does")
	assert.Zero(t, container.Ports[0].HostPort)
	assert.Nil(t, container.Lifecycle.PostStart)
	assert.NotContains(t, container.Env, corev1.EnvVar{Name: "OPENSEARCH_JAVA_OPTS", Value: "-Xmx1g"})
}

func TestTheImageCheckFitsBesideNodesThatKeepApart(t *testing.T) {
	const instance, name = "app.kubernetes.io/instance", "app.kubernetes.io/name"
	apart := func(selector string) string {
		return `podTemplate: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
			{topologyKey: kubernetes.io/hostname, labelSelector: ` + selector + `}]}}}}`
	}
	for selector, expected := range map[string][2]string{
		`{matchLabels: {shardwarden.dev/node-set: nodes}}`:                  {"logs", "opensearch"},
		`{matchLabels: {` + instance + `: logs, ` + name + `: opensearch}}`: {"image-check", "opensearch"},
		`{matchExpressions: [{key: ` + name + `, operator: Exists}]}`:       {"logs", ""},
	} {
		own := imageCheckOf(t, apart(selector))
		assert.Equal(t, expected, [2]string{own.Labels[instance], own.Labels[name]}, selector)
		assert.Empty(t, own.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)

		running := ImageCheckOptions{Neighbours: []corev1.Pod{{Spec: podOf(t, apart(selector)).Spec}}}
		beside := templateOf(t, "").ImageCheckWith(inputsOf(t, specOf(t, "")).release.Layout(), running)
		assert.Equal(t, own.Labels, beside.Labels, selector)
	}
}
