//go:build e2e && long

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

// No ingress controller runs here. Each route of a sample is followed to its Service, as one would.
func TestTheSamplesForIngressAndGatewayLeadToLogins(t *testing.T) {
	routes := repo.Tool(t, "gateway-api", "gateway.networking.k8s.io_httproutes.yaml")
	repo.InstallCRDs(t, runKubectl, routes, "")
	t.Cleanup(func() { kubectl(t, "delete", "-f", routes) })
	loadUIs(t, v1.OpenSearch, "2.19.1")
	for sample, backends := range map[string][]string{
		"ingress": {"ingress", "{range ..service}{.name}:{.port.number} {end}"},
		"gateway": {"httproutes", "{range ..backendRefs[*]}{.name}:{.port} {end}"},
	} {
		t.Run(sample, func(t *testing.T) {
			c := newCluster(t)
			text, err := os.ReadFile(repo.Path("config", "samples", sample+".yaml"))
			require.NoError(t, err)
			c.feed(strings.Replace(string(text), "count: 3", "count: 1", 1))

			targets := strings.Fields(c.kubectl("get", backends[0], "-o", "jsonpath="+backends[1]))
			require.Len(t, targets, 2)
			for i, target := range targets {
				path := []string{"/_cluster/health", "/api/status"}[i]
				eventually(t, target+" asks for a password", func(t *assert.CollectT) {
					_, err := c.proxy("services", target, http.MethodGet, path, "")
					assert.True(t, apierrors.IsUnauthorized(err), "%v", err)
				})
			}
		})
	}
}
