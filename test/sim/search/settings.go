package search

import (
	"cmp"
	"slices"
	"strings"
)

const (
	allocationEnable = "cluster.routing.allocation.enable"
	minimumMasters   = "discovery.zen.minimum_master_nodes"
	excludePrefix    = "cluster.routing.allocation.exclude."
)

// Set stores a setting in Transient or Persistent. An empty value resets it.
func (c *Cluster) Set(stored map[string]string, key, value string) {
	before := c.Setting(key)
	if stored[key] = value; value == "" {
		delete(stored, key)
	}
	if strings.HasPrefix(key, excludePrefix) && c.Setting(key) != before {
		c.applyFilters(&key)
	}
	if key == minimumMasters {
		for _, member := range c.Members {
			c.tellMinimum(member)
		}
	}
}

// Setting is the stored value that is in force.
func (c *Cluster) Setting(key string) string { return cmp.Or(c.Transient[key], c.Persistent[key]) }

// applyFilters rebuilds the exclude filter. Elasticsearch does so from the changed key alone.
func (c *Cluster) applyFilters(changed *string) {
	c.filters = map[string]string{}
	for _, stored := range []map[string]string{c.Persistent, c.Transient} {
		for key, value := range stored {
			attribute, ok := strings.CutPrefix(key, excludePrefix)
			if ok && (changed == nil || key == *changed || c.Elected.OpenSearch) {
				c.filters[attribute] = value
			}
		}
	}
}

// Filters reports whether an exclude filter is stored and in force.
func (c *Cluster) Filters(key string) bool {
	return c.filters[strings.TrimPrefix(key, excludePrefix)] != ""
}

func (c *Cluster) excludedFromAllocation(node *Node) bool {
	for attribute, patterns := range c.filters {
		value := node.attributes[attribute]
		if attribute == "_name" {
			value = node.Name
		}
		if matches(patterns, value) {
			return true
		}
	}
	return false
}

func matches(patterns, value string) bool {
	return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return value == pattern || open && strings.HasPrefix(value, prefix)
	})
}
