// Command volume-driver gives the test cluster volumes that really fill up
// and really grow: each is a tmpfs of the size that its PVC requests, in a directory that all nodes share.
package main

import (
	"context"
	"errors"
	"flag"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	root := flag.String("root", "", "directory for the volumes, at the same path here and on the nodes")
	flag.Parse()
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler(), tmpfsDisks{root: *root}); err != nil {
		klog.Exit(err)
	}
}

func run(ctx context.Context, disks tmpfsDisks) error {
	if disks.root == "" {
		return errors.New("--root is required")
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	err = errors.Join(
		ctrl.NewControllerManagedBy(manager).
			For(&corev1.PersistentVolumeClaim{}).
			Complete(provisioner{client: manager.GetClient(), disks: disks}),
		ctrl.NewControllerManagedBy(manager).
			For(&corev1.PersistentVolume{}).
			Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(volumeOfPVC)).
			Complete(keeper{client: manager.GetClient(), disks: disks}),
	)
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
