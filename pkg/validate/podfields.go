package validate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

var podFieldRules = sparingRunningNodes([]rule{
	{"probes", probes, overridable,
		"A probe with the wrong scheme, port or protocol, or that needs a login. " +
			"One that rests on the cluster's health, or gives a node under a minute to start, gives a warning."},
	{"grace-period", gracePeriod, overridable,
		"A grace period of 0. One that leaves the engine under 10 s to stop gives a warning."},
	{"pod-network", podNetwork, overridable,
		"DNS that cannot resolve the cluster's Services, or another use of the engine's ports. " +
			"The host's network or ports, `hostname` and `subdomain` give a warning."},
	{"pod-user", podUser, overridable,
		"The engine as root or as a user that its image shuts out, root under `runAsNonRoot`, " +
			"or a `sysctl` without the rights for it. Where a script of yours may get round that, it gives a warning."},
	{"pod-start", podStart, overridable,
		"A `prepare` that never ends, a `postStart` request to the engine, or a working directory without the entry point. " +
			"A command that may not start the engine, an init container that waits for it or never ends, " +
			"and readiness or scheduling gates, give a warning."},
	{"pod-placement", podPlacement, overridable,
		"A selector, affinity or storage class that contradicts `zone`, or a host that is not Linux. " +
			"A `zone` with a class that binds at once, or `nodeName`, gives a warning."},
})

// stopSeconds is the least time in which a node can be expected to close its shards.
const stopSeconds = 10

func gracePeriod(e *edit) {
	for _, n := range e.engineNodes() {
		grace, at := n.template().Spec.TerminationGracePeriodSeconds, n.template().path.Child("spec",
			"terminationGracePeriodSeconds")
		if grace == nil {
			grace, at = n.pod().Spec.TerminationGracePeriodSeconds, n.template().engine().path.Child("lifecycle")
		}
		left := *grace - preStopSleep(n.container)
		if *grace <= 0 {
			e.refuse(at, "kills the engine at once, and lets a new pod start while the old one still has the volume; "+
				"remove it, or give it 60 or more").
				about(n.Name)
		} else if left < stopSeconds {
			e.warn(at, "leaves the engine %d s to stop, so it may be killed with its shards open; "+
				"give it a minute or more after any preStop sleep", max(0, left))
		}
	}
}

var sleepCommand = regexp.MustCompile(`^(?:\S*sh -c )?(?:\S*/)?sleep ([0-9]{1,9})s?(?:$|[\s;&])`)

func preStopSleep(container *corev1.Container) int64 {
	if container.Lifecycle == nil || container.Lifecycle.PreStop == nil {
		return 0
	}
	hook := container.Lifecycle.PreStop
	if hook.Sleep != nil {
		return hook.Sleep.Seconds
	}
	if hook.Exec != nil {
		if match := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " ")); match != nil {
			seconds, _ := strconv.ParseInt(match[1], 10, 64) // it is a few digits
			return seconds
		}
	}
	return 0
}

func podNetwork(e *edit) {
	for _, n := range e.engineNodes() {
		spec, at := &n.pod().Spec, n.template().path.Child("spec")
		const lost = "the nodes could not resolve the Service by which they find each other"
		switch policy, config := spec.DNSPolicy, spec.DNSConfig; {
		case policy == corev1.DNSDefault:
			e.refuse(at.Child("dnsPolicy"), "Default means the host's DNS, so %s; remove it", lost).about(n.Name, "dns")
		case policy == corev1.DNSNone && (config == nil || len(config.Nameservers) == 0 || len(config.Searches) == 0):
			e.refuse(at.Child("dnsPolicy"), "with None, and no name server or search domain in dnsConfig, %s; "+
				"remove it, "+
				"or give the cluster's DNS and the namespace's domain there", lost).about(n.Name, "dns")
		case spec.HostNetwork && (policy == "" || policy == corev1.DNSClusterFirst):
			e.refuse(at.Child("hostNetwork"), "brings the host's DNS, so %s; remove it, "+
				"or set dnsPolicy to ClusterFirstWithHostNet", lost).about(n.Name, "dns")
		case spec.HostNetwork:
			e.warn(at.Child("hostNetwork"), "opens ports 9200 and 9300 on the host, so no two nodes can share one; "+
				"remove it unless each has a host of its own")
		}
		if spec.Hostname != "" {
			e.warn(at.Child("hostname"), "does nothing, because the StatefulSet names each pod's host after the pod; "+
				"remove it")
		}
		if spec.Subdomain != "" {
			e.warn(at.Child("subdomain"), "does nothing, because the StatefulSet puts its own Service there; remove it")
		}
		for i, alias := range spec.HostAliases {
			if slices.Contains(alias.Hostnames, names.DiscoveryService(e.cluster.Name)) {
				e.refuse(at.Child("hostAliases").Index(i),
					"hides the Service by which the nodes find each other; remove it").about(n.Name, "alias")
			}
		}
		e.checkPorts(n)
	}
}

func (e *edit) checkPorts(n *node) {
	ours := map[string]int32{"http": names.HTTPPort, "transport": names.TransportPort}
	for _, container := range n.template().containers() {
		for i, port := range container.Ports {
			at, number := container.path.Child("ports").Index(i), port.ContainerPort
			taken := (number == names.HTTPPort || number == names.TransportPort) && port.Protocol != corev1.ProtocolUDP
			switch own, named := ours[port.Name]; {
			case container.init && container.RestartPolicy == nil:
			case !container.ours() && taken:
				e.refuse(at, "port %d is the engine's, and the containers of a pod share their ports; use another",
					number).about(n.Name, container.Name, "port")
			case container.ours() && named && own != number:
				e.refuse(at, "the engine's port %s is always %d; remove this one", port.Name, own).
					about(n.Name, port.Name)
			case port.HostPort > 0 && !n.pod().Spec.HostNetwork && n.Count > 1:
				e.warn(at.Child("hostPort"), "lets only one of these pods run on a host; "+
					"remove it unless each has a host of its own, and use spec.service")
			}
		}
	}
	for _, key := range []string{"readiness.port", "remote_cluster.port"} {
		if value := n.Settings[key]; value == "9200" || value == "9300" {
			e.refuseOn(n, key, "is a port that the engine already uses, so the node would not start; use another")
		}
	}
}
