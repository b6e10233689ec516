package validate

import (
	"bytes"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
)

// Decode reads a SearchCluster from JSON that cannot be trusted. With an error, it still returns what
// it could read. A bad quantity gives a *field.Error.
func Decode(data []byte) (*v1.SearchCluster, error) {
	cluster := &v1.SearchCluster{}
	var tree map[string]any
	if err := decodeKeepingNumbers(data, &tree); err != nil {
		return cluster, err
	}
	spec, _ := tree["spec"].(map[string]any)
	sets, _ := spec["nodeSets"].([]any)
	var problems []error
	dropped := append(quantity.DropBad(nodeSetsPath, sets), quantity.DropBad(field.NewPath("status"), tree["status"])...)
	for _, bad := range dropped {
		at := field.NewPath(ShownPath(bad.String()))
		problems = append(problems, field.Invalid(at, field.OmitValueType{}, quantity.Advice))
	}
	if len(problems) > 0 {
		data, _ = json.Marshal(tree) // it came from JSON
	}
	return cluster, errors.Join(append(problems, strictjson.UnmarshalCaseSensitivePreserveInts(data, cluster))...)
}

func decodeKeepingNumbers(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
