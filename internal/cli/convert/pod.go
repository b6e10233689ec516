package convert

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// splitHeap moves the heap's size from Java options to the node set, and returns the other options.
func splitHeap(options string, set object) string {
	_, heap := engine.HeapOptions(options)
	if heap == 0 {
		return options
	}
	set["heap"] = resource.NewQuantity(heap, resource.BinarySI).String()
	return strings.Join(slices.DeleteFunc(strings.Fields(options), func(option string) bool {
		initial, maximum := engine.HeapOptions(option)
		return initial+maximum > 0
	}), " ")
}

// peerField is pod metadata that only the other operator provides, such as the host's zone.
var peerField = regexp.MustCompile(`^metadata\.annotations\['(topology|failure-domain\.beta)\.kubernetes\.io/|` +
	`(elastic\.co|opster\.io|opensearch\.org)/`)

// screenVariables readies the engine's variables, and returns a test for those that it will have.
func (c *conversion) screenVariables(env *node, set object) func(string) bool {
	var defined []string
	for _, variable := range env.items() {
		name, value := variable.at("name").text(), variable.at("value")
		key, isSetting := c.release.SettingOfVariable(name)
		_, ours := c.release.Environment(!c.unsecured)[name]
		switch {
		case isSetting && c.whyReserved(key) != "", ours, name == c.release.ConfigDirectoryVariable():
			variable.drop("the operator sets it")
		case name == "READINESS_PROBE_TIMEOUT" || strings.HasPrefix(name, "PRE_STOP_"):
			variable.drop("only the other operator's scripts read it")
		case name == "OPENSEARCH_INITIAL_ADMIN_PASSWORD" || name == "ELASTIC_PASSWORD":
			variable.drop("the admin's password is in the Secret " + c.name + "-admin")
		case peerField.MatchString(variable.at("valueFrom", "fieldRef", "fieldPath").text()):
			variable.drop("only the other operator gives pods what it reads; for zones, give each node set a zone")
		case name == c.release.Layout().JavaOptions && value.text() != "":
			if value.value = splitHeap(value.text(), set); value.value == "" {
				variable.detach().carry()
			}
		default:
			defined = append(defined, name)
		}
	}
	return func(name string) bool { return slices.Contains(defined, name) }
}

// ourLabels is our names for the labels by which a pod selects its peers.
var ourLabels = map[string]string{
	"elasticsearch.k8s.elastic.co/cluster-name": v1.ClusterLabel,
	"elasticsearch.k8s.elastic.co/node-master":  names.MasterLabel,
	"opster.io/opensearch-cluster":              v1.ClusterLabel,
	"opster.io/opensearch-nodepool":             names.NodeSetLabel,
	"opensearch.org/opensearch-cluster":         v1.ClusterLabel,
	"opensearch.org/opensearch-nodepool":        names.NodeSetLabel,
}

// relabel makes affinities and spreading select the new pods.
func (c *conversion) relabel(podSpec *node) {
	for _, rules := range []*node{podSpec.at("affinity"), podSpec.at("topologySpreadConstraints")} {
		rules.walk(func(n *node) {
			if ourLabels[n.key] == v1.ClusterLabel || n.key == "key" && ourLabels[n.text()] == v1.ClusterLabel {
				c.note(n, "now selects by "+v1.ClusterLabel+"; if you rename the cluster, "+
					"change the value too, or it matches none of the new pods")
			}
			switch {
			case ourLabels[n.key] != "":
				n.key = ourLabels[n.key]
			case ourLabels[n.text()] != "":
				n.value = ourLabels[n.text()]
			case peerKey.MatchString(n.key) || peerKey.MatchString(n.text()):
				c.note(n, "no new pod has this label; select by "+v1.ClusterLabel+" and "+names.NodeSetLabel)
			}
		})
	}
}

// allowRoot lets a container that needs root start in our pods, whose default forbids that.
func allowRoot(container *node) {
	context := container.at("securityContext")
	if context.at("privileged").raw() == true {
		context.supply("runAsUser", int64(0))
	}
	if context.at("runAsUser").raw() == int64(0) {
		context.supply("runAsNonRoot", false)
	}
}

func takeAccessModes(modes *node) {
	if !modes.implied([]any{"ReadWriteOnce"}) {
		modes.explain("PVCs are always ReadWriteOnce")
	}
}
