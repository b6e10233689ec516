package podtemplate

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// injectingClient decodes its reply over its argument, reusing the arrays and maps, as a real client can.
type injectingClient struct{ options client.CreateOptions }

func (c *injectingClient) Create(_ context.Context, object client.Object, options ...client.CreateOption) error {
	c.options.ApplyOptions(options)
	reply := object.(*corev1.Pod).DeepCopy()
	reply.Spec.InitContainers = slices.Insert(reply.Spec.InitContainers, 0,
		corev1.Container{Name: "istio-validation", Image: "proxy"})
	reply.Spec.Containers = slices.Insert(reply.Spec.Containers, 0, corev1.Container{Name: "istio-proxy", Image: "proxy"})
	reply.Labels["security.istio.io/tlsMode"] = "istio"
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, object)
}

func TestADryRunLeavesTheTemplateAlone(t *testing.T) {
	template, api := templateOf(t, ""), &injectingClient{}

	pod, err := template.DryRun(t.Context(), api, "default", "logs-nodes")

	require.NoError(t, err)
	assert.Equal(t, []string{"All"}, api.options.DryRun)
	assert.Equal(t, []string{"istio-validation", "prepare"}, containerNames(pod.Spec.InitContainers))
	assert.Equal(t, "data-logs-nodes-0", volumeNamed(&pod.Spec, "data").PersistentVolumeClaim.ClaimName)
	created := template.StatefulSet(&appsv1.StatefulSet{}).Spec.Template
	assert.Equal(t, []string{"prepare"}, containerNames(created.Spec.InitContainers))
	assert.Equal(t, podOf(t, ""), created)
}

func TestATemplateClonesOnEveryWayInAndOut(t *testing.T) {
	spoil := func(spec corev1.PodTemplateSpec) {
		spec.Spec.InitContainers[0].Name = "spoilt"
		spec.Spec.Containers[0].Env[0].Name = "spoilt"
		spec.Labels["spoilt"] = "true"
	}
	source := podOf(t, "")
	template := New(&source)
	shell := &appsv1.StatefulSet{}

	spoil(source)
	spoil(template.Clone())
	spoil(template.StatefulSet(shell).Spec.Template)

	assert.Equal(t, podOf(t, ""), template.Clone())
	assert.Zero(t, *shell)
}

func TestARevisionCannotBeChangedThroughItsConfigMap(t *testing.T) {
	stored := render(t, specOf(t, "")).ConfigMap()
	revision, ok := StoredRevision(stored)
	require.True(t, ok)

	stored.Data[templateFile] = "{}"
	revision.ConfigMap().Data[templateFile] = "{}"

	assert.Equal(t, render(t, specOf(t, "")), revision)
}
