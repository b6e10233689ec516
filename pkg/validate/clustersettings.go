package validate

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var clusterSettingsPath = specPath.Child("clusterSettings")

var clusterSettingRules = []rule{
	{"cluster-settings", clusterSettings, firm,
		"In `clusterSettings`: a setting that the operator relies on; one that is static, an index's, the other " +
			"engine's, removed or given twice; a wildcard; a credential."},
	{"cluster-setting-values", clusterSettingValues, overridable,
		"In `clusterSettings`: a value of the wrong type or unit, or disk watermarks out of order or in mixed units."},
	{"needless-restart", needlessRestart, advisory, "An edit of `spec.config` that changes only dynamic settings."},
}

var plainSetting = regexp.MustCompile(`^[-\w]+(\.[-\w]+)*$`)

func (e *edit) clusterSettings() []writtenSetting {
	if e.releaseErr != nil {
		return nil
	}
	return settingsOfConfig(clusterSettingsPath, "", e.spec.ClusterSettings)
}

func clusterSettings(e *edit) {
	seen := sets.New[string]()
	for _, setting := range e.clusterSettings() {
		if seen.Has(setting.key) {
			e.refuseSetting(setting, "is given twice, with different nesting; keep one")
		} else if problem := e.clusterSettingProblem(setting); problem != "" {
			e.refuseSetting(setting, "%s", problem)
		}
		seen.Insert(setting.key)
	}
}

func (e *edit) clusterSettingProblem(setting writtenSetting) string {
	key := setting.key
	why, relied := e.release.ReliedOnSetting(key)
	dynamic, known := engine.DynamicSetting(key)
	other, foreign := e.release.ForeignSetting(key)
	removal, removed := e.release.RemovedSetting(key)
	switch {
	case !plainSetting.MatchString(key) || strings.HasPrefix(key, "archived."):
		return "is not the name of one setting; write words with single dots between them, and no wildcard"
	case strings.HasPrefix(key, "persistent.") || strings.HasPrefix(key, "transient."):
		return "starts with a level of the engine's API; leave that out, since all are stored as persistent"
	case relied:
		return "is left to the operator; remove it (" + why + ")"
	case engine.KeystoreOnly(key) || engine.IsCredential(key) || addressWithCredential.MatchString(setting.value):
		return "holds a credential, which everybody who can read the SearchCluster would see; use spec.secureSettings"
	case e.release.IndexSetting(key):
		return "is a setting of an index; put it in an index template"
	case foreign:
		return fmt.Sprintf("is a setting of %s, which %s does not know; remove it", other, e.spec.Engine)
	case removed:
		return fmt.Sprintf("is gone since %s at the latest; remove it before the upgrade", removal.In)
	case known && !dynamic:
		return "cannot be changed in a running cluster; move it to spec.config, which restarts the nodes"
	}
	return ""
}

func clusterSettingValues(e *edit) {
	// The watermarks that are not given here come from the nodes' own settings.
	profile, written := engine.NodeProfile{Settings: map[string]string{}}, map[string]writtenSetting{}
	for _, setting := range settingsOfConfig(specPath.Child("config"), "", e.spec.Config) {
		profile.Settings[setting.key] = setting.value
	}
	for _, setting := range e.clusterSettings() {
		profile.Settings[setting.key], written[setting.key] = setting.value, setting
		if problem := e.unreadableValue(setting.key, setting.value); problem != "" {
			e.refuseSetting(setting, "%s", problem)
		}
	}
	if len(written) == 0 {
		return
	}
	for _, flaw := range e.release.WatermarkFlaws(profile) {
		if setting, here := written[flaw.Name]; here && flaw.Certain {
			e.refuseSetting(setting, "%s", strings.Replace(flaw.Message, "no node starts so", "the engine refuses that", 1))
		}
	}
}

func needlessRestart(e *edit) {
	if e.before == nil || e.releaseErr != nil {
		return
	}
	earlier, earlierErr := engine.MergeSettings(e.before.Config)
	now, err := engine.MergeSettings(e.spec.Config)
	if err != nil || earlierErr != nil {
		return
	}
	var changed []string
	for _, key := range sets.List(sets.KeySet(earlier).Union(sets.KeySet(now))) {
		if reflect.DeepEqual(earlier[key], now[key]) {
			continue
		}
		// Only a restart takes a setting out of the nodes' files.
		_, relied := e.release.ReliedOnSetting(key)
		if dynamic, _ := engine.DynamicSetting(key); !dynamic || relied || now[key] == nil {
			return
		}
		changed = append(changed, shown(key))
	}
	if len(changed) > 0 && slices.ContainsFunc(e.sets, e.restarts) && !e.restartsWithoutConfig() {
		e.warn(specPath.Child("config"), "this edit restarts the nodes only for dynamic settings (%s); "+
			"spec.clusterSettings would spare the restart", list.Abridge(changed, 5))
	}
}

// restartsWithoutConfig reports whether the edit would restart nodes even if it left spec.config as it was.
func (e *edit) restartsWithoutConfig() bool {
	cluster := *e.cluster
	cluster.Spec.Config = e.before.Config
	without := newEdit(&cluster, e.before, e.facts)
	return slices.ContainsFunc(without.sets, without.restarts)
}
