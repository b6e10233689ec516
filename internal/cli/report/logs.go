package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
)

const (
	maxLogLines = 2000
	// maxOperatorLines is more, since most of them are about other clusters.
	maxOperatorLines = 20_000
	maxLogBytes      = 8 << 20
)

// collectLogs reads only our own containers' logs: nothing is known of what a sidecar prints.
func (c *collector) collectLogs(ctx context.Context) {
	for i := range c.pods {
		pod := &c.pods[i]
		// A kubelet that is down would only let each request time out.
		if podstate.HostLost(pod) {
			c.failed("the logs of "+pod.Name, errors.New("its host is not ready"))
			continue
		}
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if status.Name != names.EngineContainer && status.Name != names.PrepareContainer {
				continue
			}
			name := "logs/" + pod.Name + "/" + status.Name
			if status.State.Waiting == nil {
				c.add(name+".log", c.readLog(ctx, pod, corev1.PodLogOptions{Container: status.Name}, maxLogLines))
			}
			if status.LastTerminationState.Terminated != nil {
				previous := corev1.PodLogOptions{Container: status.Name, Previous: true}
				c.add(name+".previous.log", c.readLog(ctx, pod, previous, maxLogLines))
			}
		}
	}
}

// collectOperatorLogs keeps only the lines about this cluster. The others may be another team's.
func (c *collector) collectOperatorLogs(ctx context.Context) {
	var controllers corev1.PodList
	selector := client.MatchingLabels{"app.kubernetes.io/name": "shardwarden", "app.kubernetes.io/component": "controller"}
	if c.failed("the controller's log", c.api.List(ctx, &controllers, selector)) {
		return
	}
	for i := range controllers.Items {
		pod := &controllers.Items[i]
		var ours []byte
		for line := range bytes.Lines(c.readLog(ctx, pod, corev1.PodLogOptions{Container: "controller"}, maxOperatorLines)) {
			var about struct{ Namespace, Cluster string }
			if json.Unmarshal(line, &about) == nil && about.Namespace == c.cluster.Namespace && about.Cluster == c.cluster.Name {
				ours = append(ours, line...)
			}
		}
		c.add("logs/"+pod.Name+".log", ours)
	}
}

func (c *collector) readLog(ctx context.Context, pod *corev1.Pod, options corev1.PodLogOptions, lines int64) []byte {
	options.TailLines, options.LimitBytes = &lines, new(int64(maxLogBytes))
	text, err := c.core.Pods(pod.Namespace).GetLogs(pod.Name, &options).DoRaw(ctx)
	if c.failed("a log of "+pod.Name, err) {
		return nil
	}
	return text
}
