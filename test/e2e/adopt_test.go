//go:build e2e && long

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shardwarden/shardwarden/test/figure"
)

func TestAdoptElasticsChart(t *testing.T) {
	o := startOld(t, elasticChart)
	// After any full restart the engine may rebalance, which would look like a rebuilt replica.
	o.mustSend(t, http.MethodPut, "/_cluster/settings", `{"persistent": {"cluster.routing.rebalance.enable": "none"}}`)
	user, password := o.admin, oldPassword
	// A minimal build cannot create the native realm's index.
	if os.Getenv("SHARDWARDEN_IMAGES") != "local" {
		user, password = "shop", "of-the-shop"
		o.mustSend(t, http.MethodPut, "/_security/user/shop", `{"password": "of-the-shop", "roles": ["superuser"]}`)
	}
	const everything = "statefulsets,pods,pvc,services,secrets,pdb"
	versions := func() string { return o.kubectl("get", everything, "-o", "jsonpath={..metadata.resourceVersion}") }
	o.kubectl("wait", "--for=condition=Ready", "pods", "--all")
	o.kubectl("wait", "--for=jsonpath={.status.currentHealthy}=3", "pdb", "--all")
	o.kubectl("wait", "--for=jsonpath={.status.availableReplicas}=3", "statefulsets", "--all")
	before := versions()
	assert.Contains(t, o.mustAdopt("--dry-run"), "the Service logs-master keeps its name")
	assert.Equal(t, before, versions())

	assert.Contains(t, o.mustAdopt(), "delete secret -l owner=helm,name=logs")

	o.assertSame()
	_, err := o.sendAs(user, password, http.MethodGet, "/orders/_count", "")
	require.NoError(t, err)
	assert.Regexp(t, `^(0\n){4}$`, o.mustSend(t, http.MethodGet, "/_cat/recovery/orders?h=files_recovered", ""),
		"a replica was copied:\n%s", o.mustSend(t, http.MethodGet, "/_cat/recovery?v", ""))
	o.upgrade()
}

func TestAdoptOpenSearchsChart(t *testing.T) {
	o := startOld(t, openSearchChart)
	const shopsPassword = "Zr4!with-a-cart"
	o.mustSend(t, http.MethodPut, "/_plugins/_security/api/internalusers/shop",
		`{"password": "`+shopsPassword+`", "opendistro_security_roles": ["readall"]}`)
	_, err := o.sendAs("kibanaserver", "kibanaserver", http.MethodGet, "/", "")
	require.NoError(t, err)

	assert.Contains(t, o.mustAdopt("--remove-demo-users"),
		"demo accounts, whose default passwords are public: anomalyadmin")

	o.assertSame()
	_, err = o.sendAs("shop", shopsPassword, http.MethodGet, "/orders/_count", "")
	require.NoError(t, err)
	_, err = o.sendAs("kibanaserver", "kibanaserver", http.MethodGet, "/", "")
	require.ErrorContains(t, err, "401")
	assert.Contains(t, string(o.manifest.Spec.NodeSets[0].Config.Raw), "max_clause_count")
	o.upgrade()
}

func TestAdoptBitnamisChart(t *testing.T) {
	o := startOld(t, bitnamiChart)
	owners := func(pod, container, directory string) string {
		return o.kubectl("exec", pod, "-c", container, "--", "stat", "-c", "%u:%g", directory+"/node.lock")
	}
	require.Contains(t, owners("logs-data-0", "elasticsearch", "/bitnami/elasticsearch/data"), "1001:1001")

	o.mustAdopt()

	o.assertSame()
	assert.Contains(t, owners("logs-data-0", "engine", "/usr/share/elasticsearch/data"), "1001:1000")
	o.upgrade()
}

func TestAdoptFromECKWithAKillAfterEachStep(t *testing.T) {
	o := startOld(t, eckLayout)
	const owner = "jsonpath={.items[*].metadata.ownerReferences[*].kind}"
	require.Equal(t, "Elasticsearch", o.kubectl("get", "pvc", "-o", owner))
	o.mustSend(t, http.MethodPut, "/_cluster/settings",
		`{"persistent": {"cluster.routing.allocation.awareness.attributes": "k8s_node_name"}}`)
	for _, step := range []string{"pause", "prove"} {
		o.adopt(step)
		assert.Contains(t, o.kubectl("get", o.target, "-o", "jsonpath={.metadata.annotations}"), "/managed")
		o.mustAdopt("--undo")
		o.assertSame()
		assert.NotContains(t, o.kubectl("get", o.target, "-o", "jsonpath={.metadata.annotations}"), `/managed":`)
	}
	assert.Equal(t, "Elasticsearch", o.kubectl("get", "pdb", "-o", owner))

	for _, step := range []string{"save", "pull", "pause", "protect", "flush", "stop", "clear", "start", "prove"} {
		said, _ := o.adopt(step)
		require.Contains(t, said, "Done: "+step)
	}
	assert.Contains(t, o.mustAdopt(), fmt.Sprintf("the same %d documents", oldDocuments))

	o.assertSame()
	o.upgrade()
}

func TestDeletingECKsResourceAfterAnAdoptionDeletesNoData(t *testing.T) {
	o := startOld(t, eckLayout)
	require.Contains(t, o.kubectl("get", "pvc", "-o", "jsonpath={..ownerReferences}"), "Elasticsearch")
	o.mustAdopt()

	o.kubectl("delete", o.target, "--cascade=foreground")
	o.kubectl("delete", "secret", "logs-adoption", "--cascade=foreground")

	eventually(t, "its Secrets are gone", func(t *assert.CollectT) {
		assert.NotContains(t, o.kubectl("get", "secrets", "-o", "name"), "logs-es-elastic-user")
	})
	assert.Empty(t, o.kubectl("get", "pvc,services", "-o", "jsonpath={..deletionTimestamp}"))
	o.assertSame()
}

func TestAdoptFromTheOpenSearchOperator(t *testing.T) {
	o := startOld(t, operatorLayout)
	o.mustAdopt()
	o.assertSame()

	o.mustAdopt("--undo")
	o.assertSame()
	assert.Equal(t, "the old CA", string(o.secret(t, "logs-ca").Data["ca.crt"]))

	o.mustAdopt()
	output, err := o.unfinalize()
	require.NoError(t, err, output)
	o.kubectl("delete", o.target, "--cascade=foreground")
	o.assertSame()
	o.upgrade()
}

func TestAnAdoptionIsUndoneFromEachStep(t *testing.T) {
	o := startOld(t, byHandLayout, "Parallel", "OrderedReady")
	objects := func() string {
		return o.kubectl("get", "searchclusters,statefulsets,pods,pvc,services,secrets,configmaps,pdb", "-o", "name")
	}
	before := objects()

	for _, step := range []string{"save", "pull", "snapshot", "protect", "flush", "stop", "clear", "start", "prove"} {
		o.mustSend(t, http.MethodPut, "/_snapshot/backups", `{"type": "fs", "settings": {"location": "`+step+`"}}`)
		said, _ := o.adopt(step, "--snapshot-in", "backups")
		require.Contains(t, said, "Done: "+step)

		o.mustAdopt("--undo")

		eventually(t, "nothing is left after "+step, func(t *assert.CollectT) { assert.Equal(t, before, objects()) })
		o.assertSame()
	}
	assert.Equal(t, "OrderedReady", o.kubectl("get", o.target, "-o", "jsonpath={.spec.podManagementPolicy}"))

	o.mustSend(t, http.MethodPut, "/_snapshot/backups", `{"type": "fs", "settings": {"location": "last"}}`)
	o.adopt("snapshot", "--snapshot-in", "backups")
	assert.Contains(t, o.mustSend(t, http.MethodGet, "/_cat/snapshots/backups", ""), "SUCCESS")
	o.mustAdopt()
	o.assertSame()
}

// BenchmarkAdoption compares the time without an answer with that of deleting all of the same cluster's pods.
func BenchmarkAdoption(b *testing.B) {
	three := byHandLayout
	three.nodes = 3
	o := startOld(b, three, "replicas: 1", "replicas: 3")
	o.mustSend(b, http.MethodPost, "/orders/_refresh", "")

	restart := o.silenceDuring(func() {
		o.kubectl("delete", "pods", "--all")
		o.awaitAllNodes()
	})
	adoption := o.silenceDuring(func() { o.mustAdopt() })

	o.assertSame()
	figure.Note(b, "Adoption: no answer in a plain full restart", restart.Seconds(), "s")
	figure.Note(b, "Adoption: no answer in an adoption", adoption.Seconds(), "s")
	figure.AtMost(b, "Adoption: against the restart", adoption.Seconds()/restart.Seconds(), 1.5, "times")
}

// silenceDuring is the time from the first request without a whole answer to the last.
func (o *oldCluster) silenceDuring(disrupt func()) time.Duration {
	var first, last time.Time
	ended, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		for ticks := time.Tick(100 * time.Millisecond); ; {
			began := time.Now()
			reply, _ := o.sendAs("", "", http.MethodGet, "/orders/_count", "")
			if !strings.Contains(reply, fmt.Sprintf(`"count":%d,`, oldDocuments)) {
				first, last = cmp.Or(first, began), time.Now()
			}
			select {
			case <-ended:
				return
			case <-ticks:
			}
		}
	}()
	disrupt()
	close(ended)
	<-watched
	return last.Sub(first)
}
