package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func withSets(sets ...v1.NodeSet) *v1.SearchCluster {
	return &v1.SearchCluster{Spec: v1.SearchClusterSpec{NodeSets: sets}}
}

// crowded makes a rule that refuses more than three nodes in a set.
func crowded(name string, force force, describe func(*fault, *nodeSet)) rule {
	return rule{name: name, force: force, check: func(e *edit) {
		for _, set := range e.sets {
			if set.Count > 3 {
				describe(e.refuse(set.path.Child("count"), "too many"), set)
			}
		}
	}}
}

func byField(*fault, *nodeSet) {}

func TestFaultsThatWereAlreadyThere(t *testing.T) {
	bySubject := func(f *fault, set *nodeSet) { f.about(set.Name).weighing(float64(set.Count)) }
	never := func(f *fault, _ *nodeSet) { f.alwaysNew() }
	a := func(count int32) v1.NodeSet { return v1.NodeSet{Name: "a", Count: count} }
	b := func(count int32) v1.NodeSet { return v1.NodeSet{Name: "b", Count: count} }
	for name, test := range map[string]struct {
		describe                   func(*fault, *nodeSet)
		lastGood, stored, proposed *v1.SearchCluster
		errors, warnings           int
	}{
		"new cluster":                {bySubject, nil, nil, withSets(a(5)), 1, 0},
		"left alone":                 {bySubject, nil, withSets(a(5)), withSets(a(5), b(1)), 0, 1},
		"moved in the list":          {bySubject, nil, withSets(a(5)), withSets(b(1), a(5)), 0, 1},
		"eased":                      {bySubject, nil, withSets(a(5)), withSets(a(4)), 0, 1},
		"worsened":                   {bySubject, nil, withSets(a(5)), withSets(a(6)), 1, 0},
		"copied":                     {bySubject, nil, withSets(a(5)), withSets(b(5), a(5)), 1, 1},
		"in the last good spec":      {bySubject, withSets(a(5)), nil, withSets(a(5), b(1)), 0, 1},
		"in the stored spec alone":   {bySubject, withSets(a(1)), withSets(a(5), b(5)), withSets(a(5), b(1)), 0, 1},
		"back to the last good spec": {bySubject, withSets(a(6)), withSets(a(4), b(9)), withSets(a(6)), 0, 1},
		"same value, moved":          {byField, nil, withSets(a(5)), withSets(b(1), a(5)), 0, 1},
		"another value":              {byField, nil, withSets(a(5)), withSets(a(4)), 1, 0},
		"same value in another set":  {byField, nil, withSets(a(5)), withSets(b(5)), 1, 0},
		"never excused":              {never, nil, withSets(a(5)), withSets(a(5)), 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var facts Facts
			if test.lastGood != nil {
				facts.LastGoodSpec = &test.lastGood.Spec
			}
			verdict := checkBy([]rule{crowded("crowded", firm, test.describe)}, test.stored, test.proposed, facts)
			assert.Len(t, verdict.Errors, test.errors)
			assert.Len(t, verdict.Warnings, test.warnings)
		})
	}
}

func TestAnOverrideLiftsOnlyTheOverridableRuleThatItNames(t *testing.T) {
	cluster := withSets(v1.NodeSet{Name: "a", Count: 5})
	cluster.Annotations = map[string]string{v1.AllowAnnotation: "named, firm"}

	registry := []rule{
		crowded("named", overridable, byField), crowded("other", overridable, byField), crowded("firm", firm, byField),
	}
	verdict := checkBy(registry, nil, cluster, Facts{})

	require.Len(t, verdict.Warnings, 1)
	assert.Equal(t, "named", verdict.Warnings[0].Rule)
	require.Len(t, verdict.Errors, 2)
	assert.Equal(t, "too many (if you know better, add other to the annotation shardwarden.dev/allow)",
		verdict.Errors[0].Message)
	assert.Equal(t, "too many", verdict.Errors[1].Message)
}
