package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestWhatCouldNotBeWrittenIsRefused(t *testing.T) {
	annotated := func(sets, bytes int) func(*v1.SearchClusterSpec) {
		return func(spec *v1.SearchClusterSpec) {
			for i := range sets {
				storage := v1.Storage{Annotations: map[string]string{"a": strings.Repeat("x", bytes)}}
				spec.NodeSets = append(spec.NodeSets, v1.NodeSet{
					Name: fmt.Sprint("s", i), Roles: []string{"data"}, Storage: storage,
				})
			}
		}
	}
	for says, inflate := range map[string]func(*v1.SearchClusterSpec){
		`^spec: has \d+ bytes as JSON`:                    annotated(12, 100_000),
		`^spec.nodeSets\[2\].storage.annotations: has 26`: annotated(1, 262_000),
		`^spec.config: has \d+ bytes in the full names`: func(spec *v1.SearchClusterSpec) {
			leaves := make([]string, 1000)
			for i := range leaves {
				leaves[i] = fmt.Sprintf(`"k%d":1`, i)
			}
			spec.Config = &runtime.RawExtension{
				Raw: fmt.Appendf(nil, `{"node.attr.%s":{%s}}`, strings.Repeat("a", 490), strings.Join(leaves, ",")),
			}
		},
		`^spec.nodeSets\[0\]: has \d+ bytes of rendered`: func(spec *v1.SearchClusterSpec) {
			// Both of the operator's containers get the resources.
			spec.NodeSets[0].Resources.Claims = []corev1.ResourceClaim{{Name: strings.Repeat("a", 600_000)}}
		},
	} {
		cluster := clusterOf(t, "2.19.1", dataSet("a", ""))
		inflate(&cluster.Spec)
		assert.Regexp(t, says, Check(nil, cluster, Facts{}).Refusal())
	}
}
