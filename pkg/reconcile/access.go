package reconcile

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func (p *pass) observeSecrets(ctx context.Context, objects *input.Objects) (err error) {
	if objects.Secrets, err = p.Secrets.Own(ctx, client.ObjectKeyFromObject(p.cluster)); err != nil {
		return err
	}
	p.memory.access.Use(objects.Secret(names.AuthoritySecret(p.cluster.Name)))
	return nil
}

func (p *pass) connect(pod *corev1.Pod, release engine.Release) Engine {
	return p.Connect(pod, release, p.memory.access.Transport(pod))
}
