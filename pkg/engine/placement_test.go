package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACopyIsRatedByItsMostPromisingNode(t *testing.T) {
	for _, test := range []struct {
		refusals [][]string
		outlook  Outlook
		decider  string
	}{
		{[][]string{{"same_shard"}}, Never, "same_shard"},
		{[][]string{{"filter"}, {"awareness"}}, Never, "awareness"},
		{[][]string{{"same_shard", "disk_threshold"}, {"node_version"}}, OnNewerNode, "node_version"},
		{[][]string{{"node_version"}, {"disk_threshold"}}, AfterRepair, "disk_threshold"},
		{[][]string{{"disk_threshold", "filter"}}, Never, "filter"},
		{[][]string{{"max_retry", "disk_threshold"}, {"max_retry"}}, AfterRepair, "max_retry"},
		{[][]string{{"max_retry", "disk_threshold"}, {"max_retry", "same_shard"}}, AfterRepair, "disk_threshold"},
	} {
		outlook, decider := Explanation{Refused: true, Refusals: test.refusals}.Outlook()
		assert.Equal(t, test.outlook, outlook, "%v", test.refusals)
		assert.Equal(t, test.decider, decider, "%v", test.refusals)
	}
	outlook, _ := Explanation{}.Outlook()
	assert.Equal(t, Soon, outlook)
}
