package recovery

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

// hungRestartEvery keeps a node that hangs again and again, as one with too small a heap does, out of a restart loop.
const hungRestartEvery = 6 * time.Hour

// NotHungAgain restarts a node once for hanging. The next time, a person has to look.
func NotHungAgain(c *cluster, n *node) decision.Verdict {
	last, restarted := c.Observed().Record.HungRestarts[n.Name()]
	if !onlyHung(n) || !restarted || last.UID == n.Pod().UID || c.Since(last.At.Time) > hungRestartEvery {
		return decision.Open()
	}
	return decision.Stall("node %s does not answer, and was restarted for that at %s already; see its log and its "+
		"heap, or restart it again with: kubectl shardwarden restart %s --node %s -n %s",
		n.Name(), last.At.UTC().Format(time.RFC3339), c.Name(), n.Name(), c.Stored().Namespace)
}

// OneHungNodeAtATime is for nodes that hang from a common cause, such as one query. The others may yet recover.
func OneHungNodeAtATime(c *cluster, n *node) decision.Verdict {
	if !onlyHung(n) {
		return decision.Open()
	}
	before := c.Busy().First(func(other *node) bool {
		starting := other.InStatefulSet() && other.JustStarting() && !podstate.Ready(other.Pod())
		return other != n && !other.HostDown() && (other.Departing() || starting)
	})
	if before == nil {
		return decision.Open()
	}
	return decision.Queue("node %s does not answer, and is restarted once %s has started", n.Name(), before.Name())
}

func onlyHung(n *node) bool { return n.Hung() && !n.RestartRequested() && !n.TakesChange() }

// HungRestarts is for the record. Old entries go only when a new one comes, so that a settled cluster gets no write.
func HungRestarts(c *cluster) map[string]record.PodRestart {
	restarts := c.Observed().Record.HungRestarts
	for _, n := range c.Restarts().All(onlyHung) {
		recent := map[string]record.PodRestart{}
		for name, restart := range restarts {
			if c.Since(restart.At.Time) <= hungRestartEvery {
				recent[name] = restart
			}
		}
		if recent[n.Name()].UID != n.Pod().UID {
			recent[n.Name()] = record.PodRestart{UID: n.Pod().UID, At: metav1.NewTime(c.Now()).Rfc3339Copy()}
		}
		restarts = recent
	}
	return restarts
}
