package validate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var settingRules = sparingRunningNodes([]rule{
	{"keystore-settings", keystoreSettings, firm,
		"A setting that the engine reads only from its keystore given outside it, or the reverse."},
	{"setting-values", settingValues, overridable,
		"A value of the wrong type or unit, such as `512Mi` for `512mb`, " +
			"a count of threads, processors or shards below the least, or a malformed name of an attribute or logger."},
	{"setting-variables", settingVariables, overridable,
		"A `${VARIABLE}` that the pod does not define. One that would be empty, that the engine does not expand, " +
			"or that your image, command or injector may define, gives a warning."},
	{"disk-watermarks", flawsBy(engine.Release.WatermarkFlaws), overridable,
		"Disk watermarks out of order or in mixed units, or that keep a whole volume free."},
	{"blocking-settings", flawsBy(engine.Release.ConflictFlaws), overridable,
		"Allocation or recovery switched off, settings that rule each other out, a realm without its own order, " +
			"or more processors than the CPU limit."},
	{"recovery-counts", recoveryCounts, overridable,
		"A `gateway.recover_after_*` count above the number of nodes. " +
			"A `gateway.expected_*` count above it gives a warning."},
	{"awareness", awareness, overridable,
		"Awareness of an attribute that no data node has. " +
			"One that only some have, or a forced value that none has, gives a warning."},
	{"allocation-filters", allocationFilters, overridable, "An allocation filter that leaves no data node."},
	{"memory-lock", memoryLock, advisory,
		"The setting `bootstrap.memory_lock`, which works only on hosts that set no limit on locked memory."},
	{"writable-paths", writablePaths, overridable,
		"Logs, a repository or a temporary directory on no writable volume. A heap dump or crash log there gives a warning."},
	{"mounted-files", mountedFiles, overridable,
		"A certificate, key store or Java agent that neither the vendor's image nor a volume has. " +
			"One that an injector may bring gives a warning."},
	{"needed-plugins", neededPlugins, overridable,
		"A repository or setting without its plugin. With an image of your own, which may have it, that gives a warning."},
	{"java-flags", javaFlags, overridable,
		"A Java option that is malformed, that the image's Java lacks, that selects a second garbage collector " +
			"or that fails a bootstrap check. One that does nothing, or that a Java of your own may have, gives a warning."},
})

func keystoreSettings(e *edit) {
	for _, setting := range e.settings() {
		if engine.KeystoreOnly(setting.key) {
			e.refuseSetting(setting, "is read only from the keystore, "+
				"and a node does not start with it anywhere else; "+
				"put it in a Secret, and name that in secureSettings")
		}
	}
	check := func(holder *field.Path, set string, sources []v1.SecureSettings) {
		for i, source := range sources {
			for j, entry := range source.Entries {
				if key := cmp.Or(entry.Setting, entry.Key); engine.ConfigOnly(key) {
					e.refuse(holder.Child("secureSettings").Index(i).Child("entries").Index(j),
						"%s is no secure setting, and a node does not start with it in its keystore; "+
							"put it in config", key).
						about(set, "entry", key)
				}
			}
		}
	}
	check(specPath, "", e.spec.SecureSettings)
	for _, set := range e.sets {
		check(set.path, set.Name, set.SecureSettings)
	}
}

func settingValues(e *edit) {
	// Node sets share most of their settings.
	checked := map[[3]string]bool{}
	for _, n := range e.engineNodes() {
		for _, key := range n.keys {
			mention := [3]string{n.written[key].set, key, n.Settings[key]}
			if checked[mention] {
				continue
			}
			checked[mention] = true
			if message := e.unreadableValue(key, n.Settings[key]); message != "" {
				e.refuseOn(n, key, message)
			}
		}
	}
}

func recoveryCounts(e *edit) {
	kinds := []struct {
		word string
		has  func(engine.Roles) bool
	}{
		{"nodes", func(roles engine.Roles) bool { return roles.Master() || roles.Data() }},
		{"data_nodes", engine.Roles.Data},
		{"master_nodes", engine.Roles.Master},
	}
	for _, n := range e.engineNodes() {
		for _, kind := range kinds {
			// Autoscaling may go back to the written count.
			count := nodes(&e.cluster.Spec, kind.has)
			above := fmt.Sprintf("is above the cluster's %d %s", count, strings.ReplaceAll(kind.word, "_", " "))
			key := "gateway.recover_after_" + kind.word
			if threshold, _ := strconv.Atoi(n.Settings[key]); threshold > count {
				message := above + ", so after a full restart no index would come back; lower it, or add nodes"
				if found := e.report(n, engine.Flaw{Name: key, Message: message, Certain: true}); found != nil {
					found.weighing(float64(threshold - count))
				}
			}
			key = "gateway.expected_" + kind.word
			if threshold, _ := strconv.Atoi(n.Settings[key]); threshold > count {
				e.warnOn(n, key, above+", so every full start waits for gateway.recover_after_time; lower it")
			}
		}
	}
}

// memoryLock only warns: the limit comes from the host's container runtime, and no capability lifts it for our user.
func memoryLock(e *edit) {
	const key = "bootstrap.memory_lock"
	for _, n := range e.engineNodes() {
		if n.Settings[key] == "true" {
			e.warnOn(n, key, "works only where the container runtime sets no limit on locked memory, and elsewhere "+
				"the node does not start; remove it: Kubernetes gives a pod no swap unless the host is set up for that")
		}
	}
}
