package install

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/test/repo"
)

func TestTheCheckedRightsAreTheShippedOnes(t *testing.T) {
	manifest, err := os.ReadFile(repo.Path("config/controller/rbac.yaml"))
	require.NoError(t, err)
	var role rbacv1.ClusterRole
	require.NoError(t, yaml.UnmarshalStrict([]byte(strings.Split(string(manifest), "---\n")[1]), &role))

	var shipped [][2]string
	for _, rule := range role.Rules {
		// Rights to one named object serve only this check.
		if len(rule.ResourceNames) > 0 {
			continue
		}
		for _, path := range rule.Resources {
			resource, subresource, _ := strings.Cut(path, "/")
			name := strings.TrimSuffix(strings.TrimSuffix(resource+"."+rule.APIGroups[0], ".")+"/"+subresource, "/")
			shipped = append(shipped, [2]string{name, strings.Join(rule.Verbs, " ")})
		}
	}
	// The controller does without these, so their absence must not freeze it.
	optional := [][2]string{
		{"nodes", "get list"}, {"persistentvolumes", "get"}, {"deployments.apps", "get create patch delete"},
		{"searchconfigs.shardwarden.dev", "get list watch"}, {"searchconfigs.shardwarden.dev/status", "patch"},
		{"networkpolicies.networking.k8s.io", "list create patch delete"},
	}
	assert.ElementsMatch(t, shipped, slices.Concat(needed, neededEverywhere, optional))
}
