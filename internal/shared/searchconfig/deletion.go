package searchconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/list"
)

// deletion is when a policy deletes an index.
type deletion struct {
	// age is the index's, if no trigger comes first.
	age time.Duration
	// triggers is the other conditions on the way, such as a size, as text.
	triggers []string
}

func (d deletion) String() string {
	age := "at once"
	if d.age > 0 {
		age = "after " + duration.HumanDuration(d.age)
	}
	switch {
	case len(d.triggers) == 0:
		return age
	case d.age == 0:
		return "on " + list.Abridge(d.triggers, 3)
	}
	return age + ", depending also on " + list.Abridge(d.triggers, 3)
}

// mayPrecede cannot compare triggers, and so takes any new one for an earlier one.
func (d deletion) mayPrecede(other deletion) bool {
	isNew := func(trigger string) bool { return !slices.Contains(other.triggers, trigger) }
	unconditional := d.age == 0 && len(d.triggers) < len(other.triggers)
	return d.age < other.age || slices.ContainsFunc(d.triggers, isNew) || unconditional
}

func deletesData(e *edit) {
	now := map[ID]Object{}
	for _, object := range slices.Concat(e.othersInOrder(), e.objects) {
		now[object.ID] = object
	}
	for _, object := range e.objects {
		if e.unchanged(object) {
			continue
		}
		earlier := e.before[object.ID]
		when, deletes := deletionOf(object, now)
		before, deleted := deletionOf(earlier, now)
		keepsLonger := deleted && (!deletes || before.mayPrecede(when) && !when.mayPrecede(before))
		if keepsLonger && at(earlier.Body, "policy", "states") != nil {
			e.say(object.Field, "keeps only new indices longer: under ISM those that exist still go %s; "+
				"move them with POST _plugins/_ism/change_policy", before)
		}
		switch {
		case !deletes && unknownPolicy(object, earlier, now) != "":
			e.say(object.Field, "puts indices under the policy %.100q, which no SearchConfig declares; check whether that "+
				"deletes data", unknownPolicy(object, earlier, now))
		case !deletes:
		case !deleted:
			e.say(object.Field, "newly deletes data: an index goes %s; check that, and your snapshots", when)
		case when.mayPrecede(before):
			e.say(object.Field, "may delete data sooner: an index goes %s, and went %s; check that, and your snapshots",
				when, before)
		case addedPattern(object, earlier) != "":
			e.say(object.Field, "newly deletes indices that match %.100q, %s; check that, and your snapshots",
				addedPattern(object, earlier), when)
		}
	}
}

// deletionOf follows a template to its policy, if that is among the declared objects.
func deletionOf(o Object, declared map[ID]Object) (deletion, bool) {
	if o.Kind == Policy {
		if policy := o.Body["policy"]; at(policy, "phases") == nil {
			return deletionByStates(policy)
		}
		return deletionByPhases(at(o.Body, "policy", "phases"))
	}
	if retention := at(o.Body, "template", "lifecycle", "data_retention"); retention != nil {
		return deletion{age: spanOf(retention)}, true
	}
	for _, name := range texts(o.indexSettings()[policySetting]) {
		if policy, found := declared[ID{Policy, name}]; found {
			return deletionOf(policy, nil)
		}
	}
	// The last component wins.
	for _, name := range slices.Backward(texts(o.Body["composed_of"])) {
		if component, found := declared[ID{ComponentTemplate, name}]; found && o.Kind != ComponentTemplate {
			if when, deletes := deletionOf(component, declared); deletes {
				return when, true
			}
		}
	}
	return deletion{}, false
}

// unknownPolicy is one that a template newly names, and that may be one of the engine's own.
func unknownPolicy(now, earlier Object, declared map[ID]Object) string {
	for _, name := range texts(now.indexSettings()[policySetting]) {
		if _, found := declared[ID{Policy, name}]; !found &&
			!slices.Contains(texts(earlier.indexSettings()[policySetting]), name) {
			return name
		}
	}
	return ""
}

func deletionByPhases(phases any) (deletion, bool) {
	// After a rollover, the age of a phase counts from that.
	when := deletion{}.after(at(phases, "hot", "actions", "rollover"), "max_age")
	when.age += spanOf(at(phases, "delete", "min_age"))
	return when, at(phases, "delete", "actions", "delete") != nil
}

// deletionByStates finds the quickest way from the default state to one that deletes.
func deletionByStates(policy any) (deletion, bool) {
	states, start := statesOf(policy), fmt.Sprint(at(policy, "default_state"))
	open, done := map[string]deletion{start: {}}, map[string]bool{}
	for len(open) > 0 {
		name := slices.MinFunc(slices.Collect(maps.Keys(open)), func(a, b string) int {
			return cmp.Or(cmp.Compare(open[a].age, open[b].age), cmp.Compare(a, b))
		})
		when := open[name]
		delete(open, name)
		done[name] = true
		for _, action := range items(at(states[name], "actions")) {
			if when = when.after(at(action, "rollover"), "min_index_age"); at(action, "delete") != nil {
				return when, true
			}
		}
		for _, transition := range items(at(states[name], "transitions")) {
			next := fmt.Sprint(at(transition, "state_name"))
			reached := when.after(at(transition, "conditions"), "min_index_age")
			if known, found := open[next]; !done[next] && (!found || reached.age < known.age) {
				open[next] = reached
			}
		}
	}
	return deletion{}, false
}

// after adds conditions. That with ageKey counts from the index's creation.
func (d deletion) after(conditions any, ageKey string) deletion {
	fields, _ := conditions.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch key {
		case ageKey:
			d.age = max(d.age, spanOf(fields[key]))
		case "min_rollover_age", "min_state_age":
			d.age += spanOf(fields[key])
		case "copy_alias":
		default:
			value, _ := json.Marshal(fields[key]) // it came from JSON
			d.triggers = append(slices.Clip(d.triggers), fmt.Sprintf("%.40s %.40s", key, value))
		}
	}
	return d
}

// addedPattern is one by which the object now reaches indices that it did not.
func addedPattern(now, earlier Object) string {
	patternsOf := func(o Object) []string {
		patterns := texts(o.Body["index_patterns"])
		for _, template := range items(at(o.Body, "policy", "ism_template")) {
			patterns = append(patterns, texts(at(template, "index_patterns"))...)
		}
		return patterns
	}
	before := sets.New(patternsOf(earlier)...)
	for _, pattern := range patternsOf(now) {
		if !before.Has(pattern) {
			return pattern
		}
	}
	return ""
}

var timeValue = regexp.MustCompile(`^([0-9]{1,12})\s*(ms|s|m|h|d)$`)

// spanOf is 0 for what it cannot read, which errs towards a warning.
func spanOf(value any) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	match := timeValue.FindStringSubmatch(strings.ToLower(strings.TrimSpace(fmt.Sprint(value))))
	if match == nil {
		return 0
	}
	unit := map[string]time.Duration{
		"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}[match[2]]
	count, _ := strconv.ParseInt(match[1], 10, 64) // at most twelve digits
	return min(time.Duration(count), century/unit) * unit
}
