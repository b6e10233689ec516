//go:build e2e && long

package e2e

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/test/figure"
)

func BenchmarkAvailabilityOfAdmission(b *testing.B) {
	// The full rate takes more than two cores. Half of it tells a fault from an overloaded machine.
	atEachRate := func(b *testing.B, issuer string, renew func(testing.TB)) {
		for _, rate := range []int{100, 200} {
			b.Run(strconv.Itoa(rate), func(b *testing.B) { disruptWebhookUnderLoad(b, issuer, rate, renew) })
		}
	}
	b.Run("cert-manager", func(b *testing.B) { atEachRate(b, "cert-manager", renewThroughCertManager) })
	b.Run("self-signed", func(b *testing.B) {
		useSelfSignedInstall(b)
		atEachRate(b, "self-signed", renewSelfSigned)
	})
}

// disruptWebhookUnderLoad renews the certificate and then deletes each replica in turn. So one that has the
// API server's connections is sure to end, and the API server has to verify the new certificate.
func disruptWebhookUnderLoad(b *testing.B, issuer string, rate int, renew func(testing.TB)) {
	const steady = 5 * time.Second
	c := startCluster(b, nodeSet("nodes", 1))
	replicas := operatorPods(b.Context(), b, "webhook")
	require.Len(b, replicas, 2)
	old := storedCertificate(b.Context(), b)
	for name := range replicas {
		require.Equal(b, old, servedCertificate(b.Context(), b, name))
	}
	load := c.startAdmissionLoad(rate)
	time.Sleep(steady)

	renew(b)
	eventually(b, "a new certificate is issued", func(t *assert.CollectT) {
		assert.NotEqual(t, old, storedCertificate(b.Context(), t))
	})
	refreshWebhookVolumes(b)
	for name := range replicas {
		eventually(b, name+" serves it", func(t *assert.CollectT) {
			assert.Equal(t, storedCertificate(b.Context(), t), servedCertificate(b.Context(), t, name))
		})
	}
	for name, replica := range replicas {
		require.NoError(b, api.Delete(b.Context(), replica))
		eventually(b, name+" is gone and replaced", func(t *assert.CollectT) {
			pods := operatorPods(b.Context(), t, "webhook")
			assert.Nil(t, pods[name])
			assert.Len(t, pods, 2)
			for _, pod := range pods {
				assert.True(t, podstate.Ready(pod), pod.Name)
			}
		})
	}
	time.Sleep(steady)

	assert.Less(b, time.Since(load.started), loadLimit, "the load ended before the disruptions did")
	report, what := load.finish(), fmt.Sprintf("Availability: %s at %d, ", issuer, rate)
	figure.AtMost(b, what+"edits failed by a renewal and 2 deletions", float64(len(report.failures)), 0, "")
	figure.Note(b, what+"edits sent", float64(report.sent), "")
	figure.AtLeast(b, what+"admission requests a second", report.rate(), float64(rate), "")
	figure.Note(b, what+"slowest edit", report.slowest.Seconds(), "s")
	assert.Empty(b, report.failures[:min(len(report.failures), 10)])
	assert.GreaterOrEqual(b, report.rate(), float64(rate), "the rate was not reached")
}
