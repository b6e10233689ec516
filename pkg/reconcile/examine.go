package reconcile

import (
	"context"
	"errors"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shardwarden/shardwarden/internal/controller/engineclient"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/enginelog"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// examineTimeout bounds each look at a node that may hang. It outlasts the timeout of a dial.
const examineTimeout = 4 * time.Second

// pinger is an Engine that can say whether its node answers.
type pinger interface {
	Ping(ctx context.Context) error
}

// examine looks for the reason why a running node is out of the cluster.
func (p *pass) examine(ctx context.Context, observed *input.Observation, name string) podstate.Symptom {
	pod := findNamed(observed.Pods, name).(*corev1.Pod)
	symptom := p.ping(ctx, observed, pod)
	if symptom.Silent() {
		return symptom
	}
	ctx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	// Without a status, the log is the current run's.
	text, err := p.Logs(ctx, &corev1.Pod{ObjectMeta: pod.ObjectMeta}, names.EngineContainer)
	if err != nil {
		log.FromContext(ctx).V(1).Info("No log", "pod", name, "error", err.Error())
	}
	switch {
	case enginelog.BelongsElsewhere(text):
		return podstate.OtherCluster
	case enginelog.LookupFails(text):
		return podstate.LookupFails
	}
	return symptom
}

func (p *pass) ping(ctx context.Context, observed *input.Observation, pod *corev1.Pod) podstate.Symptom {
	product, err := runningProduct(observed)
	if err != nil || !engineclient.Contactable(pod) {
		return 0
	}
	node, canPing := p.connect(pod, product.At(podtemplate.VersionOf(pod))).(pinger)
	if !canPing {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, examineTimeout)
	defer cancel()
	return symptomOf(node.Ping(ctx))
}

func symptomOf(pingFailure error) podstate.Symptom {
	if pingFailure == nil {
		return podstate.Answers
	}
	if failed, ok := errors.AsType[*net.OpError](pingFailure); ok && failed.Op == "dial" && failed.Timeout() {
		return podstate.Unreachable
	}
	if failed, ok := errors.AsType[net.Error](pingFailure); ok && failed.Timeout() {
		return podstate.Frozen
	}
	return 0
}

// namesake reads a pod that the cache leaves out. It is nil if there is none, or if that is not known.
func (p *pass) namesake(ctx context.Context, name string) *corev1.Pod {
	var pod corev1.Pod
	err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.cluster.Namespace, Name: name}, &pod)
	if client.IgnoreNotFound(err) != nil {
		log.FromContext(ctx).V(1).Info("No pod", "pod", name, "error", err.Error())
	}
	if err != nil {
		return nil
	}
	return &pod
}
