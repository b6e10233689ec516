package searchconfig

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// required is the key without which the engine refuses a body.
var required = map[Kind]string{
	Pipeline: "processors", Policy: "policy", ComponentTemplate: "template",
	IndexTemplate: "index_patterns", LegacyTemplate: "index_patterns",
}

// accountMark starts the description of the accounts that the SearchCluster declares, which its controller deletes
// once they are not.
const accountMark = "Managed by Shardwarden"

func objectBodies(e *edit) {
	for _, object := range e.objects {
		if problem := bodyProblem(object); problem != "" {
			e.say(object.Field, "%s", problem)
		}
	}
}

func bodyProblem(o Object) string {
	description, _ := o.Body["description"].(string)
	switch key := required[o.Kind]; {
	case o.Body == nil:
		return "is not a map; give the body that the engine's API takes"
	case replyProblem(o) != "":
		return replyProblem(o)
	case key != "" && o.Body[key] == nil:
		return fmt.Sprintf("has no key %s; give the whole body that the engine's API takes for this %s", key, o.Kind)
	case o.firstKey(legacyKeys) != "" && o.Kind == LegacyTemplate && o.firstKey(composableKeys) != "":
		return fmt.Sprintf("has %s, as a legacy template does, and %s, as a composable one does; put settings, mappings "+
			"and aliases below template, and write priority for order", o.firstKey(legacyKeys), o.firstKey(composableKeys))
	case o.Kind == Role && strings.HasPrefix(description, accountMark):
		return "has the description of the SearchCluster's own roles; change it"
	case o.Kind == Policy:
		return policyProblem(o.Body["policy"])
	}
	return ""
}

var phases = []string{"hot", "warm", "cold", "frozen", "delete"}

func policyProblem(policy any) string {
	declaredPhases, hasPhases := at(policy, "phases").(map[string]any)
	for _, phase := range slices.Sorted(maps.Keys(declaredPhases)) {
		if !slices.Contains(phases, phase) {
			return fmt.Sprintf("has the unknown phase %.40q; write one of %s", phase, strings.Join(phases, ", "))
		}
	}
	if action := emptyAction(policy); action != "" {
		return fmt.Sprintf("has the action %.40q without a value, which YAML reads as null, so it would never run; "+
			"write {} after its colon", action)
	}
	states := statesOf(policy)
	if !hasPhases && len(states) == 0 {
		return "has neither policy.phases, as ILM needs, nor policy.states, as ISM does; add one"
	}
	if hasPhases {
		return ""
	}
	targets := []any{at(policy, "default_state")}
	for _, state := range items(at(policy, "states")) {
		for _, transition := range items(at(state, "transitions")) {
			targets = append(targets, at(transition, "state_name"))
		}
	}
	for _, target := range targets {
		if name, _ := target.(string); states[name] == nil {
			return fmt.Sprintf("has no state %.40q, which default_state or a transition names; add it, or name another", name)
		}
	}
	return ""
}

// emptyAction finds one that is null. kubectl may drop it on the way, and otherwise the engine refuses it.
func emptyAction(policy any) string {
	var holders []any
	for _, phase := range phases {
		holders = append(holders, at(policy, "phases", phase, "actions"))
	}
	for _, state := range items(at(policy, "states")) {
		holders = append(holders, items(at(state, "actions"))...)
	}
	for _, holder := range holders {
		actions, _ := holder.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(actions)) {
			if isOption := name == "retry" || name == "timeout"; actions[name] == nil && !isOption {
				return name
			}
		}
	}
	return ""
}

func statesOf(policy any) map[string]any {
	states := map[string]any{}
	for _, state := range items(at(policy, "states")) {
		if name, named := at(state, "name").(string); named {
			states[name] = state
		}
	}
	return states
}

// Each engine refuses the other's keys.
var (
	nativeRealmKeys = map[Kind][]string{
		Role: {"cluster", "indices", "applications", "run_as"}, RoleMapping: {"roles", "rules", "role_templates"},
	}
	securityPluginKeys = map[Kind][]string{
		Role:        {"cluster_permissions", "index_permissions", "tenant_permissions"},
		RoleMapping: {"users", "backend_roles", "and_backend_roles", "hosts"},
	}
)

func engineFormat(e *edit) {
	release, known := releaseOf(e.Cluster)
	if !known {
		return
	}
	const unsecured = "needs security, which SearchCluster %s has turned off; remove it"
	for _, object := range e.objects {
		if object.Kind.Account() && !e.Cluster.Security.IsEnabled() {
			e.say(object.Field, unsecured, e.config.Spec.Cluster)
		} else if problem := formatProblem(object, release); problem != "" {
			e.say(object.Field, "%s", problem)
		}
	}
	for i := range e.config.Spec.Users {
		if !e.Cluster.Security.IsEnabled() {
			e.say(UserField(i), unsecured, e.config.Spec.Cluster)
		}
	}
}

func formatProblem(o Object, release engine.Release) string {
	foreignKeys := nativeRealmKeys
	if release.Security().FileRealm {
		foreignKeys = securityPluginKeys
	}
	composable := o.Kind == ComponentTemplate || o.Kind == LegacyTemplate && o.firstKey(composableKeys) != ""
	switch {
	case composable && !release.Has(engine.ComposableTemplates):
		return fmt.Sprintf("%s has only legacy templates; write one with settings, mappings and aliases at its top", release)
	case o.firstKey(foreignKeys[o.Kind]) != "":
		return fmt.Sprintf("has the key %s, which is the other engine's; write it as %s does",
			o.firstKey(foreignKeys[o.Kind]), release)
	case o.Kind != Policy:
	case !release.Has(engine.ILM) && !release.Has(engine.ISM):
		return fmt.Sprintf("%s has no lifecycle policies; remove it, or upgrade first", release)
	case release.Has(engine.ISM) && at(o.Body, "policy", "phases") != nil:
		return fmt.Sprintf("has phases, as a policy of ILM does, but %s has ISM; write it with states", release)
	case release.Has(engine.ILM) && at(o.Body, "policy", "states") != nil:
		return fmt.Sprintf("has states, as a policy of ISM does, but %s has ILM; write it with phases", release)
	}
	return ""
}

// maxComparisons bounds the work on templates that all have one priority. The engine finds what lies beyond.
const maxComparisons = 1 << 20

// templatePriority finds only the plain overlaps: a pattern that equals another, or that a prefix with * covers.
func templatePriority(e *edit) {
	type claim struct {
		pattern string
		by      ID
	}
	claims, compared := map[float64][]claim{}, 0
	for _, object := range slices.Concat(e.othersInOrder(), e.objects) {
		if object.Kind != IndexTemplate {
			continue
		}
		// The engine takes a number in quotes too, and 0 for none.
		priority, _ := strconv.ParseFloat(fmt.Sprint(object.Body["priority"]), 64)
		for _, pattern := range texts(object.Body["index_patterns"]) {
			if compared += len(claims[priority]); compared > maxComparisons {
				return
			}
			rival := slices.IndexFunc(claims[priority], func(other claim) bool {
				return other.by != object.ID && (covers(other.pattern, pattern) || covers(pattern, other.pattern))
			})
			if _, anothers := e.others[object.ID]; rival >= 0 && !anothers {
				e.say(object.Field, "the pattern %.100q overlaps one of %s, and the engine refuses that at one priority; "+
					"give the two different priorities", pattern, claims[priority][rival].by)
				break
			}
			claims[priority] = append(claims[priority], claim{pattern, object.ID})
		}
	}
}

func (e *edit) othersInOrder() (objects []Object) {
	for _, other := range e.others {
		objects = append(objects, other.Object)
	}
	slices.SortFunc(objects, func(a, b Object) int { return cmp.Compare(a.Name, b.Name) })
	return objects
}

func covers(wide, narrow string) bool {
	prefix, open := strings.CutSuffix(wide, "*")
	return wide == narrow || open && strings.HasPrefix(narrow, prefix)
}
