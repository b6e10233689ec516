package validate

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The limits bound the time that the other rules take. The summary in rules.go states them.
const (
	maxNodeSets = 100
	// maxFreeFormBytes is for all configs and pod templates together. The last good spec must fit a ConfigMap.
	maxFreeFormBytes = 512 << 10
	maxConfigBytes   = 64 << 10
	maxDepth         = 32
	maxSettings      = 1000
	maxListItems     = 500
	maxKeyLength     = 512
)

type freeForm struct {
	path   *field.Path
	holder string
	raw    *runtime.RawExtension
	config bool
}

func (e *edit) freeForms() []freeForm {
	var forms []freeForm
	add := func(form freeForm) {
		if form.raw != nil {
			forms = append(forms, form)
		}
	}
	add(freeForm{specPath.Child("config"), "", e.spec.Config, true})
	for _, set := range e.sets {
		add(freeForm{set.path.Child("config"), set.Name, set.Config, true})
		add(freeForm{set.path.Child("podTemplate"), set.Name + "/podTemplate", set.PodTemplate, false})
	}
	return forms
}

func withinLimits(e *edit) {
	exceeds := func(path *field.Path, holder, what string, found, limit int, wayOut string) bool {
		if found > limit {
			e.refuse(path, "has %d %s, and the limit is %d; %s", found, what, limit, wayOut).about(holder, what).weighing(float64(found))
		}
		return found > limit
	}
	const intoFiles = "move large content into a ConfigMap, and mount it"
	forms, total := e.freeForms(), 0
	for _, form := range forms {
		total += len(form.raw.Raw)
	}
	if exceeds(nodeSetsPath, "", "node sets", len(e.sets), maxNodeSets, "use fewer and larger sets") ||
		exceeds(specPath, "", "bytes of settings and pod templates", total, maxFreeFormBytes, intoFiles) {
		return
	}
	for _, form := range forms {
		var tree any
		if decodeKeepingNumbers(form.raw.Raw, &tree) != nil {
			continue // the rule that reads it says why
		}
		var size extent
		size.measure(tree, 0, 0)
		exceeds(form.path, form.holder, "levels of nesting", size.depth, maxDepth, "flatten it")
		exceeds(form.path, form.holder, "items in one list", size.list, maxListItems, "shorten the list")
		if form.config {
			exceeds(form.path, form.holder, "bytes", len(form.raw.Raw), maxConfigBytes, intoFiles)
			exceeds(form.path, form.holder, "values", size.leaves, maxSettings, "keep only the settings that differ from the engine's defaults")
			exceeds(form.path, form.holder, "characters in one setting's name", size.key, maxKeyLength, "shorten the name")
		}
	}
}

// extent is the most that a JSON value holds of each thing.
type extent struct{ depth, list, leaves, key int }

func (x *extent) measure(value any, depth, key int) {
	x.depth, x.key = max(x.depth, depth), max(x.key, key-len("."))
	switch typed := value.(type) {
	case map[string]any:
		for name, child := range typed {
			x.measure(child, depth+1, key+len(".")+len(name))
		}
	case []any:
		x.list = max(x.list, len(typed))
		for _, item := range typed {
			x.measure(item, depth+1, key)
		}
	default:
		x.leaves++
	}
}
