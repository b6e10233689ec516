package validate

import (
	"maps"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func reservedVolumes(e *edit) {
	for _, set := range e.sets {
		template := set.template()
		for i := range template.Spec.Volumes {
			name, at := template.Spec.Volumes[i].Name, template.path.Child("spec", "volumes").Index(i)
			if name == names.DataVolume || name == names.ClaimTemplate(set.NodeSet) {
				e.refuse(at, "a volume named %s would take the place of the node's data; "+
					"rename it, and describe the data volume in %s", name, set.path.Child("storage")).about(set.Name, name)
			} else if strings.HasPrefix(name, names.VolumePrefix) {
				e.refuse(at, "volumes named %s* belong to the operator; rename it. "+
					"Containers can mount the operator's volumes without declaring them", names.VolumePrefix).about(set.Name, name)
			}
		}
	}
}

func reservedPaths(e *edit) {
	if e.releaseErr != nil {
		return
	}
	for _, set := range e.sets {
		for _, container := range set.template().containers() {
			for i, mount := range container.VolumeMounts {
				if harm := e.harmOf(container, mount); harm != "" {
					e.refuse(container.path.Child("volumeMounts").Index(i), "the mount at %.200s would hide or alter %s",
						mount.MountPath, harm).
						about(set.Name, container.Name, mount.MountPath, mount.Name)
				}
			}
		}
	}
}

// harmOf says what a mount would hide and what to do instead, or returns "".
func (e *edit) harmOf(container writtenContainer, mount corev1.VolumeMount) string {
	if !container.ours() || mount.MountPath == "" {
		return ""
	}
	layout, at := e.release.Layout(), path.Join("/", mount.MountPath)
	data, config := layout.Home+"/data", layout.Home+"/config"
	repeats := func(volume, target string) bool {
		return mount.Name == volume && mount.MountPath == target && !mount.ReadOnly && mount.SubPath+mount.SubPathExpr == ""
	}
	switch {
	case container.init:
		if within(at, names.PrepareRoot) && !strings.HasPrefix(mount.Name, names.VolumePrefix) {
			return "the files from which the configuration is made; mount it outside " + names.PrepareRoot
		}
	case repeats(names.DataVolume, data), repeats(names.ConfigVolume, config):
	case within(at, data) || within(data, at):
		return "the data path " + data + ", so the node would start without its data; " +
			"mount it elsewhere, and describe the data volume in the node set's storage"
	case at == config || at == config+"/"+layout.ConfigFile || at == config+"/jvm.options.d":
		return "the configuration that the operator writes; " +
			"put settings in config, and mount other files one by one or in a directory of their own"
	case path.Dir(at) == layout.Home && slices.Contains([]string{"bin", "lib", "jdk", "modules"}, path.Base(at)):
		return "the engine's own program files, so the node would not start; " +
			"mount single files below it with subPath, or build them into spec.image"
	}
	return ""
}

func within(inner, outer string) bool {
	return inner == outer || strings.HasPrefix(inner, strings.TrimSuffix(outer, "/")+"/")
}

func reservedLabels(e *edit) {
	ofStatefulSets := []string{appsv1.StatefulSetPodNameLabel, appsv1.ControllerRevisionHashLabelKey, appsv1.PodIndexLabel}
	for _, set := range e.sets {
		template := set.template()
		ours := map[string]string{v1.ClusterLabel: e.cluster.Name, names.NodeSetLabel: set.Name}
		check := func(kind string, entries map[string]string) {
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				if kind == "labels" && entries[key] != "" && entries[key] == ours[key] {
					continue
				}
				if strings.HasPrefix(key, names.Prefix) || strings.HasPrefix(key, names.ServiceLabelPrefix) ||
					slices.Contains(ofStatefulSets, key) {
					e.refuse(template.path.Child("metadata", kind).Key(key),
						"is set for each pod by the operator or its StatefulSet, which find pods by it; use a name of your own").
						about(set.Name, kind, key)
				}
			}
		}
		check("labels", template.Labels)
		check("annotations", template.Annotations)
	}
}

func reservedContainers(e *edit) {
	for _, set := range e.sets {
		for _, container := range set.template().containers() {
			if container.ours() && container.Image != "" {
				e.refuse(container.path.Child("image"),
					"an image given here would escape every check of versions and stay behind in an upgrade; put it in spec.image").
					about(set.Name, container.Name, container.Image)
			}
			if container.ours() && container.init && len(container.Command)+len(container.Args) > 0 {
				e.refuse(container.path, "%s writes the node's configuration, so its command and args cannot change; "+
					"add an init container of your own", container.Name).
					about(set.Name, container.Name)
			}
		}
	}
}
