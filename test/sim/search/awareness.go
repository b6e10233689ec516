package search

import (
	"cmp"
	"slices"
	"strings"
)

const awarenessAttributes = "cluster.routing.allocation.awareness.attributes"

// overShare reports whether copy i on a node would give one of its attributes more than an even share of the copies.
// The share is rounded up and counts the values that data nodes have now, whether or not they could take a copy.
// Some versions exempt an index that expands to all nodes; the model does not.
func (c *Cluster) overShare(shard *Shard, i int, node *Node) bool {
	attributes := cmp.Or(c.Setting(awarenessAttributes), c.Elected.awareness)
	if attributes == "" {
		return false
	}
	for attribute := range strings.SplitSeq(attributes, ",") {
		value, has := node.attributes[attribute]
		if !has {
			return true
		}
		alike, values := 1, c.valuesOf(attribute)
		for j, held := range shard.Copies {
			if on := cmp.Or(held.Target, held.Node); j != i && on != nil && on.attributes[attribute] == value {
				alike++
			}
		}
		if alike > (len(shard.Copies)+values-1)/values {
			return true
		}
	}
	return false
}

func (c *Cluster) valuesOf(attribute string) int {
	var values []string
	for _, member := range c.Members {
		if value, has := member.attributes[attribute]; has && member.Data && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return max(1, len(values))
}
