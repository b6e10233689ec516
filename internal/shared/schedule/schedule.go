// Package schedule reads the cron schedules of a spec.
package schedule

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // the images have no time zone database

	"github.com/robfig/cron/v3"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

var fiveFields = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

// Zone finds a time zone by name. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("it would depend on where the controller runs")
	}
	return time.LoadLocation(name)
}

// Parse reads the five fields of cron.
func Parse(expression string, zone *time.Location) (cron.Schedule, error) {
	// The library would take a prefix such as TZ=UTC, and panics if nothing follows it.
	if strings.Contains(expression, "=") {
		return nil, errors.New("the time zone has a field of its own")
	}
	parsed, err := fiveFields.Parse(expression)
	if err != nil {
		return nil, err
	}
	parsed.(*cron.SpecSchedule).Location = zone
	return parsed, nil
}

// NextOpening is when the first of some windows opens, which is not after now while one is open. It is zero if none
// ever does. A window that cannot be read never opens.
func NextOpening(windows []v1.MaintenanceWindow, now time.Time) (first time.Time) {
	for _, window := range windows {
		zone, zoneErr := Zone(window.TimeZone)
		starts, scheduleErr := Parse(window.Schedule, zone)
		length, lengthErr := time.ParseDuration(string(window.Duration))
		if errors.Join(zoneErr, scheduleErr, lengthErr) != nil {
			continue
		}
		if opens := starts.Next(now.Add(-length)); !opens.IsZero() && (first.IsZero() || opens.Before(first)) {
			first = opens
		}
	}
	return first
}

// Of lists the snapshot schedules of a spec, which may be nil.
func Of(spec *v1.SearchClusterSpec) []v1.SnapshotSchedule {
	if spec == nil || spec.Snapshots == nil {
		return nil
	}
	return spec.Snapshots.Schedules
}

// Runs is when a schedule's snapshots are due. It is nil if that cannot be read.
func Runs(declared v1.SnapshotSchedule) cron.Schedule {
	zone, zoneErr := Zone(declared.TimeZone)
	runs, err := Parse(declared.Schedule, zone)
	if zoneErr != nil || err != nil {
		return nil
	}
	return runs
}
