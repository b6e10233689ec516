//go:build e2e && long

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

const denyAll = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-all},
  spec: {podSelector: {}, policyTypes: [Ingress, Egress]}}`

// enforcePolicies lasts until the test ends. kind's published network plugin has the same enforcer built in.
func enforcePolicies(t *testing.T) {
	if os.Getenv("SHARDWARDEN_IMAGES") != "local" {
		return
	}
	namespace := newNamespace(t)
	kubectl(t, "create", "clusterrolebinding", namespace, "--clusterrole=view", "--serviceaccount="+namespace+":default")
	t.Cleanup(func() { kubectl(t, "delete", "clusterrolebinding", namespace) })
	kubectl(t, "-n", namespace, "wait", "--for=create", "serviceaccount/default")
	token := kubectl(t, "-n", namespace, "create", "token", "default", "--duration=2h")
	script, err := os.ReadFile(repo.Path("hack", "neighbours", "netpolicy", "enforce"))
	require.NoError(t, err)
	for node := range strings.FieldsSeq(kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].metadata.name}")) {
		copied, err := exec.CommandContext(t.Context(), "docker", "cp", repo.Tool(t, "kube-network-policies", "cmd"),
			node+":/usr/local/bin/kube-network-policies").CombinedOutput()
		require.NoError(t, err, string(copied))
		enforcer := exec.CommandContext(context.WithoutCancel(t.Context()), "docker", "exec", "--interactive", node,
			"bash", "-c", string(script), "enforce", controlPlaneAddress(t))
		var log strings.Builder
		enforcer.Stdout, enforcer.Stderr = &log, &log
		input, err := enforcer.StdinPipe()
		require.NoError(t, errors.Join(err, enforcer.Start()))
		t.Cleanup(func() { assert.NoError(t, errors.Join(input.Close(), enforcer.Wait()), log.String()) })
		_, err = fmt.Fprintln(input, strings.TrimSpace(token))
		require.NoError(t, err)
	}
}

// isolateOperator gives both servers the chart's policies, and nothing else.
func isolateOperator(t *testing.T) {
	policies, err := exec.CommandContext(t.Context(), repo.Tool(t, "helm", "helm"), "template", "any",
		repo.Path("charts", "shardwarden"), "--namespace", operatorNamespace, "--set", "networkPolicy.enabled=true",
		"--show-only", "templates/networkpolicy.yaml").Output()
	require.NoError(t, err)
	t.Cleanup(func() { kubectl(t, "-n", operatorNamespace, "delete", "networkpolicies", "--all") })
	(&cluster{t: t, namespace: operatorNamespace}).feed(string(policies) + "\n---\n" + denyAll)
	stopOperator(t, "controller", "webhook")() // which ends the connections from before
}

func TestAClusterFormsAndUpgradesUnderDefaultDeny(t *testing.T) {
	enforcePolicies(t)
	isolateOperator(t)
	loadUIs(t, v1.OpenSearch, "2.19.1", "3.4.0")
	c := newSecuredCluster(t, v1.OpenSearch, "2.19.1", nodeSet("nodes", 3))
	c.feed(denyAll + `
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: traffic},
  spec: {podSelector: {matchExpressions: [{key: app, operator: Exists}]}, policyTypes: [Egress], egress: [{}]}}`)
	named := []networkingv1.NetworkPolicyPeer{
		{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "traffic"}}},
	}
	c.manifest.Spec.Dashboards = &v1.Dashboards{}
	c.manifest.Spec.NetworkPolicy = v1.NetworkPolicy{Enabled: true, Clients: named, DashboardsClients: named}

	c.upgradeUnderTraffic("3.4.0")
	c.assertUndisturbed()
	c.awaitUI("3.4.0")

	c.kubectl("label", "pod", "traffic", "app=stranger", "--overwrite")
	for _, target := range []string{"logs-http", "logs-dashboards:5601"} {
		eventually(t, "a pod that is not named cannot connect to "+target, func(t *assert.CollectT) {
			_, err := c.askAs("", target, http.MethodGet, "/", "")
			assert.ErrorContains(t, err, "i/o timeout")
		})
	}
}
