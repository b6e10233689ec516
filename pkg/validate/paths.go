package validate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// place is where a path of the engine container lies.
type place struct {
	path string
	// mount is nil for the image's own file system.
	mount    *corev1.VolumeMount
	writable bool
	// empty is true below the top of a volume that starts empty, and that no container of the user's fills.
	empty bool
}

// placeOf resolves a relative path against the home directory, as the engine and its JVM do.
func (e *edit) placeOf(n *node, written string) place {
	home := e.release.Layout().Home
	found := place{path: path.Clean(written)}
	if !path.IsAbs(written) {
		found.path = path.Join(home, written)
	}
	mounts := slices.Concat(n.container.VolumeMounts, e.injectedEngine(n).VolumeMounts)
	for i := range mounts {
		mount := &mounts[i]
		if within(found.path, path.Join("/", mount.MountPath)) &&
			(found.mount == nil || len(mount.MountPath) > len(found.mount.MountPath)) {
			found.mount = mount
		}
	}
	if found.mount == nil {
		context := n.container.SecurityContext
		readOnly := context != nil && ptr.Deref(context.ReadOnlyRootFilesystem, false)
		// Elsewhere the vendor's image belongs to root.
		found.writable = !readOnly && (!e.usesVendorsImage() || within(found.path, home) ||
			within(found.path, "/var/tmp"))
		return found
	}
	found.writable = !found.mount.ReadOnly
	volumes := n.pod().Spec.Volumes
	if i := slices.IndexFunc(volumes, func(volume corev1.Volume) bool {
		return volume.Name == found.mount.Name
	}); i >= 0 {
		found.writable = found.writable && !readOnlySource(&volumes[i].VolumeSource)
		found.empty = volumes[i].EmptyDir != nil && found.path != path.Join("/", found.mount.MountPath) &&
			!n.mayFill(found.mount.Name)
	}
	return found
}

func readOnlySource(source *corev1.VolumeSource) bool {
	return source.ConfigMap != nil || source.Secret != nil || source.Projected != nil || source.DownwardAPI != nil ||
		source.Image != nil ||
		source.PersistentVolumeClaim != nil && source.PersistentVolumeClaim.ReadOnly ||
		source.NFS != nil && source.NFS.ReadOnly
}

// mayFill reports whether something of the user's can write to a volume before the engine starts.
func (n *node) mayFill(volume string) bool {
	return len(n.container.Command)+len(n.container.Args) > 0 || n.mountedByOwnContainer(volume)
}

func (n *node) mountedByOwnContainer(volume string) bool {
	return slices.ContainsFunc(n.template().containers(), func(c writtenContainer) bool {
		return !c.ours() && slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
			return mount.Name == volume
		})
	})
}

func (n *node) notWritable(at place) string {
	return fmt.Sprintf("%.200s is on no writable volume of node set %s; mount one there in the container %s, "+
		"or use a path below logs or /tmp",
		at.path, n.Name, names.EngineContainer)
}

func writablePaths(e *edit) {
	for _, n := range e.engineNodes() {
		for _, key := range []string{"path.logs", "path.shared_data", "node.pidfile", "pidfile",
			repositoryRootsSetting} {
			paths, known := n.list(key)
			for _, written := range paths {
				switch at := e.placeOf(n, written); {
				case !known || at.writable:
				case key != repositoryRootsSetting:
					e.refuseOn(n, key, "keeps the node from starting: "+n.notWritable(at))
				case !usesRepositories(n.nodeSet) && !e.release.MakesRepositoryRoots():
				case at.mount == nil: // a read-only volume does for a repository that is only read
					e.refuseOn(n, key, fmt.Sprintf("names %.200s, which is on no volume of node set %s, "+
						"and cannot be made on its read-only root; "+
						"mount a volume there in the container %s, or give the setting only to the sets that have "+
						"one", at.path, n.Name, names.EngineContainer))
				}
			}
		}
		e.checkScratchMounts(n)
		e.checkJavaPaths(n)
	}
}

func (e *edit) checkScratchMounts(n *node) {
	written := n.template().engine()
	for i, mount := range written.VolumeMounts {
		at := e.placeOf(n, path.Join("/", mount.MountPath))
		if !at.writable && (at.path == "/tmp" || at.path == e.release.Layout().Home+"/logs") {
			e.refuse(written.path.Child("volumeMounts").Index(i),
				"makes %s read-only, and the node does not start unless it can write there; "+
					"mount a writable volume, or remove the mount", at.path).about(n.Name, at.path)
		}
	}
}

// javaPaths lists the options that name something for the JVM to write. The first group is the option's name.
var javaPaths = []struct {
	option *regexp.Regexp
	// file is true if it is the parent that has to exist, and fatal if the node does not start without the path.
	file, fatal bool
}{
	{regexp.MustCompile(`^(-Djava\.io\.tmpdir)=(.+)$`), false, true},
	{regexp.MustCompile(`^(-Djna\.tmpdir)=(.+)$`), true, false},
	{regexp.MustCompile(`^(-Xloggc):(.+)$`), true, true},
	{regexp.MustCompile(`^(-Xlog):[^:]*:(?:file=)?([^:]*[/.][^:]*)`), true, true},
	{regexp.MustCompile(`^(-XX:HeapDumpPath|-XX:ErrorFile)=(.+)$`), true, false},
}

func (e *edit) checkJavaPaths(n *node) {
	check := func(at *field.Path, name, written string, file, fatal bool) {
		switch cause := e.whyJavaCannotWrite(n, written, file); {
		case cause == "":
		case fatal:
			e.refuse(at, "%s keeps the node from starting: %s", name, cause).about(n.Name, name, written)
		default:
			e.warn(at, "%s names a place where nothing can be written: %s", name, cause)
		}
	}
	name := e.release.TemporaryDirectoryVariable()
	directory, at := n.template().engine().variable(name)
	check(at, name, directory, false, true)
	e.eachJavaVariable(n, func(at *field.Path, options string) {
		for word := range strings.FieldsSeq(options) {
			for _, kind := range javaPaths {
				if match := kind.option.FindStringSubmatch(word); match != nil {
					check(at, match[1], match[2], kind.file, kind.fatal)
				}
			}
		}
	})
}

// whyJavaCannotWrite is empty if the JVM may be able to write to a path. Of a file, only the parent has to exist.
func (e *edit) whyJavaCannotWrite(n *node, written string, file bool) string {
	if written == "" || strings.Contains(written, "$") || within(written, "/dev") || within(written, "/proc") {
		return ""
	}
	target := e.placeOf(n, strings.Trim(written, `"'`))
	directory := target
	if file && target.mount != nil && target.path != path.Join("/", target.mount.MountPath) {
		directory = e.placeOf(n, path.Dir(target.path))
	}
	switch {
	case !target.writable:
		return n.notWritable(target)
	case directory.empty && directory.mount.Name != names.ConfigVolume:
		return fmt.Sprintf("nothing makes the directory %.200s; use %.200s itself",
			directory.path, directory.mount.MountPath)
	}
	return ""
}
