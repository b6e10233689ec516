package validate

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

func (e *edit) validVariables(set *nodeSet, container writtenContainer) {
	for i, variable := range container.Env {
		at := container.path.Child("env").Index(i)
		if strings.Contains(variable.Name, "=") {
			e.refuse(at.Child("name"), "the name that starts %.64q has a '=' in it; put what follows under value",
				shown(variable.Name)).
				about(set.Name, "variable name", container.Name, variable.Name)
		}
		if variable.Value != "" && variable.ValueFrom != nil {
			e.refuse(at, "has both value and valueFrom, which Kubernetes refuses; keep one").
				about(set.Name, "variable", container.Name, variable.Name)
		}
	}
}

func (e *edit) distinctMounts(set *nodeSet, container writtenContainer) {
	seen := sets.New[string]()
	for i, mount := range container.VolumeMounts {
		at := path.Join("/", mount.MountPath)
		if mount.MountPath != "" && seen.Has(at) {
			e.refuse(container.path.Child("volumeMounts").Index(i).Child("mountPath"),
				"the container already has a mount at %.200s, and one would hide the other; give each a path of its own",
				shown(at)).about(set.Name, "mount", container.Name, at)
		}
		seen.Insert(at)
	}
}

func (e *edit) validVolumes(set *nodeSet) {
	template := set.template()
	for i := range template.Spec.Volumes {
		volume := &template.Spec.Volumes[i]
		// As JSON, a source has one key for each kind that is given, whichever kinds Kubernetes adds.
		var sources map[string]any
		data, err := json.Marshal(&volume.VolumeSource)
		if err == nil {
			err = json.Unmarshal(data, &sources)
		}
		if err == nil && len(sources) > 1 {
			e.refuse(template.path.Child("spec", "volumes").Index(i),
				"has the sources %s, but a volume takes one; make a volume for each",
				strings.Join(slices.Sorted(maps.Keys(sources)), " and ")).about(set.Name, "sources", volume.Name)
		}
	}
}
