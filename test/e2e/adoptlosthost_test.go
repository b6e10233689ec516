//go:build e2e && long

package e2e

import (
	"bufio"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/test/repo"
)

func TestAnAdoptionOutlivesALostHost(t *testing.T) {
	three := byHandLayout
	three.nodes = 3
	o := startOld(t, three, "replicas: 1", "replicas: 3",
		"spec: {accessModes:", "spec: {storageClassName: local, accessModes:",
		"      containers:\n", `      topologySpreadConstraints:
        - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule,
           nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: logs}}}
      containers:
`)
	// The operator replaces no node that may have a sole copy.
	o.mustSend(t, http.MethodPut, "/closed/_settings", `{"number_of_replicas": 1}`)
	o.awaitAllNodes()
	const askUUID = "/_cluster/state/version?filter_path=cluster_uuid"
	uuid := o.mustSend(t, http.MethodGet, askUUID, "")
	ordinal, host := o.nodeToLose(t)
	oldPVC := "disk-logs-" + ordinal
	volume := o.kubectl("get", "pvc", oldPVC, "-o", "jsonpath={.spec.volumeName}")
	require.Equal(t, host, kubectl(t, "get", "pv", volume, "-o", "jsonpath={.spec.nodeAffinity..values[*]}"))
	t.Cleanup(func() { // no PVC leads to it in the end
		kubectl(t, "patch", "pv", volume, "-p", `{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}`)
	})
	t.Cleanup(func() { testCluster(t, "start-host", host) })

	command := exec.CommandContext(t.Context(), repo.Path("bin", "kubectl-shardwarden"),
		"adopt", o.target, "-n", o.namespace, "--yes", "--timeout", patience.String())
	progress, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	lines := bufio.NewScanner(progress)
	next := func() bool {
		more := lines.Scan()
		t.Log(time.Now().Format(time.TimeOnly), lines.Text())
		return more
	}
	await := func(phrase string) string {
		t.Helper()
		for next() {
			if strings.Contains(lines.Text(), phrase) {
				return lines.Text()
			}
		}
		require.FailNow(t, "adopt has ended, and never said: "+phrase)
		return ""
	}
	obey := func(line string) {
		t.Helper()
		require.Contains(t, line, "host "+host+",")
		_, arguments, found := strings.Cut(line, ": kubectl ")
		require.True(t, found, line)
		kubectl(t, strings.Fields(arguments)...)
	}

	// A second run would flush again, and wait for the node. So this one is frozen while the host dies.
	await("Done: flush")
	require.NoError(t, command.Process.Signal(syscall.SIGSTOP))
	testCluster(t, "stop-host", host)
	require.NoError(t, command.Process.Signal(syscall.SIGCONT))

	newPVC := o.kubectl("get", "pvc", "-l", v1.ClusterLabel, "-o",
		`jsonpath={.items[?(@.spec.volumeName=="`+volume+`")].metadata.name}`)
	require.NotEmpty(t, newPVC)
	advice := await("kubectl delete node " + host)
	// The advice can come while stop still tries to reach the engine, and a PVC that goes then is a reason not to stop.
	eventually(t, "the old StatefulSet is gone", func(t *assert.CollectT) {
		assert.Empty(t, o.kubectl("get", "statefulsets", "-o", "name", "--ignore-not-found"))
	})
	o.kubectl("delete", "pvc", oldPVC, newPVC, "--wait=false") // as somebody does who tidies up after a dead host
	obey(advice)
	await("PVC " + newPVC + " was gone, and has been made again")
	obey(await("annotate pvc " + newPVC))
	await("has the same UUID")
	for next() {
		continue
	}
	require.NoError(t, command.Wait())

	o.awaitAllNodes()
	assert.Equal(t, uuid, o.mustSend(t, http.MethodGet, askUUID, ""))
	assert.Equal(t, "Retain", kubectl(t, "get", "pv", volume, "-o", "jsonpath={.spec.persistentVolumeReclaimPolicy}"))
	o.identity = o.currentIdentity(t) // one volume is new
	assert.NotContains(t, o.identity, volume)
	o.assertSame()
}

// nodeToLose spares the controller, and logs-0, which is the elected master and the node that adopt asks.
func (o *oldCluster) nodeToLose(t *testing.T) (ordinal, host string) {
	hosts := strings.Fields(o.kubectl("get", "pods", "logs-0", "logs-1", "logs-2", "-o",
		"jsonpath={.items[*].spec.nodeName}"))
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(hosts))), 3)
	for _, controller := range operatorPods(t.Context(), t, "controller") {
		if controller.Spec.NodeName == hosts[1] {
			return "2", hosts[2]
		}
	}
	return "1", hosts[1]
}
