package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// overdueShare of its life is left to a certificate whose renewal, by either issuer, is well overdue.
const overdueShare = 10

func (e *examination) examineCertificate(ctx context.Context) {
	if len(e.hooks) == 0 || e.secretName() == "" {
		notFound := errors.New("the webhook's configuration or its Deployment was not found")
		e.unknown(checkCertificate, cmp.Or(e.hooksErr, e.deploymentsErr, notFound))
		return
	}
	var secret corev1.Secret
	err := e.api.Get(ctx, client.ObjectKey{Namespace: e.namespace, Name: e.secretName()}, &secret)
	if err != nil && !apierrors.IsNotFound(err) {
		e.unknown(checkCertificate, err)
		return
	}
	chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		e.fail(checkCertificate, "CertificateMissing",
			fmt.Sprintf("the Secret %s/%s has no certificate", e.namespace, e.secretName()), e.certificateFix())
		return
	}
	now, leaf := time.Now(), chain[0]
	for _, hook := range e.hooks {
		if reason, message := hook.distrust(chain, now); reason != "" {
			e.fail(checkCertificate, reason, message, e.certificateFix())
			return
		}
	}
	left := leaf.NotAfter.Sub(now)
	if left < leaf.NotAfter.Sub(leaf.NotBefore)/overdueShare {
		e.warn(checkCertificate, "CertificateExpiring",
			"the webhook's certificate should have been renewed by now; it expires in "+duration.HumanDuration(left),
			e.certificateFix())
		return
	}
	e.ok(checkCertificate, "the API server trusts the webhook's certificate, which is valid until %s",
		leaf.NotAfter.UTC().Format(time.DateOnly))
}

// distrust says why the API server would not accept the chain, or returns nothing.
func (h hook) distrust(chain []*x509.Certificate, now time.Time) (reason, message string) {
	if end := chain[0].NotAfter; now.After(end) {
		return "CertificateExpired", "the webhook's certificate expired at " + end.UTC().Format(time.RFC3339)
	}
	roots, err := cert.NewPoolFromBytes(h.CABundle)
	if err != nil {
		return "CABundleMissing", fmt.Sprintf("the %s %s has no CA in its caBundle", h.kind, h.configuration)
	}
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), DNSName: h.host(), CurrentTime: now}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return "CertificateUntrusted",
			fmt.Sprintf("the webhook's certificate does not fit the %s %s: %v", h.kind, h.configuration, err)
	}
	return "", ""
}

func (h hook) host() string {
	if h.Service != nil {
		return h.Service.Name + "." + h.Service.Namespace + ".svc"
	}
	address, _ := url.Parse(*h.URL) // the API server has checked it
	return address.Hostname()
}

// secretName is the Secret that the webhook's pods mount.
func (o *operator) secretName() string {
	if o.webhook != nil {
		for _, volume := range o.webhook.Spec.Template.Spec.Volumes {
			if volume.Secret != nil {
				return volume.Secret.SecretName
			}
		}
	}
	return ""
}

func (o *operator) selfSigned() bool {
	hasFlag := func(c corev1.Container) bool {
		return slices.Contains(c.Args, "--self-signed") || slices.Contains(c.Args, "--self-signed=true")
	}
	return o.webhook != nil && slices.ContainsFunc(o.webhook.Spec.Template.Spec.Containers, hasFlag)
}

func (o *operator) certificateFix() string {
	kubectl := "kubectl -n " + cmp.Or(o.namespace, "NAMESPACE")
	switch {
	case o.selfSigned():
		return "the webhook makes its own certificate and caBundle, if its Secret and roles exist: " + reinstall +
			", and then: " + kubectl + " rollout restart deployment/" + o.webhook.Name
	case slices.ContainsFunc(o.hooks, func(h hook) bool { return h.injected }):
		return "cert-manager issues the certificate and its cainjector fills the caBundle; " +
			"check that both run, and fix what this shows: " + kubectl + " describe certificates"
	case len(o.hooks) == 0:
		return "have whatever issues the webhook's certificate renew it, and put its CA in each caBundle"
	}
	return fmt.Sprintf("you provide the certificate: put a valid one for %s in the Secret %s, "+
		"and its CA in each caBundle (the chart's webhook.caBundle)",
		o.hooks[0].host(), cmp.Or(o.secretName(), "that the webhook mounts"))
}
