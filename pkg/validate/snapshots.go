package validate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const maxRepositoryBytes = 8 << 10

var (
	snapshotsPath     = specPath.Child("snapshots")
	beforeUpgradePath = snapshotsPath.Child("beforeUpgrade")
	restorePath       = snapshotsPath.Child("restore")
)

// addressWithCredential also matches what no parser would take for a URL. A name without a password is
// a token in HTTP; other schemes put a user or a container there.
var addressWithCredential = regexp.MustCompile(`(?i)https?://[^/]*@|://[^/]*:[^/]*@`)

var snapshotRules = []rule{
	{"repository-settings", repositorySettings, firm,
		"Repository settings of more than 8 KiB, that are not a map or that repeat one; " +
			"an `fs` repository without a `location`."},
	{"repository-credentials", repositoryCredentials, firm, "A key, token or password in a repository's settings."},
	{"shared-repository", sharedRepository, overridable,
		"An `fs` repository outside `path.repo`, or not on one volume that all master and data nodes mount."},
	{"declared-repository", declaredRepository, firm,
		"A snapshot or restore in a repository that is not declared, or a snapshot into a read-only one."},
	{"snapshot-first", snapshotFirst, overridable,
		"An upgrade whose snapshot could not be taken first: " +
			"no node runs, or the same edit brings the repository's path or plugin."},
	{"restore-once", restoreOnce, firm,
		"A restore added to a cluster that has formed, or changed once it is done. " +
			"Retained volumes, or a source that is not read-only, give a warning."},
}

// repository is a repository of the new spec. No message may show a value of its settings but the location.
type repository struct {
	*v1.Repository
	path *field.Path
	// settings is empty if they cannot be read.
	settings map[string]any
}

func (r repository) text(key string) string {
	text, _ := r.settings[key].(string)
	return text
}

func (r repository) readOnly() bool { return r.text("readonly") == "true" || r.Type == "url" }

func snapshotsOf(spec *v1.SearchClusterSpec) *v1.Snapshots {
	if spec == nil {
		return &v1.Snapshots{}
	}
	return cmp.Or(spec.Snapshots, &v1.Snapshots{})
}

func (e *edit) repositories() []repository {
	declared := snapshotsOf(e.spec).Repositories
	found := make([]repository, len(declared))
	for i := range declared {
		found[i] = repository{Repository: &declared[i], path: snapshotsPath.Child("repositories").Index(i)}
		if !oversized(&declared[i]) {
			found[i].settings, _ = engine.MergeSettings(declared[i].Settings) // repositorySettings reports the error
		}
	}
	return found
}

func oversized(r *v1.Repository) bool {
	return r.Settings != nil && len(r.Settings.Raw) > maxRepositoryBytes
}

func (e *edit) repository(name string) (repository, bool) {
	all := e.repositories()
	if i := slices.IndexFunc(all, func(r repository) bool { return r.Name == name }); i >= 0 {
		return all[i], true
	}
	return repository{}, false
}

func repositorySettings(e *edit) {
	for _, r := range e.repositories() {
		path := r.path.Child("settings")
		if oversized(r.Repository) {
			e.refuse(path, "has %d bytes, and the limit is %d; keep only the settings that differ from the engine's defaults",
				len(r.Settings.Raw), maxRepositoryBytes)
			continue
		}
		flat, err := engine.Flatten(r.Settings)
		if err != nil {
			e.refuse(path, "%v", err)
			continue
		}
		seen := map[string]bool{}
		for _, setting := range flat {
			list, _ := setting.Value.([]any)
			switch {
			case seen[setting.Key]:
				e.refuse(path.Key(setting.Key), "is given twice, dotted and nested; keep one")
			case shown(setting.Key) != setting.Key:
				e.refuse(path, "the name that starts %q is malformed; write the name, then a colon, a space and the value",
					shown(setting.Key))
			case slices.ContainsFunc(list, func(item any) bool { _, scalar := item.(string); return !scalar }):
				e.refuse(path.Key(setting.Key),
					"is a list with a map, a list or null in it, which the engine cannot read; list plain values")
			}
			seen[setting.Key] = true
		}
		if r.Type == "fs" && r.text("location") == "" {
			e.refuse(path, "an fs repository needs a location; give it a directory below path.repo")
		}
	}
}

func repositoryCredentials(e *edit) {
	for _, r := range e.repositories() {
		for _, key := range slices.Sorted(maps.Keys(r.settings)) {
			if engine.IsCredential(key) || addressWithCredential.MatchString(fmt.Sprint(r.settings[key])) {
				e.refuse(r.path.Child("settings").Key(key),
					"holds a credential, which everybody who can read the SearchCluster or the engine's state would see; "+
						"remove it, and name a Secret with the client's keystore entries, such as s3.client.default.access_key, "+
						"in spec.secureSettings").about(r.Name, key)
			}
		}
	}
}

func declaredRepository(e *edit) {
	find := func(path *field.Path, name string) (repository, bool) {
		r, declared := e.repository(name)
		if !declared {
			e.refuse(path, "%.100q is not in spec.snapshots.repositories; declare it there", name).about(path.String(), name)
		}
		return r, declared
	}
	findWritable := func(path *field.Path, name string) {
		if r, declared := find(path, name); declared && r.readOnly() {
			e.refuse(path, "repository %s is read-only, so no snapshot could be taken; name another", r.Name).
				about("read-only", path.String(), r.Name)
		}
	}
	snapshots := snapshotsOf(e.spec)
	if snapshots.BeforeUpgrade != nil {
		findWritable(beforeUpgradePath.Child("repository"), snapshots.BeforeUpgrade.Repository)
	}
	for i, schedule := range snapshots.Schedules {
		findWritable(schedulesPath.Index(i).Child("repository"), schedule.Repository)
	}
	if snapshots.Restore != nil {
		find(restorePath.Child("repository"), snapshots.Restore.Repository)
	}
}

func snapshotFirst(e *edit) {
	beforeUpgrade := snapshotsOf(e.spec).BeforeUpgrade
	if beforeUpgrade == nil || e.releaseErr != nil {
		return
	}
	if e.before == nil {
		ran := e.history().highest
		if len(e.facts.Objects.Pods) == 0 && ran.version.Known() && ran.version.Before(e.release.Version()) {
			e.refuse(versionPath, "%s has data of %s, and the nodes would upgrade it before any could take a snapshot; "+
				"start on %s, and raise the version once the cluster is Ready",
				ran.where, ran.version, ran.version).alwaysNew()
		}
		return
	}
	r, declared := e.repository(beforeUpgrade.Repository)
	if !declared || !e.versionsComparable() || !e.versionBefore().Before(e.release.Version()) {
		return
	}
	const message = "the snapshot before the upgrade is taken by the pods that run now, and they lack %s; " +
		"apply that first, and raise the version once the cluster is Ready"
	for _, set := range e.sets {
		if set.before == nil || set.before.Count == 0 || !usesRepositories(set) {
			continue
		}
		roots, known := e.repositoryRoots(e.before, set.before)
		if _, below := resolve(r.text("location"), roots); r.Type == "fs" && known && !below {
			e.refuse(versionPath, message, "the path.repo of repository "+r.Name).alwaysNew()
			return
		}
		if plugin := "repository-" + r.Type; slices.Contains(slices.Concat(e.spec.Plugins, set.Plugins), plugin) &&
			!slices.Contains(slices.Concat(e.before.Plugins, set.before.Plugins), plugin) {
			e.refuse(versionPath, message, "the plugin "+plugin).alwaysNew()
			return
		}
	}
}
