//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

const (
	certificateSecret = "shardwarden-webhook-tls"
	webhookPods       = "app.kubernetes.io/component=webhook"
)

func TestCertificateRenewal(t *testing.T) {
	assertRenewalWithoutRestart(t, renewThroughCertManager)
}

func TestSelfSignedInstall(t *testing.T) {
	useSelfSignedInstall(t)
	assertRenewalWithoutRestart(t, renewSelfSigned)
}

// useSelfSignedInstall replaces the operator until the test ends.
func useSelfSignedInstall(t testing.TB) {
	reinstall := func(from, to string) {
		kubectl(t, "delete", "--ignore-not-found", "-f", repo.Path("dist", from))
		require.NoError(t, install(context.WithoutCancel(t.Context()), to))
	}
	t.Cleanup(func() { reinstall("install-self-signed.yaml", "install.yaml") })
	reinstall("install.yaml", "install-self-signed.yaml")
}

func renewThroughCertManager(t testing.TB) {
	kubectl(t, "-n", operatorNamespace, "patch", "certificate", "shardwarden-webhook", "--type=merge",
		"-p", `{"spec": {"subject": {"serialNumber": "`+rand.Text()+`"}}}`)
}

func renewSelfSigned(t testing.TB) {
	kubectl(t, "-n", operatorNamespace, "patch", "secret", certificateSecret, "--type=json",
		"-p", `[{"op": "remove", "path": "/data/tls.crt"}]`)
}

// refreshWebhookVolumes changes the pods, which makes the kubelet do now what it would do within a minute anyway.
func refreshWebhookVolumes(t testing.TB) {
	kubectl(t, "-n", operatorNamespace, "annotate", "pods",
		"-l", webhookPods, "--overwrite", "shardwarden.test/poke="+rand.Text())
}

// assertRenewalWithoutRestart checks that every replica moves to a new certificate while admission goes on working.
func assertRenewalWithoutRestart(t testing.TB, renew func(testing.TB)) {
	c := newCluster(t, nodeSet("nodes", 3))
	assertAdmissionWorks := func() {
		dropMasters := func(spec *v1.SearchClusterSpec) { spec.NodeSets[0].Roles = []string{"data"} }
		output, _ := c.tryApply(dropMasters, "--dry-run=server")
		assert.Regexp(t, `(?s)is refused.*no node can be elected master`, output)
	}
	describePods := func() string {
		return kubectl(t, "-n", operatorNamespace, "get", "pods", "-l", webhookPods,
			"-o", "jsonpath={.items[*].metadata.uid} {.items[*].status.containerStatuses[*].restartCount}")
	}
	assertAdmissionWorks()
	podsBefore, certificateBefore := describePods(), storedCertificate(t.Context(), t)
	replicas := strings.Fields(kubectl(t, "-n", operatorNamespace, "get", "pods", "-l", webhookPods, "-o", "name"))
	require.Len(t, replicas, 2)

	renew(t)

	eventually(t, "a new certificate is issued", func(collect *assert.CollectT) {
		assert.NotEqual(collect, certificateBefore, storedCertificate(t.Context(), collect))
	})
	assertAdmissionWorks()
	refreshWebhookVolumes(t)
	eventually(t, "both replicas serve it", func(collect *assert.CollectT) {
		assertAdmissionWorks()
		for _, pod := range replicas {
			assert.Equal(collect, storedCertificate(t.Context(), collect), servedCertificate(t.Context(), collect, pod))
		}
	})
	assertAdmissionWorks()
	assert.Equal(t, podsBefore, describePods())
}

func storedCertificate(ctx context.Context, t require.TestingT) string {
	var secret corev1.Secret
	require.NoError(t, api.Get(ctx, client.ObjectKey{Namespace: operatorNamespace, Name: certificateSecret}, &secret))
	block, _ := pem.Decode(secret.Data[corev1.TLSCertKey])
	require.NotNil(t, block)
	certificate, err := x509.ParseCertificate(block.Bytes)
	require.NoError(t, err)
	return fingerprint(certificate)
}

func servedCertificate(ctx context.Context, t require.TestingT, pod string) string {
	address, stop := forward(ctx, t, pod)
	defer stop()
	// The certificate is only looked at; the API server's calls are what verify it.
	connection, err := (&tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}).DialContext(ctx, "tcp", address)
	require.NoError(t, err)
	defer func() { _ = connection.Close() }()
	return fingerprint(connection.(*tls.Conn).ConnectionState().PeerCertificates[0])
}

func fingerprint(certificate *x509.Certificate) string {
	return fmt.Sprintf("%x", sha256.Sum256(certificate.Raw))
}

// forward returns a loopback address that leads to a webhook pod. It is good for one connection.
func forward(ctx context.Context, t require.TestingT, pod string) (address string, stop func()) {
	command := exec.CommandContext(ctx, "kubectl", "-n", operatorNamespace, "port-forward",
		"--address=127.0.0.1", pod, ":9443")
	stdout, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n') // on failure the address is empty, and dialling it fails
	address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
	return address, func() { _, _ = command.Process.Kill(), command.Wait() }
}
