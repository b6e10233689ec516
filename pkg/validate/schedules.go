package validate

import (
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/schedule"
)

var schedulesPath = snapshotsPath.Child("schedules")

var scheduleRules = []rule{
	{"snapshot-schedules", snapshotSchedules, firm,
		"A schedule or time zone that cannot be read, or a day that does not exist. " +
			"Runs less than 15 minutes apart give a warning."},
	{"snapshot-retention", snapshotRetention, firm,
		"A `minCount` above `maxCount`, or alone. No retention, or one that keeps fewer than before, gives a warning."},
}

// leapYear is where schedules are tried. The library looks five years ahead, which from there covers every date.
var leapYear = time.Date(2028, time.January, 1, 0, 0, 0, 0, time.UTC)

// readSchedule checks the fields schedule and timeZone below at. It returns nil if the first is refused.
func (e *edit) readSchedule(at *field.Path, expression, timeZone, ifNever string) cron.Schedule {
	zone, err := schedule.Zone(timeZone)
	if err != nil {
		zone = time.UTC
		e.refuse(at.Child("timeZone"), "%.64q is not a time zone; write a name such as Europe/Berlin or UTC", timeZone)
	}
	starts, err := schedule.Parse(expression, zone)
	switch {
	case err != nil:
		e.refuse(at.Child("schedule"), "cannot be read: %.200v; write the five fields of cron, such as "+
			`"0 2 * * 6" for 02:00 on Saturdays, where Sunday is 0`, err)
	case starts.Next(leapYear).IsZero():
		e.refuse(at.Child("schedule"), "names a day that does not exist, so %s; correct it", ifNever)
	default:
		return starts
	}
	return nil
}

func snapshotSchedules(e *edit) {
	for i, declared := range snapshotsOf(e.spec).Schedules {
		at := schedulesPath.Index(i)
		runs := e.readSchedule(at, declared.Schedule, declared.TimeZone, "no snapshot would ever be taken")
		if runs == nil {
			continue
		}
		first := runs.Next(leapYear)
		if second := runs.Next(first); !second.IsZero() && second.Sub(first) < 15*time.Minute {
			e.warn(at.Child("schedule"), "has runs only %.0f min apart, and restarts wait while a snapshot runs; "+
				`if you meant one run an hour or a day, give the minute, as in "0 3 * * *"`, second.Sub(first).Minutes())
		}
	}
}

func snapshotRetention(e *edit) {
	for i, declared := range snapshotsOf(e.spec).Schedules {
		at, retention := schedulesPath.Index(i).Child("retention"), declared.Retention
		limited := retention.MaxCount > 0 || retention.MaxAge != ""
		earlier, existed := e.scheduleBefore(declared)
		switch {
		case retention.MaxCount > 0 && retention.MinCount > retention.MaxCount:
			e.refuse(at.Child("minCount"), "is above maxCount, which is %d; lower it, or raise that", retention.MaxCount)
		case retention.MinCount > 0 && retention.MaxAge == "":
			e.refuse(at.Child("minCount"), "would do nothing without maxAge; add that, or remove it")
		case !limited && !existed:
			e.warn(at, "is not set, so the repository grows without end; give maxAge or maxCount")
		case existed && keepsFewer(retention, earlier.Retention):
			e.warn(at, "keeps fewer snapshots than before, and the others are deleted at once and for good")
		}
	}
}

func (e *edit) scheduleBefore(declared v1.SnapshotSchedule) (v1.SnapshotSchedule, bool) {
	for _, earlier := range snapshotsOf(e.before).Schedules {
		if earlier.Name == declared.Name && earlier.Repository == declared.Repository {
			return earlier, true
		}
	}
	return v1.SnapshotSchedule{}, false
}

func keepsFewer(now, before v1.SnapshotRetention) bool {
	fewer := now.MaxCount > 0 && (before.MaxCount == 0 || now.MaxCount < before.MaxCount)
	younger := now.AgeLimit() > 0 &&
		(before.AgeLimit() == 0 || now.AgeLimit() < before.AgeLimit() || now.MinCount < before.MinCount)
	return fewer || younger
}
