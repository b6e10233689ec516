// Package mutate makes the JSON patches of the mutating webhook. None touches the spec.
package mutate

import (
	"encoding/json"
	"strings"

	"gomodules.xyz/jsonpatch/v2"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// RecordOrder returns the patch that makes the ordering record true, which is empty if it already is.
// It is built by hand: a diff against the re-encoded object would rewrite the user's spellings too.
func RecordOrder(cluster *v1.SearchCluster) ([]jsonpatch.Operation, error) {
	orders := map[string]podtemplate.Order{}
	for i := range cluster.Spec.NodeSets {
		set := &cluster.Spec.NodeSets[i]
		// Validation refuses an unreadable template, with a better message than could be given here.
		if order, err := podtemplate.OrderOf(set); err == nil {
			orders[set.Name] = order
		}
	}
	encoded, err := json.Marshal(orders)
	if err != nil {
		return nil, err
	}
	record := string(encoded)

	switch {
	case cluster.Annotations[v1.PodOrderAnnotation] == record:
		return nil, nil
	case cluster.Annotations == nil:
		annotations := map[string]string{v1.PodOrderAnnotation: record}
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/annotations", annotations)}, nil
	}
	// On an object's member, "add" also replaces.
	path := "/metadata/annotations/" + strings.ReplaceAll(v1.PodOrderAnnotation, "/", "~1")
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, record)}, nil
}
