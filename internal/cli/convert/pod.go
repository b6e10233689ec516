package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const noResources = "has no resources, so its nodes had no memory limit; they now get a SearchCluster's default of 2Gi"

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
		case variable.detached: // it has become a setting or a field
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
func (c *conversion) relabel(podSpec, podLabels *node) {
	// The pod that checks an image has the cluster's label too, and must be let onto the nodes' hosts.
	const instance = "app.kubernetes.io/instance"
	podSpec.at("affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution").walk(func(n *node) {
		if podLabels.at(instance) == nil && c.noteClusterSelector(n, instance) {
			n.rename(instance)
		}
	})
	for _, rules := range []*node{podSpec.at("affinity"), podSpec.at("topologySpreadConstraints")} {
		rules.walk(func(n *node) {
			c.noteClusterSelector(n, v1.ClusterLabel)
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

// noteClusterSelector reports whether a node is the other operator's label for the cluster.
func (c *conversion) noteClusterSelector(n *node, becomes string) bool {
	is := ourLabels[n.key] == v1.ClusterLabel || n.key == "key" && ourLabels[n.text()] == v1.ClusterLabel
	if is {
		c.noteUnlessInPlace(n, "now selects by "+becomes+"; if you rename the cluster, "+
			"change the value too, or it matches none of the new pods")
	}
	return is
}

// rename changes the label that a map's entry or an expression's key selects by.
func (n *node) rename(label string) {
	if n.key == "key" {
		n.value = label
	} else {
		n.key = label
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

// takePVC reports whether the template has a size.
func takePVC(pvc *node, set object) bool {
	pvc.at("apiVersion").implied("v1")
	pvc.at("kind").implied("PersistentVolumeClaim")
	pvc.at("status").carry()
	pvc.at("spec", "volumeMode").implied("Filesystem")
	takeAccessModes(pvc.at("spec", "accessModes"))
	dropForeignKeys(pvc.at("metadata"))
	set.copyFrom(pvc.at("metadata"), "storage.", "labels", "annotations")
	size := pvc.at("spec", "resources", "requests", "storage")
	set.take("storage.size", size)
	set.put("storage.storageClassName", pvc.at("spec", "storageClassName").carry()) // an empty name means no class
	return size != nil && !size.hollow()
}

// prepareAfterSysctl lets `prepare` see the raised limit, or it would turn mmap off on a fresh host.
func prepareAfterSysctl(set object) {
	const field = "podTemplate.spec.initContainers"
	containers := set.list(field)
	for i, container := range slices.Backward(containers) {
		if strings.Contains(fmt.Sprint(container), "max_map_count") {
			set.put(field, slices.Insert(containers, i+1, any(object{"name": names.PrepareContainer})))
			return
		}
	}
}
