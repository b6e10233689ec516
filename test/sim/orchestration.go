package sim

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

const minimumSetting = "discovery.zen.minimum_master_nodes"

// offersShutdown reports whether the status has told the user that the shutdown API is there.
func (w *world) offersShutdown() bool {
	return w.stored() != nil && slices.Contains(w.stored().Status.Capabilities, v1.CapabilityNodeShutdown)
}

func (w *world) joinedNodes(name string) (nodes []*search.Node) {
	for _, pod := range w.podsNamed(name) {
		p := w.processes[pod.UID]
		if p != nil && p.node.Joined() && p.node.Disk.Cluster == w.cluster() && w.offersShutdown() {
			nodes = append(nodes, p.node)
		}
	}
	return nodes
}

// startTask gives nodes work that a stop would cut short. The engine gives none to a node with a record.
func (w *world) startTask(a words) {
	for _, node := range w.joinedNodes(a[0]) {
		node.Busy = node.Busy || w.cluster().ShutdownOf(node.Disk.NodeID).Type == ""
	}
}

// userShutdown takes a pod and a type.
func (w *world) userShutdown(a words) {
	for _, node := range w.joinedNodes(a[0]) {
		if id := node.Disk.NodeID; w.cluster().ShutdownOf(id).Type == "" {
			record := search.Shutdown{NodeID: id, Type: strings.ToUpper(a[1]), Reason: "maintenance"}
			w.cluster().SetShutdown(record)
			w.userShutdowns = append(w.userShutdowns, record)
			w.busy = true
		}
	}
}

func (w *world) checkIdle(s seat) {
	if s.node.Busy && w.offersShutdown() && w.specInForce().Orchestration.UsesNodeShutdown() &&
		!slices.Contains(w.userShutdowns, w.cluster().ShutdownOf(s.disk.NodeID)) {
		w.violate(availability, "%s is stopped before it has handed over its tasks", s.name)
	}
}

// checkOrchestration runs after every write to the engine.
func (w *world) checkOrchestration(request *http.Request, before, after *search.Cluster) {
	for _, record := range before.Shutdowns {
		switch now := after.ShutdownOf(record.NodeID); {
		case now != record && slices.Contains(w.userShutdowns, record):
			w.violate(noTrace, "the user's shutdown record of %s is changed", record.NodeID)
		case record.Type == search.Remove && now.Type == search.Restart:
			w.violate(dataKept, "a restart overwrites the removal of %s", record.NodeID)
		}
	}
	changedUnseen := w.membersChanged || w.disturbed && after.ReadOnly() != ""
	sendsDesiredNodes := strings.HasPrefix(request.URL.Path, "/_internal/desired_nodes/")
	if sendsDesiredNodes && before.Desired.Body == after.Desired.Body && after.Elected != nil && !changedUnseen {
		w.violate(noTrace, "desired nodes are refused, or sent although nothing has changed")
	}
	minimum, err := strconv.Atoi(after.Transient[minimumSetting])
	lowersMinimum := err == nil && request.URL.Path == "/_cluster/settings" && minimum < w.minimumInForce
	if lowersMinimum && after.Zen && !w.membersChanged {
		// The one master that is about to go may be the other half.
		if masters := w.seats().where(func(s seat) bool { return s.serving() && s.node.Master }); 2*minimum < len(masters) {
			w.violate(quorumKept, "%d masters are told that %d are a majority", len(masters), minimum)
		}
	}
	w.minimumInForce, _ = strconv.Atoi(after.Transient[minimumSetting])
}

func (w *world) publishedMinimum() int {
	published := kube.Get[*corev1.ConfigMap](w.store, names.QuorumConfigMap(clusterName))
	if published == nil {
		return 0
	}
	minimum, _ := strconv.Atoi(published.Data[podtemplate.QuorumKey])
	return minimum
}

// zenStateAtRisk reports whether no master has the cluster's state, or blank ones could elect among themselves.
func (w *world) zenStateAtRisk(lasting []keptDisk) bool {
	cluster, keepers, blank := w.cluster(), 0, 0
	var kept []string
	for _, disk := range lasting {
		if disk.Cluster == cluster {
			if kept = append(kept, disk.pod); disk.master {
				keepers++
			}
		}
	}
	for _, s := range w.seats() {
		// A StatefulSet that has been deleted makes no pod.
		mayRun := s.set != nil && (s.pod != nil || kube.Get[*appsv1.StatefulSet](w.store, s.set.Name) != nil)
		// One that a fault has emptied is started again even if it is leaving: no master can be removed without a quorum.
		wanted := s.spec != nil || w.isCondemned(s.name)
		if mayRun && wanted && isMaster(&s.set.Spec.Template) && !slices.Contains(kept, s.name) {
			blank++
		}
	}
	minimum := w.publishedMinimum()
	return keepers == 0 || minimum > 0 && blank >= minimum
}

func (w *world) checkOrchestrationAtRest() {
	cluster, spec, all := w.cluster(), &w.manifest.Spec, w.seats()
	for _, record := range cluster.Shutdowns {
		if !slices.Contains(w.userShutdowns, record) {
			w.violate(noTrace, "the shutdown record %v is left behind", record)
		}
	}
	majority := len(all.where(seat.master))/2 + 1
	if cluster.Zen && (cluster.Transient[minimumSetting] != strconv.Itoa(majority) || w.publishedMinimum() != majority) {
		w.violate(quorumKept, "a majority is %d, but running masters go by %q and starting ones by %d",
			majority, cluster.Transient[minimumSetting], w.publishedMinimum())
	}
	var capabilities []v1.Capability
	var desired []string
	if spec.Engine == v1.Elasticsearch && search.ParseVersion(spec.Version) >= search.ParseVersion("8.3.0") {
		capabilities = append(capabilities, v1.CapabilityDesiredNodes)
		for _, s := range all.where(func(seat) bool { return spec.Orchestration.UsesDesiredNodes() }) {
			desired = append(desired, s.name)
		}
	}
	if cluster.Elected.HasShutdownAPI() {
		capabilities = append(capabilities, v1.CapabilityNodeShutdown)
	}
	securedElasticsearch := spec.Engine == v1.Elasticsearch && spec.Security.IsEnabled()
	if securedElasticsearch && !w.on[minimalBuild] && search.ParseVersion(spec.Version) >= search.ParseVersion("7.13.0") {
		capabilities = append(capabilities, v1.CapabilityServiceAccounts)
	}
	if listed := w.stored().Status.Capabilities; !slices.Equal(listed, capabilities) {
		w.violate(honestStatus, "the status lists the capabilities %v, and the nodes have %v", listed, capabilities)
	}
	theirs := cluster.Desired.History != "" && cluster.Desired.Body == ""
	sent := slices.Sorted(slices.Values(cluster.Desired.Names))
	if !spec.Paused && !theirs && !slices.Equal(sent, desired) {
		w.violate(convergence, "the desired nodes are %v, and should be %v", sent, desired)
	}
}
