package podtemplate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func images(pod corev1.PodTemplateSpec) (found []string) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		found = append(found, container.Image)
	}
	return found
}

// A pod mounts the files of its own revision, so an old image never starts with a new plugin or setting.
func TestImagePluginsAndConfigChangeAsOneRevision(t *testing.T) {
	mounted := map[string]bool{}
	for _, version := range []string{"2.19.1", "2.19.2"} {
		spec := specOf(t, "config: {node.attr.made_for: "+version+"}")
		spec.Version, spec.Image = version, "example.com/search:"+version
		spec.Plugins = []string{"org.example:exporter:" + version}
		pod, files := podOfSpec(t, spec), render(t, spec).ConfigMap()

		assert.Equal(t, []string{spec.Image, spec.Image}, images(pod))
		assert.Equal(t, files.Name, volumeNamed(&pod.Spec, revisionVolume).ConfigMap.Name)
		assert.Equal(t, spec.Plugins[0]+"\n", files.Data["plugins"])
		assert.Contains(t, files.Data[settingsFile], "node.attr.made_for: "+version+"\n")
		mounted[files.Name] = true
	}
	assert.Len(t, mounted, 2)
}

func TestASetGetsTheClustersPluginsAndItsOwn(t *testing.T) {
	for fields, expected := range map[string]string{
		"roles: [master]":                        "repository-s3\n",
		"roles: []":                              "repository-s3\n",
		"plugins: [analysis-icu, repository-s3]": "repository-s3\nanalysis-icu\n",
	} {
		spec := specOf(t, fields)
		spec.Plugins = []string{"repository-s3"}
		assert.Equal(t, expected, render(t, spec).ConfigMap().Data["plugins"], fields)
	}
}

func TestASetsSettingsWinOverTheClusters(t *testing.T) {
	spec := specOf(t, "config: {node: {attr: {rack: own}}}")
	spec.Config = specOf(t, "config: {node.attr.rack: shared, node.attr.site: shared}").NodeSets[0].Config
	assert.Subset(t, prepare(t, spec, nil).settings, map[string]any{"node.attr.rack": "own", "node.attr.site": "shared"})
}

func TestRequestsAndResourceClaimsReachTheEngine(t *testing.T) {
	pod := podOf(t, "resources: {requests: {cpu: 500m, memory: 3Gi}, claims: [{name: gpu, request: small}]}")
	resources := ContainerNamed(pod.Spec.Containers, "engine").Resources
	assert.Equal(t, []string{"500m", "3Gi"},
		[]string{resources.Requests.Cpu().String(), resources.Requests.Memory().String()})
	assert.Empty(t, resources.Limits, "the default limit would lie below the request")
	assert.Equal(t, []corev1.ResourceClaim{{Name: "gpu", Request: "small"}}, resources.Claims)
}

func TestEphemeralDataIsLimitedOnlyIfASizeIsGiven(t *testing.T) {
	data := func(storage string) *corev1.Volume {
		pod := podOf(t, "storage: "+storage)
		return volumeNamed(&pod.Spec, "data")
	}
	assert.Nil(t, data("{size: 5Gi}"), "the StatefulSet adds the PVC")
	assert.Equal(t, &corev1.EmptyDirVolumeSource{}, data("{ephemeral: true}").EmptyDir)
	assert.Equal(t, "5Gi", data("{ephemeral: true, size: 5Gi}").EmptyDir.SizeLimit.String())
}

func TestMastersSpreadCopiesOnceADataSetHasAZone(t *testing.T) {
	for role, aware := range map[string]bool{"data": true, "ingest": false} {
		spec := specOf(t, "roles: [master]")
		spec.NodeSets = append(spec.NodeSets, v1.NodeSet{Name: "other", Roles: []string{role}, Zone: "a"})
		_, set := prepare(t, spec, nil).settings["cluster.routing.allocation.awareness.attributes"]
		assert.Equal(t, aware, set, role)
	}
}
