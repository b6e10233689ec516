package preview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/clustersettings"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// featureLines says what changes beside the nodes.
func featureLines(before, after *v1.SearchClusterSpec, now time.Time) []string {
	lines := slices.Concat(clustersettings.Preview(before, after), scheduleLines(before, after, now))
	was := cmp.Or(before, &v1.SearchClusterSpec{})
	return slices.Concat(lines, dashboardsLines(was, after), signOnLines(was, after), serviceLines(was, after),
		switched(was.Monitoring.Enabled, after.Monitoring.Enabled, was.Monitoring, after.Monitoring,
			"starts the exporter", "restarts the exporter", "removes the exporter"),
		switched(was.NetworkPolicy.Enabled, after.NetworkPolicy.Enabled, was.NetworkPolicy, after.NetworkPolicy,
			"closes the cluster's pods to all but the named clients", "changes the NetworkPolicies",
			"deletes the NetworkPolicies"))
}

// switched picks the line for a feature that is turned on, changed or turned off.
func switched(was, is bool, before, after any, on, changed, off string) []string {
	switch {
	case is && !was:
		return []string{on}
	case was && !is:
		return []string{off}
	case was && !equality.Semantic.DeepEqual(before, after):
		return []string{changed}
	}
	return nil
}

func dashboardsLines(before, after *v1.SearchClusterSpec) []string {
	release, err := engine.Lookup(after.Engine, after.Version)
	if err != nil {
		return nil
	}
	name := release.UI().Name
	lines := switched(before.Dashboards != nil, after.Dashboards != nil, []any{before.Dashboards, before.Security.OIDC},
		[]any{after.Dashboards, after.Security.OIDC}, "starts "+name, "updates "+name,
		"removes "+name+"; its saved objects and its key stay")
	if before.Dashboards != nil && after.Dashboards != nil && before.Version != after.Version {
		lines = append(lines, "after the last node, stops "+name+" and starts it on "+after.Version)
	}
	return lines
}

func signOnLines(before, after *v1.SearchClusterSpec) (lines []string) {
	was, is := &before.Security, &after.Security
	logins := func(way string, had, has bool, before, after any) []string {
		return switched(had, has, before, after, "adds logins by "+way, "changes logins by "+way, "ends logins by "+way)
	}
	lines = slices.Concat(logins("OIDC", was.OIDC != nil, is.OIDC != nil, was.OIDC, is.OIDC),
		logins("LDAP", was.LDAP != nil, is.LDAP != nil, was.LDAP, is.LDAP),
		logins("other realms", len(was.Realms) > 0, len(is.Realms) > 0, was.Realms, is.Realms),
		switched(was.PlainHTTP(), is.PlainHTTP(), nil, nil, "serves port 9200 without TLS", "", "serves port 9200 with TLS"))
	if !equality.Semantic.DeepEqual(was.Groups, is.Groups) {
		lines = append(lines, "changes the roles of groups")
	}
	if was.AdminSecretName != is.AdminSecretName {
		lines = append(lines, "takes the admin's login from Secret "+names.AdminSecretOf("<cluster>", after))
	}
	return lines
}

func serviceLines(before, after *v1.SearchClusterSpec) (lines []string) {
	byName := func(spec *v1.SearchClusterSpec) map[string]*v1.ExtraService {
		services := map[string]*v1.ExtraService{}
		for i := range spec.Services {
			services[spec.Services[i].Name] = &spec.Services[i]
		}
		return services
	}
	was, is := byName(before), byName(after)
	for _, name := range sets.List(sets.KeySet(was).Union(sets.KeySet(is))) {
		lines = append(lines, switched(was[name] != nil, is[name] != nil, was[name], is[name],
			"adds Service "+name, "changes Service "+name, "deletes Service "+name)...)
	}
	if release, err := engine.Lookup(after.Engine, after.Version); err == nil && before.Version != "" &&
		after.Security.IsEnabled() && !release.Security().Reloads && !sets.KeySet(was).Equal(sets.KeySet(is)) {
		lines = append(lines, "then restarts every node, for the new names in their certificate")
	}
	return lines
}

func scheduleLines(before, after *v1.SearchClusterSpec, now time.Time) (lines []string) {
	earlier, declared := schedule.Of(before), schedule.Of(after)
	for _, one := range declared {
		if runs := schedule.Runs(one); runs != nil && !slices.Contains(earlier, one) {
			lines = append(lines, fmt.Sprintf("schedule %s takes its next snapshot at %s", one.Name,
				runs.Next(now).UTC().Format(time.RFC3339)))
		}
	}
	for _, one := range earlier {
		if !slices.ContainsFunc(declared, func(other v1.SnapshotSchedule) bool { return other.Name == one.Name }) {
			lines = append(lines, "ends schedule "+one.Name+"; its snapshots stay")
		}
	}
	return lines
}
