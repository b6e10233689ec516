package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func rawJSON(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func numbered(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func addSets(spec *v1.SearchClusterSpec, total int) {
	for i := len(spec.NodeSets); i < total; i++ {
		spec.NodeSets = append(spec.NodeSets, v1.NodeSet{Name: fmt.Sprint("set", i), Count: 2, Roles: []string{"data"}})
	}
}

func variables(count int) *runtime.RawExtension {
	return rawJSON(`{"spec":{"containers":[{"name":"engine","env":[` + numbered(`{"name":"V%d"}`, count) + `]}]}}`)
}

// inflations give a spec a size of some kind.
var inflations = map[string]struct {
	limit   int
	inflate func(spec *v1.SearchClusterSpec, size int)
}{
	"node sets": {maxNodeSets, addSets},
	"levels of nesting": {maxDepth, func(spec *v1.SearchClusterSpec, size int) {
		spec.Config = rawJSON(strings.Repeat(`{"a":`, size) + "1" + strings.Repeat("}", size))
	}},
	"values": {maxSettings, func(spec *v1.SearchClusterSpec, size int) {
		spec.Config = rawJSON("{" + numbered(`"a.%d":1`, size) + "}")
	}},
	"characters": {maxKeyLength, func(spec *v1.SearchClusterSpec, size int) {
		spec.Config = rawJSON(`{"a":{"` + strings.Repeat("b", size-2) + `":1}}`)
	}},
	"bytes,": {maxConfigBytes, func(spec *v1.SearchClusterSpec, size int) {
		spec.Config = rawJSON(`{"a":"` + strings.Repeat("x", size-8) + `"}`)
	}},
	"bytes of settings and pod templates": {maxFreeFormBytes, func(spec *v1.SearchClusterSpec, size int) {
		spec.NodeSets[0].PodTemplate = rawJSON(`{"metadata":{"annotations":{"a":"` + strings.Repeat("x", size-37) + `"}}}`)
	}},
	"items in one list": {
		maxListItems, func(spec *v1.SearchClusterSpec, size int) { spec.NodeSets[0].PodTemplate = variables(size) },
	},
}

func TestALimitStopsTheOtherRules(t *testing.T) {
	for what, test := range inflations {
		t.Run(what, func(t *testing.T) {
			cluster := clusterOf(t, "2.19.1", dataSet("a", "heap: 3Gi"))
			test.inflate(&cluster.Spec, test.limit)
			assert.Equal(t, []string{"heap-fits"}, rulesOf(Check(nil, cluster, Facts{}).Errors), "at the limit")

			test.inflate(&cluster.Spec, test.limit+1)
			errors := Check(nil, cluster, Facts{}).Errors
			require.Equal(t, []string{"limits"}, rulesOf(errors))
			assert.Contains(t, errors[0].Message, fmt.Sprintf("has %d %s", test.limit+1, what))
		})
	}
}

func TestQuantitiesThatHangTheParserAreRefused(t *testing.T) {
	quantities := []string{`"1e-999999999"`, `"1e999999999"`, `1e-999999999`, `"` + strings.Repeat("9", 1000) + `"`}
	for _, quantity := range quantities {
		_, err := Decode([]byte(`{"spec":{"nodeSets":[{"resources":{"limits":{"memory":` + quantity + `}}}]}}`))
		require.ErrorContains(t, err, "spec.nodeSets[0].resources.limits.memory")

		cluster := clusterOf(t, "2.19.1", dataSet("a", ""))
		cluster.Spec.NodeSets[0].PodTemplate = rawJSON(
			`{"spec":{"volumes":[{"name":"a","emptyDir":{"sizeLimit":` + quantity + `}}]}}`)
		assert.Equal(t, []string{"pod-template"}, rulesOf(Check(nil, cluster, Facts{}).Errors))
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, test := range []struct {
		name    string
		refused bool
		inflate func(*v1.SearchClusterSpec)
	}{
		{"ordinary", false, func(spec *v1.SearchClusterSpec) { spec.Config = rawJSON(`{"node.store.allow_mmap":false}`) }},
		{"at the limits", false, func(spec *v1.SearchClusterSpec) {
			addSets(spec, maxNodeSets)
			spec.Config = rawJSON("{" + numbered(`"cluster.routing.allocation.plugin.%d":1`, maxSettings) + "}")
			for i := range spec.NodeSets[:55] {
				spec.NodeSets[i].PodTemplate = variables(maxListItems)
			}
		}},
		{"5000 node sets", true, func(spec *v1.SearchClusterSpec) { addSets(spec, 5000) }},
		{"3 MiB of config", true, func(spec *v1.SearchClusterSpec) { inflations["bytes,"].inflate(spec, 3<<20) }},
		{"5000 levels", true, func(spec *v1.SearchClusterSpec) { inflations["levels of nesting"].inflate(spec, 5000) }},
	} {
		b.Run(test.name, func(b *testing.B) {
			stored := clusterOf(b, "2.19.1", dataSet("a", ""))
			cluster := stored.DeepCopy()
			test.inflate(&cluster.Spec)
			for b.Loop() {
				require.Equal(b, test.refused, len(Check(stored, cluster, Facts{}).Errors) > 0)
			}
		})
	}
}
