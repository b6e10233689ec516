//go:build e2e && long

package e2e

import (
	"strings"

	"github.com/stretchr/testify/assert"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func controllerMetrics(c *cluster) string {
	pod := strings.TrimSpace(kubectl(c.t, "-n", operatorNamespace, "get", "pods",
		"-l", "app.kubernetes.io/component=controller", "-o", "jsonpath={.items[0].metadata.name}"))
	return kubectl(c.t, "get", "--raw", "/api/v1/namespaces/"+operatorNamespace+"/pods/"+pod+":8080/proxy/metrics")
}

// stripCRD needs a running cluster with one master, whose restart is planned downtime.
func stripCRD(c *cluster) {
	const (
		crd    = "crd/searchclusters.shardwarden.dev"
		cause  = "has lost its status subresource"
		metric = `shardwarden_install_problem{reason="StatusSubresourceMissing"} `
	)
	t := c.t
	fix := func() {
		kubectl(t, "patch", crd, "--type=json",
			"-p", `[{"op": "add", "path": "/spec/versions/0/subresources", "value": {"status": {}}}]`)
	}
	t.Cleanup(fix)
	before := c.podUIDs()
	edit := func(spec *v1.SearchClusterSpec) { spec.Config = raw(`{"node.attr.edited": "yes"}`) }

	kubectl(t, "patch", crd, "--type=json", "-p", `[{"op": "remove", "path": "/spec/versions/0/subresources"}]`)

	eventually(t, "the metric, the log, an event and kubectl name the cause", func(collect *assert.CollectT) {
		assert.Contains(collect, controllerMetrics(c), metric+"1")
		assert.Contains(collect, kubectl(t, "-n", operatorNamespace, "logs", "deployment/shardwarden-controller"), cause)
		assert.Contains(collect, c.kubectl("events"), cause)
		output, _ := c.tryApply(edit, "--dry-run=server")
		assert.Contains(collect, output, cause)
	})
	c.apply(edit)
	eventually(t, "the controller has taken the edit up", func(collect *assert.CollectT) {
		assert.Contains(collect, c.kubectl("get", "configmap", "logs-record", "-o", "yaml"), "node.attr.edited")
	})
	assert.NotContains(t, c.kubectl("get", "configmaps", "-l", "shardwarden.dev/revision", "-o", "yaml"),
		"node.attr.edited", "the template is held")
	assert.Equal(t, before, c.podUIDs())
	assert.NotContains(t, kubectl(t, "-n", operatorNamespace, "logs", "deployment/shardwarden-controller"),
		`\"logs\" not found`)

	fix()
	c.awaitGreen()
	assert.NotEqual(t, before, c.podUIDs())
	assert.Contains(t, controllerMetrics(c), metric+"0")
	c.assertNothingLost()
}
