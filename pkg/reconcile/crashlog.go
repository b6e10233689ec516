package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/enginelog"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	// maxLogLines reaches back past the stack traces of a crash.
	maxLogLines   = 500
	maxLogBytes   = 1 << 20
	maxCauseBytes = 500
	// crashKnownFor is long, since the log of a run that has ended does not change.
	crashKnownFor = time.Hour
	// logRetry is how soon a log that could not be read is asked for again.
	logRetry = 30 * time.Second
)

// crashCause is what a crash's log said, and until when that is used.
type crashCause struct {
	text  string
	until time.Time
}

func (p *pass) causeOf(ctx context.Context, observed *input.Observation, crash input.Crash) string {
	maps.DeleteFunc(p.memory.crashes, func(_ input.Crash, known crashCause) bool {
		return observed.Now.After(known.until)
	})
	if known, found := p.memory.crashes[crash]; found {
		return known.text
	}
	text, err := p.Logs(ctx, findNamed(observed.Pods, crash.Pod).(*corev1.Pod), crash.Container)
	read := crashCause{causeIn(text, crash), observed.Now.Add(crashKnownFor)}
	if err != nil {
		log.FromContext(ctx).V(1).Info("No log", "pod", crash.Pod, "error", err.Error())
		read.until = observed.Now.Add(logRetry)
	}
	if p.memory.crashes == nil {
		p.memory.crashes = map[input.Crash]crashCause{}
	}
	p.memory.crashes[crash] = read
	return read.text
}

func causeIn(text string, crash input.Crash) string {
	var found []string
	switch {
	case crash.HeapDumpOnly:
	case crash.Container == names.PrepareContainer:
		// The script ends at the first command that fails, and prints no setting.
		text = strings.TrimSpace(text)
		return step.Clip(text[strings.LastIndexByte(text, '\n')+1:], maxCauseBytes)
	default:
		found = append(found, step.Clip(engine.FatalLine(text), maxCauseBytes))
	}
	if path := enginelog.HeapDump(text); path != "" {
		found = append(found, "it ran out of heap, and the heap dump "+path+" takes space on its volume until you delete it")
	}
	return strings.Join(slices.DeleteFunc(found, func(part string) bool { return part == "" }), "; ")
}

func lastLogs(core corev1client.PodsGetter) func(context.Context, *corev1.Pod, string) (string, error) {
	return func(ctx context.Context, pod *corev1.Pod, container string) (string, error) {
		// Between runs, the kubelet serves the last one's log as the current one.
		runningAgain := slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses),
			func(status corev1.ContainerStatus) bool {
				return status.Name == container && status.State.Running != nil
			})
		text, err := core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
			Container: container, Previous: runningAgain, TailLines: new(int64(maxLogLines)),
			LimitBytes: new(int64(maxLogBytes)),
		}).DoRaw(ctx)
		if err != nil {
			return "", err
		}
		return string(text), nil
	}
}
