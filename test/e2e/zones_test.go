//go:build e2e && long

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/figure"
)

func inZones(count int32, roles ...string) (sets []v1.NodeSet) {
	for _, zone := range []string{"a", "b", "c"} {
		set := nodeSet(zone, count, roles...)
		set.Zone = zone
		sets = append(sets, set)
	}
	return sets
}

func TestAnUpgradeFinishesAlthoughAZoneIsCutOff(t *testing.T) {
	c := startCluster(t, inZones(1)...)
	c.createIndex("events", 3, 1)
	c.awaitGreen()
	uuid := c.uuid(t)
	c.startTraffic("events")
	pods := c.watchPods()

	c.apply(setVersion("3.4.0"))
	eventually(t, "one node is upgraded, and the next is stopping", func(t *assert.CollectT) {
		assert.Len(t, pods.stops(), 2)
	})
	for name := range c.pods(t) {
		if !slices.Contains(pods.stops(), name) {
			t.Log("cutting off the zone of", name)
			testCluster(t, "cut", "75", "9300", c.namespace+"/"+name)
		}
	}

	c.awaitGreen()
	for node, running := range c.versions(t) {
		assert.Equal(t, "3.4.0", running, node)
	}
	assert.Len(t, pods.stops(), 3)
	assert.Equal(t, uuid, c.uuid(t))
	c.assertNothingLost()
	c.assertNoTrace()
}

func sixDataNodesUnderTraffic(t testing.TB) *cluster {
	c := startCluster(t, append(inZones(2, "data"), nodeSet("master", 1, "master"))...)
	c.createIndex("events", 6, 1)
	c.awaitGreen()
	c.startTraffic("events")
	return c
}

func (c *cluster) restartDataNodes(byZone bool) {
	c.apply(func(spec *v1.SearchClusterSpec) {
		spec.Rollout.ByZone = byZone
		for _, zone := range []string{"a", "b", "c"} {
			setAttribute(zone, strconv.FormatBool(byZone))(spec)
		}
	})
	c.awaitGreen()
}

// BenchmarkZones goes by zone first, so that no cache favours that.
func BenchmarkZones(b *testing.B) {
	c := sixDataNodesUnderTraffic(b)
	together := timed(func() { c.restartDataNodes(true) }).Seconds()
	singly := timed(func() { c.restartDataNodes(false) }).Seconds()
	c.assertUndisturbed()
	title := fmt.Sprintf("Zones: six data nodes by zone against one at a time (%.0f s, %.0f s)", together, singly)
	figure.AtMost(b, title, together/singly, 0.6, "times")
}

func TestSixDataNodesInThreeZonesRestartInThreeRounds(t *testing.T) {
	c := sixDataNodesUnderTraffic(t)
	pods := c.watchPods()

	c.restartDataNodes(true)

	pods.mutex.Lock()
	defer pods.mutex.Unlock()
	for _, round := range pods.rounds {
		slices.Sort(round)
	}
	assert.ElementsMatch(t, [][]string{
		{"logs-a-0", "logs-a-1"}, {"logs-b-0", "logs-b-1"}, {"logs-c-0", "logs-c-1"},
	}, pods.rounds)
	c.assertUndisturbed()
	c.assertNoTrace()
}
