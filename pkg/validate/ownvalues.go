package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// repeatsOurs makes a test of whether a setting has, on every node that gets it, the value that the operator gives.
func (e *edit) repeatsOurs() func(writtenSetting) bool {
	ours := map[string]map[string]string{}
	securityOff := e.release.SecurityOffSettings()
	differs := func(set *nodeSet, setting writtenSetting) bool {
		if ours[set.Name] == nil {
			ours[set.Name] = e.release.OwnValues(engine.Identity{
				Cluster: e.cluster.Name, SeedHost: names.DiscoveryService(e.cluster.Name),
				Zone: set.Zone, Roles: set.roles,
				Name: "${SHARDWARDEN_POD_NAME}", PodUID: "${SHARDWARDEN_POD_UID}", Address: "${SHARDWARDEN_POD_IP}",
				Quorum: "${SHARDWARDEN_QUORUM}",
			}, e.spec.Security.IsEnabled())
			if e.spec.Security.PlainHTTP() {
				for key, value := range e.release.PlainHTTP() {
					ours[set.Name][key] = fmt.Sprint(value)
				}
			}
		}
		value, given := ours[set.Name][setting.key]
		if !given {
			return true
		}
		written := strings.Join(slices.Sorted(strings.SplitSeq(setting.value, ",")), ",")
		// The operator writes the master role under the release's own name for it, whichever the set uses.
		asInSet := setting.key == "node.roles" && setting.inConfig &&
			written == strings.Join(slices.Sorted(slices.Values(set.RoleNames())), ",")
		return written != value && !asInSet
	}
	return func(setting writtenSetting) bool {
		// An entry point may pass this one as an argument too, and an argument that stands twice is fatal.
		if securityOff[setting.key] == "true" && setting.value == "true" && !setting.inConfig {
			return false
		}
		return len(e.sets) > 0 && !slices.ContainsFunc(e.sets, func(set *nodeSet) bool {
			return (setting.set == "" || setting.set == set.Name) && differs(set, setting)
		})
	}
}
