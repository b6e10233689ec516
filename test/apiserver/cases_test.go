package apiserver

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/cases"
)

func TestCasesThroughKubectlApply(t *testing.T) {
	for name, grows := range map[string]bool{"standard": true, "fixed-size": false} {
		class := &storagev1.StorageClass{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Provisioner: "shardwarden.test/none", AllowVolumeExpansion: &grows,
		}
		class.Annotations = map[string]string{
			"storageclass.kubernetes.io/is-default-class": strconv.FormatBool(name == "standard"),
		}
		require.NoError(t, api.Create(t.Context(), class))
		t.Cleanup(func() { require.NoError(t, api.Delete(context.Background(), class)) })
	}
	for _, test := range cases.All(t) {
		t.Run(test.Name, func(t *testing.T) {
			t.Parallel()
			namespace := newNamespace(t)
			apply := func(object map[string]any) (string, error) {
				return runKubectl(t.Context(), cases.JSON(t, object), "apply", "--namespace", namespace, "-f", "-")
			}
			if test.From != nil {
				output, err := apply(test.From)
				require.NoError(t, err, output)
			}
			output, err := apply(test.To)
			test.Verify(t, err == nil, output)
		})
	}
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	for field, inflate := range map[string]func(*v1.SearchClusterSpec){
		"spec.nodeSets: Too many": func(spec *v1.SearchClusterSpec) {
			for i := range 5000 {
				spec.NodeSets = append(spec.NodeSets, v1.NodeSet{Name: fmt.Sprint("set", i)})
			}
		},
		"bytes of settings and pod templates": func(spec *v1.SearchClusterSpec) {
			spec.Config = &runtime.RawExtension{Raw: []byte(`{"a":"` + strings.Repeat("x", 1<<20) + `"}`)}
		},
		"spec.config: has 2000 levels of nesting": func(spec *v1.SearchClusterSpec) {
			spec.Config = &runtime.RawExtension{Raw: []byte(strings.Repeat(`{"a":`, 2000) + "1" + strings.Repeat("}", 2000))}
		},
	} {
		t.Run(field, func(t *testing.T) {
			cluster := newCluster(newNamespace(t))
			inflate(&cluster.Spec)
			require.ErrorContains(t, api.Create(t.Context(), cluster), field)
		})
	}
}
