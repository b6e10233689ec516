package sim

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// script is a case: one command a line.
type script []string

func parseScript(text string) script {
	var lines script
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// run plays a script, and then checks how the cluster ends. It returns nil if all held.
func (s script) run(seed uint64, trace io.Writer) (failure *violation) {
	defer func() {
		if cause := recover(); cause != nil {
			var known bool
			if failure, known = cause.(*violation); !known {
				// One run must not end a long sweep, and a panic can be shrunk like any failure.
				failure = &violation{noPanic, fmt.Sprintf("%v\n%s", cause, debug.Stack())}
			}
		}
	}()
	w := newWorld(seed, trace)
	for _, line := range s {
		w.logf("> %s", line)
		w.do(strings.Fields(line))
	}
	w.finish()
	return nil
}

type words []string

func (a words) at(i int) string {
	if i < len(a) {
		return a[i]
	}
	return ""
}

func (a words) number(i int) int {
	number, err := strconv.Atoi(a[i])
	if err != nil {
		panic("the script has " + a[i] + " for a number")
	}
	return number
}

// count is nil if the word is left out.
func (a words) count(i int) *int32 {
	if i >= len(a) {
		return nil
	}
	return new(int32(a.number(i)))
}

var commands = map[string]func(*world, words){
	"apply": func(w *world, a words) {
		if refusal := w.submit(edited(w.manifest, a)); refusal != "" {
			w.violate(expectation, "the edit is refused: %s", refusal)
		}
	},
	"refused": func(w *world, a words) {
		if len(w.admission(edited(w.manifest, a)).Errors) == 0 {
			w.violate(expectation, "the edit is admitted: %s", a)
		}
	},
	"try":   func(w *world, a words) { w.submit(edited(w.manifest, a)) },
	"force": func(w *world, a words) { w.force(edited(w.manifest, a)) },

	"settle": func(w *world, _ words) { w.settle() },
	"wait": func(w *world, a words) {
		ticks := a.number(0)
		w.runUntil(func() bool { ticks--; return ticks < 0 || w.idle > 0 && w.ready() })
	},
	"until": func(w *world, a words) {
		if !w.runUntil(func() bool { return w.holds(a) }) {
			w.violate(expectation, "it never comes to %s; the status says %s", a, w.waitingFor())
		}
	},
	"expect": func(w *world, a words) {
		if w.settle(); !w.holds(a) {
			w.violate(expectation, "%s does not hold; the status says %s", a, w.waitingFor())
		}
	},
	"check-blocker": func(w *world, _ words) { w.settle(); w.checkBlocker() },
	"omit":          (*world).omit,
	"waive":         func(w *world, a words) { w.waived[a[0]] = true },

	"noise": func(w *world, a words) {
		has := func(kind string) bool { return slices.Contains(a, kind) }
		w.crashes, w.lostReplies, w.staleCaches = has("crashes"), has("lost-replies"), has("stale-caches")
		w.engineErrors, w.races, w.slow = has("engine-errors"), has("races"), has("slow")
		w.latePasses = has("late-passes")
	},
	"on":             func(w *world, a words) { w.on[a[0]] = true },
	"new-controller": func(w *world, _ words) { w.startController() },
	"off":            func(w *world, a words) { delete(w.on, a[0]) },
	"evict":          (*world).evict,
	"kill":           (*world).kill,
	"delete-pvc":     (*world).deletePVC,
	"lose-pvc":       (*world).losePVC,
	"wipe":           (*world).wipe,
	"delete":         (*world).deleteCluster,
	"swap-uuid":      (*world).swapUUID,
	"tamper":         (*world).tamper,
	"index":          (*world).createIndex,
	"setting":        (*world).setSetting,
	"task":           (*world).startTask,
	"shutdown":       (*world).userShutdown,
	"desire":         func(w *world, a words) { w.cluster().Desired = search.Desired{History: a[0], Version: 1} },
	"bootstrap-again": func(w *world, _ words) {
		w.formations++
		w.force(edited(w.manifest, words{"annotate", "bootstrap-again", w.cluster().UUID}))
	},
}

func (w *world) do(a words) {
	switch {
	case a[0] == "mid-pass":
		w.during(&w.midPass, a[1:])
	case a[0] == "mid-read":
		w.during(&w.midRead, a[1:])
	case commands[a[0]] == nil:
		panic("the script has an unknown command: " + a[0])
	default:
		commands[a[0]](w, a[1:])
	}
}

// facts are what `until` and `expect` can ask about. `not` turns one round.
var facts = map[string]func(*world, words) bool{
	"ready":   func(w *world, _ words) bool { return w.ready() },
	"waits":   func(w *world, a words) bool { return containsAll(w.waitingFor(), a) },
	"stalled": func(w *world, a words) bool { return w.stalled() && containsAll(w.waitingFor(), a) },
	"health":  func(w *world, a words) bool { return w.cluster().Health() == a[0] },
	"runs": func(w *world, a words) bool {
		node := w.seat(a[0], &v1.SearchClusterSpec{}).node
		return node.Joined() && (len(a) == 1 || node.Version.String() == a[1])
	},
	"upgraded": func(w *world, a words) bool {
		upgraded := func(s seat) bool { return s.serving() && s.node.Version.String() == w.manifest.Spec.Version }
		return len(w.seats().where(upgraded)) >= a.number(0)
	},
	"stopping": func(w *world, a words) bool {
		pods := w.podsNamed(strings.Replace(a[0], "any", "all", 1))
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	},
	"pod":      func(w *world, a words) bool { return w.pod(a[0]) != nil },
	"claim":    func(w *world, a words) bool { return w.pvc(a[0]) != nil },
	"capacity": func(w *world, a words) bool { return w.pvc(a[0]).Status.Capacity.Storage().String() == a[1] },
	"draining": func(w *world, _ words) bool { return w.cluster().Filters(drainSetting) },
	"shutdown": func(w *world, a words) bool {
		return w.cluster().ShutdownOf(w.volumes[w.pvcName(a[0])].NodeID).Type == strings.ToUpper(a.at(1))
	},
	"transient":    func(w *world, a words) bool { return w.cluster().Transient[a[0]] == a.at(1) },
	"desired":      func(w *world, a words) bool { return len(w.cluster().Desired.Names) == a.number(0) },
	"capabilities": func(w *world, a words) bool { return fmt.Sprint(w.stored().Status.Capabilities) == fmt.Sprint(a) },
	// node-waits takes a pod, and words of its own wait.
	"node-waits": func(w *world, a words) bool {
		return slices.ContainsFunc(w.stored().Status.PendingNodes, func(node v1.PendingNode) bool {
			return node.Name == a[0] && containsAll(node.Message, a[1:])
		})
	},
	"notice": func(w *world, a words) bool {
		return slices.ContainsFunc(w.stored().Status.Notices, func(notice v1.Notice) bool { return notice.Reason == a[0] })
	},
	"minimum": func(w *world, a words) bool {
		return w.cluster().Transient[minimumSetting] == a[0] && w.publishedMinimum() == a.number(0)
	},
	"voters":   func(w *world, a words) bool { return len(w.cluster().Voters) == a.number(0) },
	"clusters": func(w *world, a words) bool { return len(w.engine.Clusters) == a.number(0) },
	"old-indices": func(w *world, _ words) bool {
		return w.stored().Status.Facts != nil && w.stored().Status.Facts.OldIndexCount > 0
	},
	"status":        (*world).statusIs,
	"uuid-recorded": (*world).uuidRecorded,
	"intact":        func(w *world, _ words) bool { return w.losses() == losses{} },
	"most-down":     func(w *world, a words) bool { return w.mostDown == a.number(0) },
	"restarts": func(w *world, a words) bool {
		total := 0
		for _, count := range w.restarts {
			total += count
		}
		return total == a.number(0)
	},
}

const drainSetting = "cluster.routing.allocation.exclude.shardwarden_node"

func (w *world) holds(a words) bool {
	if a[0] == "not" {
		return !w.holds(a[1:])
	}
	return facts[a[0]](w, a[1:])
}

func containsAll(text string, parts words) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
