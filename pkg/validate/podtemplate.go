package validate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var listIndex = regexp.MustCompile(`\[[0-9]+\]`)

// cannotMerge stands for the merge's own message, which quotes the whole list item, secrets included.
const cannotMerge = "cannot be merged over the operator's template; give every list item its key: " +
	"name for containers, variables and volumes, mountPath for mounts, " +
	"containerPort for ports and topologyKey for spreading"

func readableTemplate(e *edit) {
	for _, set := range e.sets {
		for _, problem := range set.template().problems {
			e.refuse(problem.path, "%s", problem.message).about(set.Name, listIndex.ReplaceAllString(problem.path.String(), ""))
		}
		if len(set.template().problems) == 0 && e.releaseErr == nil && set.pod() == nil && e.settingsMerge(set) {
			e.refuse(set.template().path, "%s", cannotMerge).about(set.Name)
		}
	}
}

func (e *edit) settingsMerge(set *nodeSet) bool {
	_, err := engine.MergeSettings(e.spec.Config, set.Config)
	return err == nil
}

func validPod(e *edit) {
	for _, set := range e.sets {
		template := set.template()
		e.validMetadata(set)
		e.validNames(set)
		e.validVolumes(set)
		refuse := func(name, message string) {
			e.refuse(template.path.Child("spec", name), "%s", message).about(set.Name, name)
		}
		if policy := template.Spec.RestartPolicy; policy != "" && policy != corev1.RestartPolicyAlways {
			refuse("restartPolicy", "must be Always in a StatefulSet; remove it")
		}
		if template.Spec.ActiveDeadlineSeconds != nil {
			refuse("activeDeadlineSeconds", "is not allowed in a StatefulSet; remove it")
		}
		if len(template.Spec.EphemeralContainers) > 0 {
			refuse("ephemeralContainers", "cannot be part of a template; add them to a running pod with `kubectl debug`")
		}
		for _, container := range template.containers() {
			e.validVariables(set, container)
			e.distinctMounts(set, container)
			if container.Image == "" && !container.ours() {
				e.refuse(container.path.Child("image"), "the container %.63q has no image; "+
					"give it one, or, to change the operator's own, name it %s under containers or %s under initContainers",
					shown(container.Name), names.EngineContainer, names.PrepareContainer).about(set.Name, "image", container.Name)
			}
		}
	}
}

func (e *edit) validMetadata(set *nodeSet) {
	template := set.template()
	for _, key := range slices.Sorted(maps.Keys(template.Labels)) {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(template.Labels[key])) > 0 {
			e.refuse(template.path.Child("metadata", "labels").Key(key),
				"is not a valid label; in its name and value use at most 63 letters, digits, '-', '_' and '.', "+
					"with a letter or digit at each end").about(set.Name, "label", key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(template.Annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			e.refuse(template.path.Child("metadata", "annotations").Key(key),
				"is not a valid name; use at most 63 letters, digits, '-', '_' and '.' after an optional domain and '/'").
				about(set.Name, "annotation", key)
		}
	}
}

func (e *edit) validNames(set *nodeSet) {
	seen := sets.New[string]()
	check := func(path *field.Path, kind, name string, taken bool) {
		switch {
		case len(validation.IsDNS1123Label(name)) > 0:
			e.refuse(path.Child("name"), "%.64q cannot name a %s; use at most 63 lower-case letters, digits and '-'",
				shown(name), kind).about(set.Name, kind, name)
		case taken || seen.Has(kind+name):
			e.refuse(path.Child("name"), "the pod already has a %s named %s; merge the two, or rename one", kind, name).
				about(set.Name, kind, name)
		}
		seen.Insert(kind + name)
	}
	template := set.template()
	for _, container := range template.containers() {
		hasOurName := container.Name == names.EngineContainer || container.Name == names.PrepareContainer
		check(container.path, "container", container.Name, !container.ours() && hasOurName)
	}
	for i := range template.Spec.Volumes {
		check(template.path.Child("spec", "volumes").Index(i), "volume", template.Spec.Volumes[i].Name, false)
	}
}

func mountedVolumes(e *edit) {
	for _, set := range e.sets {
		pod := set.pod()
		if pod == nil {
			continue
		}
		volumes := sets.New(names.DataVolume, names.ClaimTemplate(set.NodeSet))
		for i := range pod.Spec.Volumes {
			volumes.Insert(pod.Spec.Volumes[i].Name)
		}
		for _, container := range set.template().containers() {
			check := func(path *field.Path, volume string) {
				if !volumes.Has(volume) {
					e.refuse(path.Child("name"), "the pod has no volume named %.64q; add it under %s. If a webhook injects it, "+
						"declare it there all the same where you can: from 1.34 on, Kubernetes refuses a StatefulSet with such a mount",
						shown(volume), set.template().path.Child("spec", "volumes")).
						about(set.Name, container.Name, volume)
				}
			}
			for i, mount := range container.VolumeMounts {
				check(container.path.Child("volumeMounts").Index(i), mount.Name)
			}
			for i, device := range container.VolumeDevices {
				check(container.path.Child("volumeDevices").Index(i), device.Name)
			}
		}
	}
}
