// The controller makes each SearchCluster's spec run.
package main

import (
	"context"
	"errors"
	"flag"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shardwarden/shardwarden/internal/controller/netpolicy"
	"github.com/shardwarden/shardwarden/internal/controller/outage"
	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/reconcile"
)

var (
	leaderElect = flag.Bool("leader-elect", true,
		"act only while holding the lease, so that two controllers never act at once")
	workers = flag.Int("workers", 32, "how many clusters are worked on at once")
)

func main() { process.Main("controller", run) }

func run(ctx context.Context, install process.Install) error {
	mgr, err := process.NewManager(manager.Options{
		Cache:                         reconcile.CacheOptions(install.Served...),
		LeaderElection:                *leaderElect,
		LeaderElectionID:              names.Controller,
		LeaderElectionNamespace:       install.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	lease := client.ObjectKey{Namespace: install.Namespace, Name: names.Controller}
	ctx = outage.NewContext(ctx, outage.Watch(ctx, mgr.GetAPIReader(), lease))
	err = errors.Join(reconcile.AddTo(ctx, mgr, *workers, install.Served...), netpolicy.AddTo(mgr, install.Namespace),
		mgr.AddReadyzCheck("ping", healthz.Ping))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
