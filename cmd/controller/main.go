// The controller makes each SearchCluster's spec run.
package main

import (
	"context"
	"errors"
	"flag"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shardwarden/shardwarden/internal/names"
	"github.com/shardwarden/shardwarden/internal/process"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
)

var (
	leaderElect = flag.Bool("leader-elect", true, "act only while holding the lease, so that two controllers never act at once")
	namespace   = flag.String("namespace", "shardwarden-system", "the namespace that holds the lease")
	workers     = flag.Int("workers", 32, "how many clusters are worked on at once")
)

func main() { process.Main(run) }

func run(ctx context.Context) error {
	mgr, err := process.NewManager(manager.Options{
		Cache:                         reconcile.CacheOptions(),
		LeaderElection:                *leaderElect,
		LeaderElectionID:              names.Controller,
		LeaderElectionNamespace:       *namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	if err := errors.Join(reconcile.AddTo(ctx, mgr, *workers), mgr.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
