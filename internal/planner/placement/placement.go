// Package placement says how a cluster's pods lie on hosts and in zones, and where one failure would take too much.
package placement

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/decision"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

type (
	cluster = decision.Cluster
	node    = decision.Node
)

const (
	mastersTogether = "MastersTogether"
	copiesShareHost = "CopiesShareHost"
)

// Hosts counts pods by Kubernetes node.
type Hosts map[string]int

// SharedWithChoice reports whether two pods are on one host, and there is another.
func (h Hosts) SharedWithChoice() bool {
	return len(h) > 1 && slices.Max(slices.Collect(maps.Values(h))) > 1
}

// DataHosts counts the data pods. complete means that all are in the cluster, and that it has no others.
func DataHosts(c *cluster) (hosts Hosts, complete bool) {
	hosts, complete = Hosts{}, true
	live := 0
	for _, n := range c.Nodes() {
		switch {
		case !n.Roles().Data() || !n.InSpec() && !n.InStatefulSet() && n.Pod() == nil:
		case n.Live() && n.InSpec():
			hosts[n.Pod().Spec.NodeName]++
			live++
		default:
			complete = false
		}
	}
	return hosts, complete && live == c.Shards().Places()
}

// Fingerprint changes whenever a data pod comes, goes or moves to another host.
func Fingerprint(c *cluster) string {
	sum := sha256.New()
	for _, n := range c.Nodes() {
		if n.Roles().Data() && n.Pod() != nil {
			sum.Write([]byte(n.Name() + " " + n.Pod().Spec.NodeName + " "))
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:5])
}

// KnowsItsHost reports whether the node has the attribute engine.HostAttribute. Its pod has to exist.
func KnowsItsHost(n *node) bool { return HasVariable(n, names.HostVariable) }

// HasVariable looks at the engine container of the node's pod, which has to exist.
func HasVariable(n *node, name string) bool {
	container := podtemplate.ContainerNamed(n.Pod().Spec.Containers, names.EngineContainer)
	return container != nil && slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == name })
}

// Notices tells of a host or zone that the cluster could not lose. While pods are on the move, the earlier ones stay.
func Notices(c *cluster) []v1.Notice {
	if c.Engine() == nil || c.Busy().Any((*node).InStatefulSet) {
		return slices.DeleteFunc(slices.Clone(c.Stored().Status.Notices), func(notice v1.Notice) bool {
			return notice.Reason != mastersTogether && notice.Reason != copiesShareHost
		})
	}
	return slices.Concat(masterNotices(c), copyNotices(c))
}

func masterNotices(c *cluster) []v1.Notice {
	masters := c.Nodes().All(func(n *node) bool { return n.Live() && n.Roles().Master() })
	// One or two masters survive no failure wherever they run, of which admission has warned.
	if len(masters) < 3 {
		return nil
	}
	for _, domain := range []struct {
		kind string
		of   func(*node) string
	}{
		{"host", func(n *node) string { return n.Pod().Spec.NodeName }},
		{"zone", func(n *node) string { return n.Site().Zone }},
	} {
		for _, n := range masters {
			name := domain.of(n)
			together := masters.Count(func(other *node) bool { return domain.of(other) == name })
			if name != "" && 2*together > len(masters) {
				return []v1.Notice{{Reason: mastersTogether, Message: fmt.Sprintf("%s %s has %d of the %d master-eligible "+
					"nodes, so the cluster has no master without it; make room in another %s, and move %s there with "+
					"kubectl shardwarden restart --node, or with replace if its volume cannot follow",
					domain.kind, name, together, len(masters), domain.kind, n.Name())}}
			}
		}
	}
	return nil
}

func copyNotices(c *cluster) []v1.Notice {
	if hosts, _ := DataHosts(c); c.HostAware() || !hosts.SharedWithChoice() {
		return nil
	}
	wayOut := "give each data pod a host of its own"
	if c.Nodes().Any(func(n *node) bool { return n.Live() && n.Roles().Data() && !KnowsItsHost(n) }) {
		wayOut = "the pods were made by an earlier release and do not know their hosts, so restart them with " +
			"kubectl shardwarden restart"
	} else if c.Engine().Persistent[engine.AwarenessSetting] != "" {
		wayOut = "add " + engine.HostAttribute + " to your setting " + engine.AwarenessSetting
	}
	for i := range c.Engine().Shards {
		if host := onlyHost(c, &c.Engine().Shards[i]); host != "" {
			return []v1.Notice{{Reason: copiesShareHost, Message: fmt.Sprintf(
				"host %s has every copy of shard %s, and maybe of others; %s", host, c.Engine().Shards[i].ShardID, wayOut)}}
		}
	}
	return nil
}

// onlyHost is empty unless the shard has several copies, and all are on one host.
func onlyHost(c *cluster, shard *engine.Shard) (host string) {
	for _, held := range shard.Copies {
		holder, _ := c.Holder(held)
		if len(shard.Copies) < 2 || holder == nil || host != "" && holder.Pod().Spec.NodeName != host {
			return ""
		}
		host = holder.Pod().Spec.NodeName
	}
	return host
}
