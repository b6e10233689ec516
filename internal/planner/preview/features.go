package preview

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/clustersettings"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
)

// featureLines says what changes beside the nodes.
func featureLines(before, after *v1.SearchClusterSpec, now time.Time) []string {
	lines := slices.Concat(clustersettings.Preview(before, after), scheduleLines(before, after, now))
	switch was := before != nil && before.Monitoring.Enabled; {
	case after.Monitoring.Enabled && !was:
		lines = append(lines, "starts the exporter")
	case was && !after.Monitoring.Enabled:
		lines = append(lines, "removes the exporter")
	case was && !equality.Semantic.DeepEqual(before.Monitoring, after.Monitoring):
		lines = append(lines, "restarts the exporter")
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
