// Command volume-driver gives a one-node test cluster volumes that really fill up
// and really grow: each is a tmpfs of the size that its PVC requests.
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
	node := flag.String("node", "", "name of the node that holds the volumes")
	root := flag.String("root", "", "directory for the volumes, at the same path here and on the node")
	flag.Parse()
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler(), *node, tmpfsDisks{root: *root}); err != nil {
		klog.Exit(err)
	}
}

func run(ctx context.Context, node string, disks tmpfsDisks) error {
	if node == "" || disks.root == "" {
		return errors.New("--node and --root are required")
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
			Complete(provisioner{client: manager.GetClient(), disks: disks, node: node}),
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
