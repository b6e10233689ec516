package convert

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const awareness = "cluster.routing.allocation.awareness."

// settings is engine settings under their dotted names.
type settings map[string]*node

func settingsOf(config *node) settings {
	found := settings{}
	found.collect("", config)
	return found
}

func (s settings) collect(prefix string, tree *node) {
	if !tree.isMap() {
		return
	}
	for _, child := range tree.all() {
		switch key := prefix + child.key; {
		case child.isMap():
			s.collect(key+".", child)
		case s[key] != nil:
			child.drop("the same setting is given in another spelling")
		default:
			s[key] = child
		}
	}
}

// pull takes out a setting that becomes a field of its own.
func (s settings) pull(key string) *node {
	defer delete(s, key)
	return s[key]
}

// whyReserved is empty for a setting that users may give.
func (c *conversion) whyReserved(key string) string {
	switch advice, owned := engine.OwnedSetting(key); {
	case owned:
		return "the operator sets it: " + advice
	case c.release.RoleFlag(key):
		return "the node set's roles decide"
	case c.release.SecuritySetting(key) && !c.unsecured:
		return "the operator sets it: use spec.security for certificates and users"
	}
	return ""
}

var variableUse = regexp.MustCompile(`\$\{([A-Z_][A-Z0-9_]*)\}`)

// screen drops the settings with which a node would be refused, or would not start.
func (c *conversion) screen(s settings, defined func(variable string) bool) {
	for key, setting := range s {
		if reason := c.whyReserved(key); reason != "" {
			setting.drop(reason)
		}
		for _, use := range variableUse.FindAllStringSubmatch(fmt.Sprint(setting.value), -1) {
			if use[1] != "HOSTNAME" && !defined(use[1]) {
				setting.drop("it uses a variable that the new pods do not have")
			}
		}
		if setting.dropped != "" {
			delete(s, key)
			c.lost = append(c.lost, key)
		}
	}
}

// screenAwareness drops awareness of an attribute that nodes lack, since no shard would be placed on them.
func (c *conversion) screenAwareness(layers []settings) {
	const lacking = "new nodes lack an attribute that it names; to spread copies over zones, give each node set a zone"
	undefined := func(attribute string) bool {
		key := "node.attr." + attribute
		return slices.Contains(c.lost, key) || !slices.ContainsFunc(layers, func(s settings) bool { return s[key] != nil })
	}
	for _, s := range layers {
		attributes := s[awareness+"attributes"]
		if !slices.ContainsFunc(wordsOf(attributes), undefined) {
			continue
		}
		kept := slices.DeleteFunc(wordsOf(attributes), undefined)
		for key := range s {
			forced, isForced := strings.CutPrefix(key, awareness+"force.")
			awareOfNothing := len(kept) == 0 && strings.HasPrefix(key, awareness)
			forcesUndefined := isForced && undefined(strings.TrimSuffix(forced, ".values"))
			if awareOfNothing || forcesUndefined {
				s.pull(key).drop(lacking)
			}
		}
		if len(kept) > 0 {
			attributes.value, attributes.children = strings.Join(kept, ","), nil
			c.note(attributes, "keeps only the attributes that the new nodes have; they lack ECK's k8s_node_name, "+
				"so use an anti-affinity to keep copies on different hosts")
		}
	}
}

// wordsOf reads a list as the engines do: also from a string with commas.
func wordsOf(list *node) []string {
	words := splitWords(list.text())
	for _, item := range list.items() {
		words = append(words, fmt.Sprint(item.value))
	}
	return words
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`, []"`, r) })
}

func (s settings) carry() any {
	config := object{}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if value := s[key].carry(); value != nil {
			config[key] = value
		}
	}
	if len(config) == 0 {
		return nil
	}
	return config
}

func listOf(words []string) []any {
	items := make([]any, len(words))
	for i, word := range words {
		items[i] = word
	}
	return items
}
