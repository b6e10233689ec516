package planner_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/fixture"
)

// observationOf is fixture.ThreeNodes with another node set under the same name.
func observationOf(t *testing.T, set v1.NodeSet) *input.Observation {
	return fixture.ThreeNodes(t, func(usual *v1.NodeSet) { set.Name = usual.Name; *usual = set })
}

// written lists the objects of one kind that a plan creates or patches, as they will be.
func written[T client.Object](decided planner.Plan) (objects []T) {
	for _, planned := range decided.Steps {
		for _, action := range planned.Actions {
			var object client.Object
			switch action := action.(type) {
			case step.Create:
				object = action.Object
			case step.Patch:
				object = action.To
			case step.Apply:
				object = action.Merged
			}
			if typed, ok := object.(T); ok {
				objects = append(objects, typed)
			}
		}
	}
	return objects
}
