package validate

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	pluginName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.]*((:[A-Za-z0-9][-A-Za-z0-9_.]*){2})?$`)
	plainText  = regexp.MustCompile(`^[!-~]+$`)
)

// eachPlugin gives no message the plugin itself to show, since a URL could hold a secret.
func (e *edit) eachPlugin(visit func(at *field.Path, plugin string)) {
	for i, plugin := range e.spec.Plugins {
		visit(specPath.Child("plugins").Index(i), plugin)
	}
	for _, set := range e.sets {
		for i, plugin := range set.Plugins {
			visit(set.path.Child("plugins").Index(i), plugin)
		}
	}
}

func pluginNames(e *edit) {
	e.eachPlugin(func(at *field.Path, plugin string) {
		address, err := url.Parse(plugin)
		isURL := err == nil && slices.Contains([]string{"https", "http", "file"}, address.Scheme) && address.Path != ""
		switch {
		case pluginName.MatchString(plugin):
		case !isURL || !plainText.MatchString(plugin):
			e.refuse(at, "is no plugin; "+
				"write a name such as analysis-icu, group:artifact:version, or an https or file URL of a zip file, one to a line")
		case address.User != nil || address.RawQuery != "":
			e.refuse(at, "has a login or a query, which could put a secret into logs and the status; "+
				"use a plain URL, or mount the file into prepare and use a file URL")
		}
	})
	if e.releaseErr != nil {
		return
	}
	for _, set := range e.sets {
		container := set.template().engine()
		for i, mount := range container.VolumeMounts {
			if path.Join("/", mount.MountPath) == e.release.Layout().Home+"/plugins" && len(e.spec.PluginsOf(set.NodeSet)) > 0 {
				e.refuse(container.path.Child("volumeMounts").Index(i),
					"would hide the plugins that the operator installs; remove it, or the list of plugins").about(set.Name)
			}
		}
	}
}

func mentions(plugin, version string) bool {
	return regexp.MustCompile(`(^|[^0-9.])` + regexp.QuoteMeta(version) + `($|[^0-9])`).MatchString(plugin)
}

func pluginVersions(e *edit) {
	if e.before == nil || e.before.Version == e.spec.Version {
		return
	}
	e.eachPlugin(func(at *field.Path, plugin string) {
		if mentions(plugin, e.before.Version) && !mentions(plugin, e.spec.Version) {
			e.refuse(at, "is a plugin for %s, and a node starts only with plugins of its own version; "+
				"change it to %s in the same edit", e.before.Version, e.spec.Version).
				about(plugin, e.spec.Version)
		}
	})
}

func samePlugins(e *edit) {
	e.eachPlugin(func(at *field.Path, plugin string) {
		if strings.HasPrefix(plugin, "http:") {
			e.warn(at, "comes over plain HTTP, and runs with access to all data; use https")
		}
		lacksIt := func(set *nodeSet) bool {
			needsIt := set.Count > 0 && (set.roles.Master() || set.roles.Data())
			return needsIt && !slices.Contains(e.spec.PluginsOf(set.NodeSet), plugin)
		}
		if i := slices.IndexFunc(e.sets, lacksIt); i >= 0 {
			e.warn(at, "is missing from node set %s, and most plugins must be on every master and data node; "+
				"move it to spec.plugins", e.sets[i].Name)
		}
	})
	for _, set := range e.sets {
		if set.before != nil && len(e.spec.PluginsOf(set.NodeSet)) < len(e.before.PluginsOf(set.before)) {
			e.warn(set.path, "loses a plugin, and an index that uses it cannot be opened on these nodes; check that none does")
		}
	}
}
