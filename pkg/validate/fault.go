package validate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// fault is a finding, with what it takes to recognise it in an earlier spec.
type fault struct {
	Finding
	spec     *v1.SearchClusterSpec
	advice   bool
	fresh    bool
	subject  []string
	severity float64
}

// about names what is at fault, such as a node set and a setting, in terms that survive other edits.
// It takes the place of the field and its value.
func (f *fault) about(subject string, more ...string) *fault {
	f.subject = append([]string{subject}, more...)
	return f
}

// weighing says how bad the fault is. An edit that raises the severity has made it worse.
func (f *fault) weighing(severity float64) { f.severity = severity }

// alwaysNew is for a fault that rests on a fact about the new spec alone, such as its dry run.
func (f *fault) alwaysNew() { f.fresh = true }

func (f *fault) with(note string) Finding {
	return Finding{Rule: f.Rule, Field: f.Field, Message: f.Message + note}
}

func (f *fault) identity() string {
	if f.subject != nil {
		return strings.Join(f.subject, "\x00")
	}
	return fieldIdentity(f.spec, f.Field)
}

// fieldIdentity is a field's path and value, with list items called by name so that order plays no part.
func fieldIdentity(spec *v1.SearchClusterSpec, path string) string {
	var value any
	if data, err := json.Marshal(map[string]any{"spec": spec}); err != nil || json.Unmarshal(data, &value) != nil {
		return path
	}
	steps := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for i, step := range steps {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(list) {
			value = list[index]
			item, _ := value.(map[string]any)
			if name, named := item["name"].(string); named {
				steps[i] = name
			}
		}
	}
	data, _ := json.Marshal(value) // it came from JSON
	return strings.Join(steps, ".") + "=" + string(data)
}

// precedents is the specs that came before an edit, each validated as an edit of the spec in force.
type precedents struct {
	edits []*edit
	// worst holds, by rule and identity, the highest severity among their faults.
	worst map[string]map[string]float64
}

func earlierEdits(current *edit, stored *v1.SearchCluster) precedents {
	specs := []*v1.SearchClusterSpec{current.facts.LastGoodSpec}
	if stored != nil {
		specs = append(specs, &stored.Spec)
	}
	earlier := precedents{worst: map[string]map[string]float64{}}
	for _, spec := range slices.DeleteFunc(specs, func(spec *v1.SearchClusterSpec) bool { return spec == nil }) {
		cluster := *current.cluster
		cluster.Spec = *spec
		earlier.edits = append(earlier.edits, newEdit(&cluster, current.before, current.facts))
	}
	return earlier
}

// had reports whether an earlier spec had the same fault, at least as badly.
func (p precedents) had(rule rule, found *fault) bool {
	if found.fresh || len(p.edits) == 0 {
		return false
	}
	if p.worst[rule.name] == nil {
		p.worst[rule.name] = p.faultsOf(rule)
	}
	worst := p.worst[rule.name]
	if len(worst) == 0 {
		return false
	}
	severity, known := worst[found.identity()]
	return known && found.severity <= severity
}

func (p precedents) faultsOf(rule rule) map[string]float64 {
	worst := map[string]float64{}
	for _, earlier := range p.edits {
		for _, old := range earlier.run(rule) {
			if old.advice {
				continue
			}
			identity := old.identity()
			if severity, known := worst[identity]; !known || old.severity > severity {
				worst[identity] = old.severity
			}
		}
	}
	return worst
}
