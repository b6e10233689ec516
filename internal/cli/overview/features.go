package overview

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
)

func (c *Cluster) renderFeatures(page *screen.Page, now time.Time) {
	page.Gap()
	line := func(style screen.Style, label, text string) {
		if text != "" {
			page.Hanging(style.Of(fmt.Sprintf("%-12s", label)), text)
		}
	}
	line(screen.Bold, "Certificates", c.expiries(now))
	if snapshots := c.Snapshots; snapshots != nil {
		if taken := snapshots.BeforeUpgrade; taken != nil {
			line(screen.Bold, "Snapshot", fmt.Sprintf("%s/%s, of version %s, taken %s ago",
				taken.Repository, taken.Snapshot, taken.Version, duration.ShortHumanDuration(max(0, now.Sub(taken.Time.Time)))))
		}
		line(screen.Bold, "Restored", snapshots.RestoredFrom)
	}
	for _, schedule := range c.Schedules {
		line(screen.Bold, "Schedule", scheduleText(schedule, now))
	}
	if c.Monitoring != nil {
		line(screen.Bold, "Exporter", cmp.Or(c.Monitoring.Message, "ready"))
	}
	if ui := c.Dashboards; ui != nil {
		line(screen.Bold, "Dashboards", strings.TrimPrefix(ui.Version+", "+cmp.Or(ui.Message, "ready"), ", "))
	}
	if c.NetworkPolicy != nil {
		line(screen.Bold, "Network", "policies: "+cmp.Or(c.NetworkPolicy.Message, "applied"))
	}
	for _, decision := range c.Autoscaling {
		line(screen.Bold, "Autoscaling", fmt.Sprintf("%s, %d x %s: %s%s",
			decision.Name, decision.Count, &decision.Size, decision.Message, bracketed(string(decision.State))))
	}
	for _, notice := range c.Notices {
		line(screen.Yellow, "Notice", notice.Message+bracketed(notice.Reason))
	}
}

func scheduleText(schedule v1.SnapshotScheduleStatus, now time.Time) string {
	text := schedule.Name + ", no snapshot yet"
	if ended := schedule.LastSuccessTime; ended != nil {
		text = fmt.Sprintf("%s, last succeeded %s ago", schedule.Name,
			duration.ShortHumanDuration(max(0, now.Sub(ended.Time))))
	}
	if next := schedule.NextScheduleTime; next != nil && next.After(now) {
		text += ", next in " + duration.ShortHumanDuration(next.Sub(now))
	}
	if schedule.Message != "" {
		text += ": " + schedule.Message
	}
	return text
}

func (c *Cluster) expiries(now time.Time) string {
	var expiries []string
	for _, certificate := range c.Certificates {
		if left := certificate.NotAfter.Sub(now); left > 0 {
			expiries = append(expiries, certificate.Name+" "+duration.ShortHumanDuration(left)+" left")
		} else {
			expiries = append(expiries, certificate.Name+" EXPIRED")
		}
	}
	return strings.Join(expiries, ", ")
}
