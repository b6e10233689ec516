package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
)

const maxBarWidth, minBarWidth = 30, 10

// Render writes the overview for people, with what matters most first.
func (c *Cluster) Render(page *screen.Page, now time.Time) {
	c.renderHeading(page)
	c.renderProgress(page)
	c.renderBlocker(page)
	c.renderNodeSets(page)
	c.renderNodes(page)
	c.renderFeatures(page, now)
}

func (c *Cluster) renderHeading(page *screen.Page) {
	version := cmp.Or(c.Version, c.DesiredVersion)
	if c.upgrading() {
		version += " -> " + c.DesiredVersion
	}
	page.Words(screen.Bold.Of(c.Namespace+"/"+c.Name+":"), screen.Plain.Of(string(c.Engine)+" "+version))
	if c.Phase == "" {
		return
	}
	phase := map[v1.Phase]screen.Style{v1.PhaseRunning: screen.Green, v1.PhaseStalled: screen.Red}[c.Phase]
	health := map[v1.Health]screen.Style{v1.HealthGreen: screen.Green, v1.HealthRed: screen.Red}[c.Health]
	page.Words(cmp.Or(phase, screen.Yellow).Of(string(c.Phase)+","),
		screen.Plain.Of("health"), cmp.Or(health, screen.Yellow).Of(string(c.Health)+","),
		screen.Plain.Of(cmp.Or(c.AvailableNodes, "no")+" nodes available"))
}

func (c *Cluster) renderProgress(page *screen.Page) {
	page.Gap()
	for _, progress := range c.Progress {
		done := progress.Total - progress.Left
		count := fmt.Sprintf("%d of %d %s", done, progress.Total, progress.Unit)
		if progress.Node != "" {
			count = fmt.Sprintf("%s left on %s: %d", progress.Unit, progress.Node, progress.Left)
		} else if slices.Contains([]string{workRemove, workReplace, workResize, workRestore}, progress.Work) {
			count = fmt.Sprintf("%s left: %d", progress.Unit, progress.Left)
		}
		width := maxBarWidth
		if page.Width > 0 {
			width = min(maxBarWidth, max(minBarWidth, page.Width/3))
		}
		filled := width * done / max(1, progress.Total)
		bar := "[" + strings.Repeat("#", filled) + strings.Repeat("-", width-filled) + "]"
		page.Hanging(screen.Bold.Of(fmt.Sprintf("%-7s", progress.Work)), bar+" "+count)
	}
}

func (c *Cluster) renderBlocker(page *screen.Page) {
	switch blocker := c.Blocker; {
	case blocker != nil && blocker.Stalled:
		page.Hanging(screen.Red.Of("Stalled"), blocker.Message+bracketed(blocker.Reason))
	case blocker != nil:
		page.Hanging(screen.Bold.Of("Waiting"), blocker.Message+bracketed(blocker.Reason))
	}
	if c.Paused {
		page.Hanging(screen.Yellow.Of("Paused "), "no pod is restarted, drained or removed; "+
			"go on with: kubectl shardwarden resume "+c.Name+" -n "+c.Namespace)
	}
	if !c.Current {
		page.Hanging(screen.Yellow.Of("Behind "),
			"the controller has not yet reported on the latest spec; if this lasts, run: kubectl shardwarden doctor")
	} else if c.Contradicted {
		page.Hanging(screen.Yellow.Of("Behind "),
			"fewer pods are ready than the controller last reported; if this lasts, run: kubectl shardwarden doctor")
	}
}

func bracketed(reason string) string {
	if reason == "" {
		return ""
	}
	return " [" + reason + "]"
}

func (c *Cluster) renderNodeSets(page *screen.Page) {
	rows := [][]string{{"NODE SET", "AVAILABLE", "UPDATED", "ROLES"}}
	for _, set := range c.NodeSets {
		roles := cmp.Or(strings.Join(set.Roles, ", "), "coordinating only")
		if set.Roles == nil {
			roles = "(being removed)"
		}
		outOfDesired := "/" + strconv.Itoa(int(set.Desired))
		available, updated := strconv.Itoa(int(set.Available)), strconv.Itoa(int(set.Updated))
		rows = append(rows, []string{set.Name, available + outOfDesired, updated + outOfDesired, roles})
	}
	page.Gap()
	page.Table(rows)
}

func (c *Cluster) renderNodes(page *screen.Page) {
	if len(c.Nodes) == 0 {
		return
	}
	rows, elected := [][]string{{"NODE", "VERSION", "POD", "NEXT", "WAITS FOR"}}, false
	for _, node := range c.Nodes {
		name := node.Name
		if node.ElectedMaster {
			name, elected = name+"*", true
		}
		rows = append(rows, []string{
			name, cmp.Or(node.Version, "-"), cmp.Or(node.Pod, "?"), cmp.Or(string(node.Step), "-"), node.Message,
		})
	}
	page.Gap()
	page.Table(rows)
	if elected {
		page.Words(screen.Plain.Of("* elected master"))
	}
}
