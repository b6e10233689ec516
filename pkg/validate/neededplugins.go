package validate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// repositoryTypes is the types that the vendors offer, each with the setting that it cannot do without.
var repositoryTypes = map[string]string{"fs": "", "url": "url", "source": "delegate_type", "s3": "bucket",
	"gcs": "bucket", "azure": "", "hdfs": "uri"}

func neededPlugins(e *edit) {
	for _, n := range e.engineNodes() {
		e.checkPluginsOfSettings(n)
		e.checkSecurityPlugin(n)
	}
	for _, r := range e.repositories() {
		// A doubt is raised once, since nothing can settle it.
		isNew := !slices.ContainsFunc(snapshotsOf(e.before).Repositories, func(old v1.Repository) bool {
			return old.Name == r.Name && old.Type == r.Type
		})
		e.checkRepositoryPlugin(r, isNew)
		e.adviseOnRepositoryType(r, isNew)
	}
}

func (e *edit) checkPluginsOfSettings(n *node) {
	for _, key := range n.keys {
		plugin := e.release.SettingPlugin(key, n.Settings[key])
		if lacks, certain := e.lacksPlugin(n, plugin); lacks && (certain || e.podChanges(n.nodeSet)) {
			e.report(n, engine.Flaw{Name: key, Message: needsPlugin(n, plugin), Certain: certain})
		}
	}
}

func (e *edit) checkRepositoryPlugin(r repository, isNew bool) {
	for _, n := range e.engineNodes() {
		plugin := e.release.RepositoryPlugin(r.Type)
		if lacks, certain := e.lacksPlugin(n, plugin); lacks && usesRepositories(n.nodeSet) && (certain || isNew) {
			e.refuse(r.path.Child("type"), "%s %s", r.Type, needsPlugin(n, plugin)).
				about(r.Name, plugin).advice = !certain
			break
		}
	}
}

func (e *edit) adviseOnRepositoryType(r repository, isNew bool) {
	needed, known := repositoryTypes[r.Type]
	offered := slices.Sorted(maps.Keys(repositoryTypes))
	misspelt := nearest(r.Type, offered) != ""
	noPlugins := len(e.spec.Plugins) == 0 && e.usesVendorsImage()
	if !known && isNew && (misspelt || noPlugins) {
		e.warn(r.path.Child("type"), "is no type that the vendors offer, so only a plugin could register it; %s",
			didYouMean(r.Type, offered, "use fs, s3, gcs or azure"))
	} else if needed != "" && r.text(needed) == "" && !oversized(r.Repository) {
		e.warn(r.path.Child("settings"), "has no %s, "+
			"without which the engine does not register a repository of this type; add it", needed)
	}
}

func (e *edit) checkSecurityPlugin(n *node) {
	module := e.placeOf(n, e.release.Layout().SecurityModule)
	written := n.template().engine()
	i := slices.IndexFunc(written.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return module.mount != nil && mount.MountPath == module.mount.MountPath
	})
	if e.spec.Security.IsEnabled() && module.empty && i >= 0 {
		e.refuse(written.path.Child("volumeMounts").Index(i), "hides the security plugin behind an empty volume, "+
			"so the node would not start; remove it, and use spec.plugins").
			about(n.Name, "security")
	}
}

func needsPlugin(n *node, plugin string) string {
	return fmt.Sprintf("needs the plugin %s, which the vendor's image lacks and node set %s does not install; "+
		"add it to spec.plugins", plugin, n.Name)
}

// lacksPlugin is not certain if the plugin may come in a way that the spec does not show. Every node has the plugin "".
func (e *edit) lacksPlugin(n *node, plugin string) (lacks, certain bool) {
	if plugin == "" {
		return false, false
	}
	listed := e.spec.PluginsOf(n.NodeSet)
	if slices.ContainsFunc(listed, func(entry string) bool { return strings.Contains(entry, plugin) }) {
		return false, false
	}
	unnamed := slices.ContainsFunc(listed, func(entry string) bool { return strings.Contains(entry, "/") })
	mounted := slices.ContainsFunc(n.template().engine().VolumeMounts, func(mount corev1.VolumeMount) bool {
		return within(path.Join("/", mount.MountPath), e.release.Layout().Home+"/plugins")
	})
	return true, e.usesVendorsImage() && !unnamed && !mounted && !strings.Contains(n.command, plugin)
}
