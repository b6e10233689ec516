package search

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ArchivedPrefix is put before a stored setting that the elected master does not know.
const ArchivedPrefix = "archived."

// PluginSetting is what OpenSearch 2.x stores by itself, if the network has VendorPlugins.
const PluginSetting = "plugins.index_state_management.template_migration.control"

// retiredSettings are dynamic settings that some major version has removed.
var retiredSettings = map[string]availability{
	minimumMasters: zen,
	PluginSetting:  {never, span{0, 3_000_000}},
	"compatibility.override_main_response_version": {never, span{0, 3_000_000}},
	"indices.breaker.accounting.limit":             {span{0, 8_000_000}, never},
	"xpack.notification.hipchat.default_account":   {span{0, 7_000_000}, never},
	"tracing.apm.enabled":                          {span{8_000_000, 9_000_000}, never},
}

// RetiredSetting names a setting that a user could store on this release, and that a later major version
// archives. It is empty if the model has none.
func (r Release) RetiredSetting() string {
	for _, key := range slices.Sorted(maps.Keys(retiredSettings)) {
		if key != minimumMasters && key != PluginSetting && r.knows(retiredSettings[key]) {
			return key
		}
	}
	return ""
}

// Archived lists the archived settings, with their prefix.
func (c *Cluster) Archived() []string { return archivedIn(c.Persistent, c.Transient) }

func archivedIn(scopes ...map[string]string) (keys []string) {
	for _, stored := range scopes {
		for key := range stored {
			if strings.HasPrefix(key, ArchivedPrefix) {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return keys
}

// archiveUnknown is what a master does when it loads the state from disk, and with each change of a setting.
func (c *Cluster) archiveUnknown() {
	for _, stored := range []map[string]string{c.Persistent, c.Transient} {
		for key, versions := range retiredSettings {
			if value, isStored := stored[key]; isStored && !c.Elected.knows(versions) {
				delete(stored, key)
				stored[ArchivedPrefix+key] = value
			}
		}
	}
}

// runPlugins writes the plugin's setting again whenever it is missing, so clearing it before an upgrade is no use.
func (c *Cluster) runPlugins() {
	due := c.network.VendorPlugins && c.Elected.OpenSearch && c.Elected.Version.major() == 2 &&
		c.Persistent[PluginSetting] == "" && c.ReadOnly() == "" && len(c.Archived()) == 0
	if due && c.network.Happens() {
		c.Persistent[PluginSetting] = "-1"
	}
}

// putSettings applies all of a request or none of it. The change that archives a setting succeeds, and each
// later one fails unless it also deletes all that is archived.
func (c call) putSettings() (any, error) {
	var body struct{ Transient, Persistent map[string]string }
	if err := json.NewDecoder(c.Body).Decode(&body); err != nil {
		return nil, err
	}
	keys := slices.Concat(slices.Collect(maps.Keys(body.Persistent)), slices.Collect(maps.Keys(body.Transient)))
	if err := c.cluster.blocked(); err != nil && (len(keys) != 1 || blockIDs[keys[0]] == "") {
		return nil, err
	}
	persistent, err := c.updated(c.cluster.Persistent, body.Persistent)
	if err != nil {
		return nil, err
	}
	transient, err := c.updated(c.cluster.Transient, body.Transient)
	if err != nil {
		return nil, err
	}
	if maps.Equal(persistent, c.cluster.Persistent) && maps.Equal(transient, c.cluster.Transient) {
		return acknowledged, nil
	}
	if archived := archivedIn(persistent, transient); len(archived) > 0 {
		return nil, fmt.Errorf("unknown setting [%s] please check that any required plugins are installed", archived[0])
	}
	changes := [][2]map[string]string{{c.cluster.Persistent, body.Persistent}, {c.cluster.Transient, body.Transient}}
	for _, change := range changes {
		for key, value := range change[1] {
			c.cluster.Set(change[0], key, value)
		}
	}
	c.cluster.archiveUnknown()
	return acknowledged, nil
}

// updated checks the changes to one scope, and returns what it would hold after them.
func (c call) updated(stored, changes map[string]string) (map[string]string, error) {
	next := map[string]string{}
	maps.Copy(next, stored)
	for key, value := range changes {
		known := key == allocationEnable || key == awarenessAttributes || strings.HasPrefix(key, excludePrefix) ||
			blockIDs[key] != "" ||
			c.cluster.Elected.knows(retiredSettings[key]) || strings.HasPrefix(key, ArchivedPrefix) && value == ""
		if !known {
			return nil, fmt.Errorf("setting [%s], not recognized", key)
		}
		minimum, _ := strconv.Atoi(value)
		if key == minimumMasters && c.cluster.Zen && minimum > len(c.cluster.masters(isMember)) {
			return nil, fmt.Errorf("%s is more than the masters in the cluster", key)
		}
		if next[key] = value; value == "" {
			delete(next, key)
		}
	}
	return next, nil
}
