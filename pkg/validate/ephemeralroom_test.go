package validate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestTheDataHasToFitEphemeralLimits(t *testing.T) {
	with := func(fields string) *v1.SearchCluster {
		return clusterOf(t, "2.19.1", "{name: m, count: 1, roles: [master]}, {name: d, roles: [data], "+fields+"}")
	}
	const gibibyte, rule = "storage: {ephemeral: true, size: 1Gi}", "ephemeral-room"
	for name, test := range map[string]struct {
		data, edit     string
		refused, warns bool
	}{
		"a restart with room":       {"900Mi", "count: 3, heap: 768Mi, " + gibibyte, false, false},
		"a restart that may wait":   {"1500Mi", "count: 3, heap: 768Mi, " + gibibyte, false, true},
		"a restart that cannot end": {"2000Mi", "count: 3, heap: 768Mi, " + gibibyte, true, false},
		"the same with more nodes":  {"2000Mi", "count: 5, heap: 768Mi, " + gibibyte, false, false},
		"no restart":                {"2900Mi", "count: 3, " + gibibyte, false, false},
		"a size below the data":     {"900Mi", "count: 3, storage: {ephemeral: true, size: 256Mi}", true, false},
		"a limit below the data": {
			"900Mi", "count: 3, resources: {limits: {ephemeral-storage: 256Mi}}, " + gibibyte, true, false,
		},
	} {
		facts := Facts{Engine: &v1.Facts{DataSize: resource.MustParse(test.data)}}
		verdict := Check(with("count: 3, "+gibibyte), with(test.edit), facts)
		assert.Equal(t, test.refused, slices.Contains(rulesOf(verdict.Errors), rule), name)
		assert.Equal(t, test.warns, slices.Contains(rulesOf(verdict.Warnings), rule), name)
	}
}
