package podtemplate

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// specOf reads an unsecured OpenSearch 2.19.1 spec whose one node set has the given fields, in YAML flow style.
func specOf(t *testing.T, setFields string) *v1.SearchClusterSpec {
	t.Helper()
	var spec v1.SearchClusterSpec
	text := `{engine: OpenSearch, version: 2.19.1, security: {enabled: false}, ` +
		`nodeSets: [{name: nodes, ` + setFields + `}]}`
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &spec))
	return &spec
}

func inputsOf(t *testing.T, spec *v1.SearchClusterSpec) Inputs {
	t.Helper()
	inputs, err := InputsOf("logs", spec, &spec.NodeSets[0], "")
	require.NoError(t, err)
	return inputs
}

func render(t *testing.T, spec *v1.SearchClusterSpec) Revision {
	t.Helper()
	revision, err := inputsOf(t, spec).Render()
	require.NoError(t, err)
	return revision
}

func templateOf(t *testing.T, setFields string) Template {
	t.Helper()
	template, err := render(t, specOf(t, setFields)).Template()
	require.NoError(t, err)
	return template
}

func podOf(t *testing.T, setFields string) corev1.PodTemplateSpec {
	t.Helper()
	return templateOf(t, setFields).Clone()
}

func podOfSpec(t *testing.T, spec *v1.SearchClusterSpec) corev1.PodTemplateSpec {
	t.Helper()
	template, err := render(t, spec).Template()
	require.NoError(t, err)
	return template.Clone()
}
