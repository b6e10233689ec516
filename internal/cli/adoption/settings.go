package adoption

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/convert"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const attributePrefix = "node.attr."

// unwritten is the settings that a node reports although no user gave them: the engine's own, its plugins', the
// image's and the old operator's.
var unwritten = regexp.MustCompile(`^(client\.type|(node\.)?pidfile|path\.(home|logs|conf)|` +
	`(http|transport)\.(type|features|publish_|netty\.http_)|http\.compression$|discovery\.|network\.|readiness\.|` +
	`node\.attr\.(xpack|ml|transform|shard_indexing_pressure_enabled)|index\.|` +
	`node\.(store\.allow_mmapfs|max_local_storage_nodes)|cluster\.election\.strategy|` +
	`cluster\.(initial_|deprecation_indexing)|azure\.client\..*endpoint_suffix|xpack\.license\.upload|` +
	`xpack\.security\.(enrollment|authc\.reserved_realm|(http|transport)\.ssl)|plugins\.security\.ssl)`)

// carrySettings adds those that the nodes run with and `convert` did not see, such as an image's own.
func (l *look) carrySettings(ctx context.Context, g *group, set *v1.NodeSet) {
	g.fromVariables = l.settingsOfVariables(ctx, set)
	own, _ := engine.MergeSettings(set.Config) // admission says what is wrong with them
	all, _ := engine.MergeSettings(l.Cluster.Spec.Config, set.Config)
	if own == nil {
		return
	}
	first := g.members[0]
	every := func(holds func(*member) bool) bool {
		return !slices.ContainsFunc(g.members, func(m *member) bool { return !holds(m) })
	}
	for _, key := range slices.Sorted(maps.Keys(first.Settings)) {
		value := first.setting(key)
		_, owned := engine.OwnedSetting(key)
		switch {
		case all[key] != nil, g.fromVariables.Has(key), owned, unwritten.MatchString(key):
		case l.running.RoleFlag(key), l.running.SecuritySetting(key):
		case strings.HasPrefix(key, attributePrefix) &&
			every(func(m *member) bool { return m.setting(key) == m.pod.Spec.NodeName }):
			own[key] = "${" + names.HostVariable + "}"
		case !every(func(m *member) bool { return m.setting(key) == value }):
			l.Dropped = append(l.Dropped, fmt.Sprintf("the setting %.200s: it differs among the nodes of %s", key,
				g.statefulSet.Name))
		case !convert.Portable(l.running, key, value):
			l.Dropped = append(l.Dropped, fmt.Sprintf("the setting %.200s: it looks like a secret or a certificate", key))
		default:
			own[key] = first.Settings[key]
		}
	}
	if set.Config = nil; len(own) > 0 {
		set.Config = rawOf(own)
	}
}

// settingsOfVariables lists those that the new pods get as variables, whose values may come from a Secret.
func (l *look) settingsOfVariables(ctx context.Context, set *v1.NodeSet) sets.Set[string] {
	pod, err := l.newPod(set)
	if err != nil {
		return nil // admission says what is wrong
	}
	var variables []string
	container := podtemplate.ContainerNamed(pod.Spec.Containers, names.EngineContainer)
	for _, variable := range container.Env {
		variables = append(variables, variable.Name)
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			secret, _ := find[corev1.Secret](ctx, l.API, from.SecretRef.Name) // the login was looked for in it
			for key := range cmp.Or(secret, &corev1.Secret{}).Data {
				variables = append(variables, from.Prefix+key)
			}
		}
	}
	found := sets.New[string]()
	for _, name := range variables {
		if key, isSetting := l.running.SettingOfVariable(name); isSetting {
			found.Insert(key)
		}
	}
	return found
}

// trimAwareness takes out the attributes that any node loses, since it would get no shard.
func (l *look) trimAwareness() {
	lost := l.lostAttributes()
	for i := range l.Cluster.Spec.NodeSets {
		set := &l.Cluster.Spec.NodeSets[i]
		own, _ := engine.MergeSettings(set.Config) // admission says what is wrong with them
		attributes := wordsOf(textOf(own[engine.AwarenessSetting]))
		kept := slices.DeleteFunc(slices.Clone(attributes), func(name string) bool { return slices.Contains(lost, name) })
		if len(kept) == len(attributes) {
			continue
		}
		if own[engine.AwarenessSetting] = strings.Join(kept, ","); len(kept) == 0 {
			delete(own, engine.AwarenessSetting)
		}
		set.Config = rawOf(own)
		l.Dropped = append(l.Dropped, "in node set "+set.Name+", awareness of attributes that differ within a node set; "+
			"for zones, make a node set for each afterwards")
	}
}

func wordsOf(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(`, []"`, r) })
}

// lostAttributes lists what allocation can go by today, and will not find on the new nodes.
func (l *look) lostAttributes() []string {
	lost := []string{"_ip", "_host", "_host_ip", "_publish_ip"}
	for _, g := range l.groups {
		kept, _ := engine.MergeSettings(l.Cluster.Spec.Config, l.Cluster.Spec.NodeSet(g.set).Config)
		for i, m := range g.members {
			if m.Name != names.Pod(l.name, g.set, i) {
				lost = append(lost, "_name")
			}
			for key := range m.Settings {
				if name, is := strings.CutPrefix(key, attributePrefix); is && kept[key] == nil && !g.fromVariables.Has(key) &&
					!unwritten.MatchString(key) {
					lost = append(lost, name)
				}
			}
		}
	}
	return lost
}

var allocationFilter = regexp.MustCompile(`^(?:cluster|index)\.routing\.allocation\.(?:require|include)\.(.+)$`)

// checkStoredSettings refuses those by which shards would find no node. holder is the cluster or an index.
func checkStoredSettings(holder string, settings map[string]string, lost []string) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		var needed []string
		if filter := allocationFilter.FindStringSubmatch(key); filter != nil && settings[key] != "" {
			needed = filter[1:]
		} else if key == engine.AwarenessSetting {
			needed = wordsOf(settings[key])
		}
		if i := slices.IndexFunc(needed, func(name string) bool { return slices.Contains(lost, name) }); i >= 0 {
			return refuse("the setting %.200s of %.300s goes by the attribute %.64s, which the new nodes will not have as it "+
				"is, "+
				"so shards would find no node; remove the setting, or give each node set that attribute with "+
				"-f", key, holder, needed[i])
		}
	}
	return nil
}
