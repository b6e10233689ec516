package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestWhichIndicesTheNextMajorOpens(t *testing.T) {
	for _, test := range []struct {
		engine  v1.Engine
		running string
		index   Index
		opens   bool
	}{
		{v1.OpenSearch, "2.19.1", Index{Name: "2.19.1", CreatedID: 136407927}, true},
		{v1.OpenSearch, "2.19.1", Index{Name: "2.0.0", CreatedID: 136217827}, true},
		{v1.OpenSearch, "2.19.1", Index{Name: "1.3.1", CreatedID: 135247927}, false},
		{v1.OpenSearch, "2.19.1", Index{Name: "1.3.1, read-only", CreatedID: 135247927, ReadOnly: true}, false},
		{v1.OpenSearch, "2.19.1", Index{Name: "Elasticsearch 7.10.2", CreatedID: 7100299}, false},
		{v1.OpenSearch, "1.3.1", Index{Name: "Elasticsearch 7.10.2", CreatedID: 7100299}, true},
		{v1.OpenSearch, "1.3.1", Index{Name: "Elasticsearch 6.8.0", CreatedID: 6080099}, false},
		{v1.Elasticsearch, "7.17.28", Index{Name: "6.8.0, read-only", CreatedID: 6080099, ReadOnly: true}, false},
		{v1.Elasticsearch, "8.19.4", Index{Name: "7.17.0", CreatedID: 7170099}, false},
		{v1.Elasticsearch, "8.19.4", Index{Name: "7.17.0, read-only", CreatedID: 7170099, ReadOnly: true}, true},
		{v1.Elasticsearch, "8.19.4", Index{Name: "an index version of 8.11", CreatedID: 8500003}, true},
	} {
		release, err := Lookup(test.engine, test.running)
		require.NoError(t, err)
		assert.Equal(t, test.opens, release.NextMajorOpens(test.index), "%s with an index of %s", release, test.index.Name)
	}
}
