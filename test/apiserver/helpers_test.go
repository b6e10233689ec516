package apiserver

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func runKubectl(ctx context.Context, input string, arguments ...string) (string, error) {
	cache := filepath.Join(filepath.Dir(kubeconfig), "cache")
	arguments = append([]string{"--kubeconfig", kubeconfig, "--cache-dir", cache}, arguments...)
	command := exec.CommandContext(ctx, filepath.Join(environment.BinaryAssetsDirectory, "kubectl"), arguments...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	return string(output), err
}

// kubectlApply returns all that kubectl prints, warnings included.
func kubectlApply(t *testing.T, cluster *v1.SearchCluster, flags ...string) (string, error) {
	t.Helper()
	manifest, err := yaml.Marshal(&v1.SearchCluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, Namespace: cluster.Namespace, Annotations: cluster.Annotations},
		Spec:       cluster.Spec,
	})
	require.NoError(t, err)
	return runKubectl(t.Context(), string(manifest), append([]string{"apply", "-f", "-"}, flags...)...)
}

// newNamespace makes a namespace with labels given as key, value, key, value.
func newNamespace(t testing.TB, labels ...string) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Labels: map[string]string{}}}
	for i := 0; i < len(labels); i += 2 {
		namespace.Labels[labels[i]] = labels[i+1]
	}
	require.NoError(t, api.Create(t.Context(), namespace))
	return namespace.Name
}

// newCluster is the cluster "logs": three masters and two data nodes on OpenSearch 2.19.1.
func newCluster(namespace string) *v1.SearchCluster {
	return &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "logs"},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.19.1", Security: v1.Security{Enabled: new(false)},
			NodeSets: []v1.NodeSet{
				{Name: "masters", Count: 3, Roles: []string{"master"}},
				{Name: "data", Count: 2, Roles: []string{"data"}},
			},
		},
	}
}

// update edits the stored cluster, whatever a controller has done to its status meanwhile.
func update(t *testing.T, cluster *v1.SearchCluster, change func(*v1.SearchCluster)) error {
	t.Helper()
	require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
	edited := cluster.DeepCopy()
	change(edited)
	if err := api.Patch(t.Context(), edited, client.MergeFrom(cluster)); err != nil {
		return err
	}
	*cluster = *edited
	return nil
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 100*time.Millisecond)
}
