package validate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	allocationPrefix = "cluster.routing.allocation."
	awarenessSetting = engine.AwarenessSetting
	attributePrefix  = "node.attr."
	// ownAttributes start the names of those that the operator gives every node.
	ownAttributes = "shardwarden_"
	zoneAttribute = ownAttributes + "zone"
)

// attributeUse is what the data nodes have for one attribute.
type attributeUse struct {
	// values has one item for each set with the attribute, and lacking names the others.
	values, lacking []string
	// doubtful is true if a variable gives a value, or the attribute may come in a way that the spec does not show.
	doubtful bool
}

func (e *edit) useOf(attribute string) attributeUse {
	var use attributeUse
	for _, set := range e.sets {
		if set.Count == 0 || !set.roles.HoldsIndices() {
			continue
		}
		n := set.node()
		if n == nil {
			use.doubtful = true
			continue
		}
		switch value := n.Settings[attributePrefix+attribute]; {
		case attribute == zoneAttribute:
			use.values = append(use.values, cmp.Or(set.Zone, "none"))
		case value != "":
			use.values, use.doubtful = append(use.values, value), use.doubtful || strings.Contains(value, "${")
		default:
			use.lacking, use.doubtful = append(use.lacking, set.Name), use.doubtful || n.mayGain(attribute)
		}
	}
	return use
}

// mayGain reports whether a node may get an attribute from envFrom, a script of the user's,
// or the plugin discovery-ec2.
func (n *node) mayGain(attribute string) bool {
	return len(n.container.EnvFrom) > 0 || len(n.container.Command) > 0 || n.mountedByOwnContainer(names.ConfigVolume) ||
		attribute == "aws_availability_zone" && n.Settings["cloud.node.auto_attributes"] == "true"
}

// eachAllocationSetting visits those of the masters, which alone place shards.
// A setting that all share is checked once.
func (e *edit) eachAllocationSetting(visit func(n *node, key string)) {
	seen := map[[2]string]bool{}
	for _, n := range e.engineNodes() {
		for _, key := range n.keys {
			if mention := [2]string{n.written[key].set, key}; strings.HasPrefix(key, allocationPrefix) &&
				n.roles.Master() && !seen[mention] {
				seen[mention] = true
				visit(n, key)
			}
		}
	}
}

func awareness(e *edit) {
	e.eachAllocationSetting(func(n *node, key string) {
		forced, isForced := strings.CutPrefix(key, allocationPrefix+"awareness.force.")
		if key == awarenessSetting {
			e.checkAwareness(n)
		} else if attribute, isValues := strings.CutSuffix(forced, ".values"); isForced && isValues {
			e.checkForced(n, key, attribute)
		}
	})
	masters := slices.ContainsFunc(e.engineNodes(), func(n *node) bool {
		return n.roles.Master() && n.Settings[awarenessSetting] != ""
	})
	for _, n := range e.engineNodes() {
		if !masters && !n.roles.Master() && n.Settings[awarenessSetting] != "" {
			e.warnOn(n, awarenessSetting, "does nothing here, because only the elected master places shards; "+
				"move it to spec.config")
		}
	}
}

func (e *edit) checkAwareness(n *node) {
	attributes, known := n.list(awarenessSetting)
	for _, attribute := range attributes {
		use := e.useOf(attribute)
		if !known || len(use.lacking) == 0 || strings.HasPrefix(attribute, ownAttributes) {
			continue
		}
		wayOut := fmt.Sprintf("; give %s%.64s to every data node set, or remove it and use the node sets' zone",
			attributePrefix, shown(attribute))
		if len(use.values) == 0 {
			message := "names an attribute that no data node has, so no shard would get a place" + wayOut
			e.report(n, engine.Flaw{Name: awarenessSetting, Message: message, Certain: !use.doubtful})
		} else {
			e.warnOn(n, awarenessSetting, "names an attribute that node set "+use.lacking[0]+" lacks, "+
				"so it would get no shard"+wayOut)
		}
	}
}

func (e *edit) checkForced(n *node, key, attribute string) {
	aware, awareKnown := n.list(awarenessSetting)
	values, known := n.list(key)
	use := e.useOf(attribute)
	switch {
	case awareKnown && !slices.Contains(aware, attribute) && attribute != zoneAttribute:
		e.warnOn(n, key, "does nothing, because "+awarenessSetting+" does not list the attribute; add it there")
	case known && !use.doubtful && slices.ContainsFunc(values, func(value string) bool {
		return !slices.Contains(use.values, value)
	}):
		e.warnOn(n, key, "has a value that no data node has, so some replicas would never get a place; "+
			"list only the values in use, or add a data node set with the other")
	}
}

func allocationFilters(e *edit) {
	e.eachAllocationSetting(func(n *node, key string) {
		kind, attribute, _ := strings.Cut(strings.TrimPrefix(key, allocationPrefix), ".")
		patterns, known := n.list(key)
		if !slices.Contains([]string{"require", "include", "exclude"}, kind) || !known || len(patterns) == 0 ||
			len(patterns) > mostPatterns {
			return
		}
		use := e.useInFilters(attribute)
		matches := func(value string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool {
				matched, _ := path.Match(pattern, value) // a malformed pattern matches nothing
				return matched || pattern == value
			})
		}
		matching := len(use.values) - len(slices.DeleteFunc(slices.Clone(use.values), matches))
		// A node has to match only one of several include filters.
		alternatives := kind == "include" && slices.ContainsFunc(n.keys, func(other string) bool {
			return other != key && strings.HasPrefix(other, allocationPrefix+"include.")
		})
		all := len(use.values) + len(use.lacking)
		// Every node has these, whatever their values are.
		everyNode := slices.Contains([]string{"_ip", "_host", "_id", "_host_ip", "_publish_ip"}, attribute) &&
			slices.Contains(patterns, "*")
		if kind == "exclude" && everyNode || !use.doubtful && all > 0 && (kind == "exclude" && matching == all ||
			kind != "exclude" && matching == 0 && !alternatives) {
			e.refuseOn(n, key, "leaves no data node that may hold a shard; remove it, or change it to let some through")
		}
	})
}

// useInFilters adds the attributes that only allocation filters know, of which the spec tells only the name.
func (e *edit) useInFilters(attribute string) attributeUse {
	if attribute != "_name" {
		use := e.useOf(attribute)
		use.doubtful = use.doubtful || strings.HasPrefix(attribute, "_") ||
			strings.HasPrefix(attribute, ownAttributes) && attribute != zoneAttribute
		return use
	}
	if dataNodeCount(e.spec) > mostNamedNodes {
		return attributeUse{doubtful: true}
	}
	var use attributeUse
	for _, set := range e.sets {
		for ordinal := 0; set.roles.HoldsIndices() && ordinal < int(set.Count); ordinal++ {
			use.values = append(use.values, names.Pod(e.cluster.Name, set.Name, ordinal))
		}
	}
	return use
}
