//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// No local image has 2.11, so another process runs in the engine container. The rule
// reads only the pod's labels and what the kubelet reports.
const podOnOldVersion = `
apiVersion: v1
kind: Pod
metadata:
  name: logs-nodes-0
  labels: {shardwarden.dev/cluster: logs, shardwarden.dev/node-set: nodes, shardwarden.dev/version: 2.11.1}
spec:
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: engine
      image: busybox
      imagePullPolicy: IfNotPresent
      command: [sleep, "600"]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
`

func TestTwoQuickEditsCannotSkipAStep(t *testing.T) {
	c := newCluster(t, nodeSet("nodes", 3))
	stopOperator(t, "controller")
	c.apply(setVersion("2.11.1"))
	output, err := runKubectl(t.Context(), podOnOldVersion, "-n", c.namespace, "apply", "-f", "-")
	require.NoError(t, err, output)
	c.kubectl("wait", "--for=condition=Ready", "pod/logs-nodes-0", "--timeout=5m")

	c.apply(setVersion("2.19.1"))
	c.refused(setVersion("3.5.0"), "spec.version", "pod logs-nodes-0 is on 2.11.1", "upgrade to 2.19 first")

	c.kubectl("delete", "searchcluster", clusterName)
}
