package validate

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const repositoryRootsSetting = "path.repo"

func usesRepositories(set *nodeSet) bool { return set.roles.Master() || set.roles.Data() }

// repositoryRoots is a set's path.repo. It is not known if a variable, or a reference to one, gives it.
func (e *edit) repositoryRoots(spec *v1.SearchClusterSpec, set *v1.NodeSet) (roots []string, known bool) {
	settings, err := engine.MergeSettings(spec.Config, set.Config)
	if err != nil || slices.ContainsFunc(e.settings(), func(s writtenSetting) bool {
		return s.key == repositoryRootsSetting && s.set == set.Name && !s.inConfig
	}) {
		return nil, false
	}
	items, isList := settings[repositoryRootsSetting].([]any)
	if !isList {
		items = []any{settings[repositoryRootsSetting]}
	}
	for _, item := range items {
		text, _ := item.(string)
		if strings.Contains(text, "${") {
			return nil, false
		}
		for root := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			if root = strings.TrimSpace(root); !path.IsAbs(root) {
				root = path.Join(e.release.Layout().Home, root)
			}
			roots = append(roots, path.Clean(root))
		}
	}
	return roots, true
}

// resolve finds a location as the engine does: below the first root that can hold it.
func resolve(location string, roots []string) (directory string, below bool) {
	for _, root := range roots {
		if directory = path.Clean(location); !path.IsAbs(directory) {
			directory = path.Join(root, directory)
		}
		if within(directory, root) {
			return directory, true
		}
	}
	return "", false
}

func sharedRepository(e *edit) {
	if e.releaseErr != nil {
		return
	}
	for _, r := range e.repositories() {
		if r.Type == "fs" && r.text("location") != "" {
			e.checkShared(r)
		}
	}
}

func (e *edit) checkShared(r repository) {
	location := r.path.Child("settings").Key("location")
	var first *nodeSet
	var shared corev1.VolumeSource
	for _, set := range e.sets {
		roots, known := e.repositoryRoots(e.spec, set.NodeSet)
		if set.Count == 0 || !usesRepositories(set) || !known || set.pod() == nil {
			continue
		}
		directory, below := resolve(r.text("location"), roots)
		if !below {
			e.refuse(location, "is not below a path.repo of node set %s, so the engine refuses it; "+
				"list the directory under path.repo in spec.config", set.Name).about(r.Name, set.Name, "root")
			return
		}
		source, readOnly := set.volumeAt(directory)
		switch {
		case source == nil:
			e.refuse(location,
				"%.200s is on no volume that the pods of node set %s share, so snapshots would be incomplete or go with a pod; "+
					"mount one ReadWriteMany PVC there, in the podTemplate of every master and data node set", directory, set.Name).
				about(r.Name, set.Name, "volume")
			return
		case readOnly && !r.readOnly():
			e.refuse(location, "node set %s mounts %.200s read-only; mount it for writing, "+
				"or set the repository's readonly to true", set.Name, directory).about(r.Name, set.Name, "mode")
			return
		case first == nil:
			first, shared = set, *source
		case !equality.Semantic.DeepEqual(shared, *source):
			e.refuse(location, "node sets %s and %s mount different volumes at %.200s; give them the same one",
				first.Name, set.Name, directory).about(r.Name, set.Name, "same")
			return
		}
	}
	if shared.HostPath != nil {
		e.warn(location,
			"is on a hostPath volume, which works only if every host has the same network file system mounted there")
	}
}

// volumeAt finds the user's volume that holds a directory of the engine container. It is nil unless pods can share it.
func (s *nodeSet) volumeAt(directory string) (source *corev1.VolumeSource, readOnly bool) {
	var deepest corev1.VolumeMount
	for _, mount := range s.template().engine().VolumeMounts {
		if within(directory, path.Join("/", mount.MountPath)) && len(mount.MountPath) > len(deepest.MountPath) {
			deepest = mount
		}
	}
	for _, volume := range s.template().Spec.Volumes {
		private := volume.EmptyDir != nil || volume.Ephemeral != nil || volume.ConfigMap != nil || volume.Secret != nil ||
			volume.Projected != nil || volume.DownwardAPI != nil || volume.VolumeSource == corev1.VolumeSource{}
		if volume.Name == deepest.Name && !private {
			pvc := volume.PersistentVolumeClaim
			return &volume.VolumeSource, deepest.ReadOnly || pvc != nil && pvc.ReadOnly
		}
	}
	return nil, false
}
