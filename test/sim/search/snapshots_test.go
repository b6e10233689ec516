package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/contract"
)

func TestModelKeepsTheSnapshotContract(t *testing.T) {
	for product, version := range map[v1.Engine]string{v1.OpenSearch: "2.19.1", v1.Elasticsearch: "8.19.2"} {
		t.Run(string(product), func(t *testing.T) {
			d := newDriver(t, product, version, false)
			d.Eventually(t, "the first node has joined", func(t assert.TestingT) {
				assert.True(t, d.running[d.Nodes()[0]].Joined())
			})
			contract.RunSnapshots(t, d)
		})
	}
}
