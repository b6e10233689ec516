package main

import (
	"context"
	"fmt"
	"time"

	"github.com/cert-manager/cert-manager/pkg/controller"
	"github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	carequests "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	selfsignedrequests "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/selfsigned"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/revisionmanager"
	"github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	"github.com/cert-manager/cert-manager/pkg/controller/clusterissuers"
	"github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"         // registers the issuer type
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned" // registers the issuer type
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

const workersPerController = 2

// issuingControllers are those that take a Certificate to its Secret through a
// self-signed or CA issuer. The other issuers need a route out of the cluster.
var issuingControllers = []string{
	issuers.ControllerName,
	clusterissuers.ControllerName,
	trigger.ControllerName,
	keymanager.ControllerName,
	requestmanager.ControllerName,
	revisionmanager.ControllerName,
	issuing.ControllerName,
	readiness.ControllerName,
	approver.ControllerName,
	carequests.CRControllerName,
	selfsignedrequests.CRControllerName,
}

func addIssuingControllers(ctx context.Context, mgr manager.Manager) error {
	factory, err := controller.NewContextFactory(ctx, controller.ContextOptions{
		IssuerOptions: controller.IssuerOptions{ClusterResourceNamespace: "cert-manager"},
		CertificateOptions: controller.CertificateOptions{
			CertificateRequestMinimumBackoffDuration: time.Hour,
			CertificateRequestMaximumBackoffDuration: 32 * time.Hour,
		},
	})
	if err != nil {
		return fmt.Errorf("connect the issuing controllers: %w", err)
	}
	for _, name := range issuingControllers {
		built, err := controller.Known()[name](factory)
		if err != nil {
			return fmt.Errorf("build controller %s: %w", name, err)
		}
		run := func(ctx context.Context) error { return built.Run(workersPerController, ctx) }
		if err := mgr.Add(manager.RunnableFunc(run)); err != nil {
			return err
		}
	}

	// A factory starts only the informers that were asked for before, so this comes last.
	shared, err := factory.Build()
	if err != nil {
		return err
	}
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
	return nil
}
