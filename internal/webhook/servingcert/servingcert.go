// Package servingcert holds the webhook's certificate, which it either reads from files or issues itself.
package servingcert

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

var expiry = prometheus.NewDesc("shardwarden_webhook_certificate_expiry_timestamp_seconds",
	"When the certificate that this replica serves expires.", nil, nil)

// Keeper holds the certificate that is served. It is also the collector of its expiry.
type Keeper struct {
	current atomic.Pointer[tls.Certificate]
}

// GetCertificate is for tls.Config.
func (k *Keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := k.current.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("the certificate has not been issued yet")
}

// Ready is a readiness check.
func (k *Keeper) Ready(*http.Request) error {
	_, err := k.GetCertificate(nil)
	return err
}

// Watch serves the files in a directory, and makes the manager reload them when they change.
func (k *Keeper) Watch(mgr manager.Manager, directory string) error {
	certFile, keyFile := filepath.Join(directory, corev1.TLSCertKey), filepath.Join(directory, corev1.TLSPrivateKeyKey)
	watcher, err := certwatcher.New(certFile, keyFile)
	if err != nil {
		return fmt.Errorf("cannot read the certificate; mount its Secret at --cert-dir, or pass --self-signed: %w", err)
	}
	watcher.RegisterCallback(func(certificate tls.Certificate) { k.current.Store(&certificate) })
	return mgr.Add(watcher)
}

// Describe is for prometheus.Collector.
func (k *Keeper) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- expiry }

// Collect gives nothing until there is a certificate, since a zero would read as long expired.
func (k *Keeper) Collect(metrics chan<- prometheus.Metric) {
	if certificate := k.current.Load(); certificate != nil && certificate.Leaf != nil {
		metrics <- prometheus.MustNewConstMetric(expiry, prometheus.GaugeValue, float64(certificate.Leaf.NotAfter.Unix()))
	}
}
