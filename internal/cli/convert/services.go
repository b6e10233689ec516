package convert

import (
	"fmt"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// takeClientService keeps a Service that leads clients to the HTTP port of some of the workloads.
func (c *conversion) takeClientService(root *node, all []*workload) {
	spec, name := root.at("spec"), root.at("metadata", "name")
	selected := slices.DeleteFunc(slices.Clone(all), func(w *workload) bool { return !w.selected[name.text()] })
	ports := spec.at("ports").items()
	i := slices.IndexFunc(ports, func(port *node) bool { return len(selected) > 0 && selected[0].servesHTTPAt(port) })
	ours := name.text() == names.NodesService(c.name) || name.text() == names.DiscoveryService(c.name)
	if i < 0 || ours || spec.at("clusterIP").text() == "None" {
		root.drop("it is taken for the nodes' own, and they get new ones; a client that uses it has to move to " +
			names.HTTPService(c.name))
		return
	}
	port, service, prefix := ports[i], c.spec, "service."
	if name.text() != names.HTTPService(c.name) {
		service, prefix = c.keepService(name, name.text()), ""
		if number := port.at("port"); !number.implied(int64(names.HTTPPort)) {
			service.take("port", number)
		}
		if slices.ContainsFunc(all, func(w *workload) bool { return slices.Contains(selected, w) == w.dedicatedMaster() }) {
			for _, w := range selected {
				service.add("nodeSets", w.set["name"])
			}
		}
	}
	port.at("port").implied(int64(names.HTTPPort))
	port.at("protocol").carry()
	port.at("targetPort").carry()
	security, _ := c.spec["security"].(object)
	scheme := map[bool]string{true: "http", false: "https"}[security["enabled"] == false || security["httpTLS"] == false]
	if !port.at("name").implied(scheme) {
		port.at("name").drop("the port is named " + scheme + "; change an Ingress or a monitor that goes by the old name")
	}
	service.take(prefix+"nodePort", port.at("nodePort"))
	for _, other := range ports {
		other.explain("the Service has only the port for HTTP")
	}

	dropForeignKeys(root.at("metadata"))
	service.copyFrom(root.at("metadata"), prefix, "labels", "annotations")
	takeIdentity(root)
	c.noteSharedAddress(root.at("metadata", "annotations"), port.at("nodePort"))
	omitDefaults(spec, map[string]any{
		"type": "ClusterIP", "sessionAffinity": "None", "internalTrafficPolicy": "Cluster",
		"externalTrafficPolicy": "Cluster",
		"ipFamilyPolicy":        "SingleStack", "publishNotReadyAddresses": false, "allocateLoadBalancerNodePorts": true,
	})
	for _, key := range []string{"type", "externalTrafficPolicy", "loadBalancerClass", "loadBalancerSourceRanges"} {
		if field := spec.at(key); field != nil && !field.detached {
			service.take(prefix+key, field)
		}
	}
	// Kubernetes gives these out, or the operator does.
	for _, key := range []string{"selector", "clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort"} {
		spec.at(key).carry()
	}
}

func (w *workload) dedicatedMaster() bool {
	set := &v1.NodeSet{Roles: []string{}}
	for _, role := range w.set.list("roles") {
		set.Roles = append(set.Roles, fmt.Sprint(role))
	}
	return engine.RolesOf(w.product, set).DedicatedMaster()
}

func (w *workload) servesHTTPAt(port *node) bool {
	target := port.at("targetPort").raw()
	if target == nil {
		target = port.at("port").raw()
	}
	return slices.ContainsFunc(w.httpPort, func(known any) bool { return fmt.Sprint(known) == fmt.Sprint(target) })
}

// noteServices runs first, since the conversion changes labels and ports.
func (w *workload) noteServices(beside []*node) {
	w.selected, w.httpPort = map[string]bool{}, []any{int64(names.HTTPPort)}
	for _, other := range beside {
		if w.selectedBy(other) {
			w.selected[other.at("metadata", "name").text()] = true
		}
	}
	for _, port := range w.engine.at("ports").items() {
		name, number := port.at("name").raw(), port.at("containerPort").raw()
		if name == "http" || number == int64(names.HTTPPort) {
			w.httpPort = append(w.httpPort, name, number)
		}
	}
}
