package validate

import (
	"encoding/json"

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
	// maxNamesBytes is for a config's settings as a node reads them, with every level of nesting spelt out.
	maxNamesBytes = 128 << 10
	// maxSpecBytes and maxRevisionBytes leave room in a ConfigMap, which holds 1 MiB.
	maxSpecBytes     = 768 << 10
	maxRevisionBytes = 1000 << 10
	// smallSetBytes is a size below which no node set can come near maxRevisionBytes.
	smallSetBytes = 128 << 10
	// maxPVCAnnotationBytes leaves room for our records among the 256 KiB that an object may have.
	maxPVCAnnotationBytes = 192 << 10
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
	add(freeForm{clusterSettingsPath, "/clusterSettings", e.spec.ClusterSettings, true})
	add(freeForm{monitoringPath.Child("podTemplate"), "/monitoring", e.spec.Monitoring.PodTemplate, false})
	if dashboards := e.spec.Dashboards; dashboards != nil {
		// Unlike the engine, they have settings that are lists of maps.
		add(freeForm{dashboardsPath.Child("config"), "/dashboards", dashboards.Config, false})
		add(freeForm{dashboardsPath.Child("podTemplate"), "/dashboards/podTemplate", dashboards.PodTemplate, false})
	}
	for _, form := range e.signOnConfigs() {
		add(form)
	}
	for _, set := range e.sets {
		add(freeForm{set.path.Child("config"), set.Name, set.Config, true})
		add(freeForm{set.path.Child("podTemplate"), set.Name + "/podTemplate", set.PodTemplate, false})
	}
	return forms
}

func withinLimits(e *edit) {
	exceeds := func(path *field.Path, holder, what string, found, limit int, wayOut string) bool {
		if found > limit {
			e.refuse(path, "has %d %s, and the limit is %d; %s", found, what, limit, wayOut).
				about(holder, what).weighing(float64(found))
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
			exceeds(form.path, form.holder, "values", size.leaves, maxSettings,
				"keep only the settings that differ from the engine's defaults")
			exceeds(form.path, form.holder, "characters in one setting's name", size.key, maxKeyLength, "shorten the name")
			exceeds(form.path, form.holder, "bytes in the full names of its settings", size.names, maxNamesBytes,
				"shorten the names")
		}
	}
	for _, set := range e.sets {
		size := 0
		for key, value := range set.Storage.Annotations {
			size += len(key) + len(value)
		}
		exceeds(set.path.Child("storage", "annotations"), set.Name, "bytes of annotations", size,
			maxPVCAnnotationBytes, "shorten them")
	}
	exceeds(specPath, "", "bytes as JSON", jsonSize(e.spec), maxSpecBytes, "shorten its largest fields")
	if len(e.faults) > 0 {
		return // rendering it would take long
	}
	for _, set := range e.sets {
		exceeds(set.path, set.Name, "bytes of rendered pod template and settings", revisionSize(set),
			maxRevisionBytes, intoFiles)
	}
}

func jsonSize(value any) int {
	data, _ := json.Marshal(value) // what cannot be encoded is refused by the rule that reads it
	return len(data)
}

// revisionSize is 0 for a set that is too small to be worth rendering, or that cannot be rendered.
func revisionSize(set *nodeSet) (size int) {
	if jsonSize(set.NodeSet) < smallSetBytes {
		return 0
	}
	inputs, err := set.inputs()
	if err != nil {
		return 0
	}
	revision, err := inputs.Render()
	if err != nil {
		return 0
	}
	for name, content := range revision.ConfigMap().Data {
		size += len(name) + len(content)
	}
	return size
}

// extent is the most that a JSON value holds of each thing.
type extent struct{ depth, list, leaves, key, names int }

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
		x.names += key
	}
}
