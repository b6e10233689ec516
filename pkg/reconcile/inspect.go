package reconcile

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shardwarden/shardwarden/internal/controller/credentials"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/server/parallel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	maxHandshakes = 16
	// A node is asked again this soon if it showed old certificates, or none.
	whileOutdated, whileUnreachable = 2 * time.Second, 30 * time.Second
)

// inspection is what one run of a pod's engine showed.
type inspection struct {
	credentials.Seen
	restarts int32
	ready    bool
	at       time.Time
}

// inspectNodes asks only the nodes that have not yet shown the current certificates.
func (p *pass) inspectNodes(ctx context.Context, observed *input.Observation) map[string]credentials.Seen {
	secret := observed.Secret(names.NodeSecret(p.cluster.Name))
	product, err := runningProduct(observed)
	if secret == nil || err != nil || !p.memory.access.CanLogIn() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, engineTimeout/2)
	defer cancel()
	var handshakes []func()
	inspections := map[types.UID]*inspection{}
	for i := range observed.Pods {
		pod := &observed.Pods[i]
		status := podstate.Engine(pod)
		last := p.memory.inspections[pod.UID]
		restarted := last != nil && (last.restarts != status.RestartCount || !podstate.Running(pod))
		if restarted || last != nil && last.Problem != "" && last.ready != status.Ready {
			last = nil
		}
		switch {
		case last != nil && (last.Current(secret) || observed.Now.Sub(last.at) < last.patience()):
		case podtemplate.Secured(pod) && podstate.Running(pod) && pod.DeletionTimestamp == nil && pod.Status.PodIP != "":
			last = &inspection{restarts: status.RestartCount, ready: status.Ready, at: observed.Now}
			inspect := p.inspector(pod, product)
			handshakes = append(handshakes, func() { last.Seen = inspect(ctx) })
		}
		if last != nil {
			inspections[pod.UID] = last
		}
	}
	parallel.Run(maxHandshakes, handshakes)
	p.memory.inspections = inspections
	seen := make(map[string]credentials.Seen, len(inspections))
	for i := range observed.Pods {
		if found := inspections[observed.Pods[i].UID]; found != nil {
			seen[observed.Pods[i].Name] = found.Seen
		}
	}
	return seen
}

// certificateEngine is an Engine that is not reached at its pod's address, and so makes the handshakes itself.
type certificateEngine interface {
	Certificates(ctx context.Context) credentials.Seen
}

func (p *pass) inspector(pod *corev1.Pod, product engine.Release) func(context.Context) credentials.Seen {
	if api, ok := p.connect(pod, product.At(podtemplate.VersionOf(pod))).(certificateEngine); ok {
		return api.Certificates
	}
	return func(ctx context.Context) credentials.Seen {
		return p.memory.access.Inspect(ctx, pod)
	}
}

func (i *inspection) patience() time.Duration {
	if i.Problem != "" {
		return whileUnreachable
	}
	return whileOutdated
}
