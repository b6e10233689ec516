package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// startSeconds is how long a node may well take to open its port.
const startSeconds = 60

var localURL = regexp.MustCompile(`(https?)://(?:localhost|127\.0\.0\.1):9200\b`)

func probes(e *edit) {
	for _, n := range e.engineNodes() {
		for _, container := range n.template().containers() {
			e.checkProbe(n, container, "startupProbe", container.StartupProbe)
			e.checkProbe(n, container, "readinessProbe", container.ReadinessProbe)
			e.checkProbe(n, container, "livenessProbe", container.LivenessProbe)
		}
	}
}

func (e *edit) checkProbe(n *node, container writtenContainer, name string, probe *corev1.Probe) {
	if probe == nil {
		return
	}
	isEngine := container.ours() && !container.init
	at := container.path.Child(name)
	message := e.whyProbeFails(n, isEngine, probe)
	// The operator's readiness probe lends its handler to one that only changes the timing.
	if probe.ProbeHandler == (corev1.ProbeHandler{}) && (!isEngine || name != "readinessProbe") {
		message = "has no handler, which Kubernetes refuses; give it exec, httpGet or tcpSocket"
	}
	if message != "" {
		e.refuse(at, "%s", message).about(n.Name, container.Name, name, message)
	} else if isEngine {
		guardsStart := name == "startupProbe" || name == "livenessProbe" && container.StartupProbe == nil
		e.adviseOnProbe(at, probe, guardsStart)
	}
}

func (e *edit) whyProbeFails(n *node, isEngine bool, probe *corev1.Probe) string {
	secured := e.spec.Security.IsEnabled()
	wrongScheme := map[bool]string{
		true:  "speaks plain HTTP to port 9200, which has TLS, so it would never pass; use HTTPS",
		false: "speaks HTTPS to port 9200, which has no TLS while security is off, so it would never pass; use HTTP",
	}[secured]
	var port intstr.IntOrString
	switch {
	case probe.Exec != nil:
		urls := localURL.FindAllStringSubmatch(strings.Join(probe.Exec.Command, " "), -1)
		if len(urls) > 0 && !slices.ContainsFunc(urls, func(url []string) bool {
			return (url[1] == "https") == secured
		}) {
			return wrongScheme
		}
		return ""
	case probe.HTTPGet != nil && probe.HTTPGet.Host == "":
		port = probe.HTTPGet.Port
	case probe.TCPSocket != nil && probe.TCPSocket.Host == "":
		port = probe.TCPSocket.Port
	case probe.GRPC != nil:
		port = intstr.FromInt32(probe.GRPC.Port)
	default:
		return ""
	}
	number := port.IntVal
	if port.Type == intstr.String && isEngine {
		i := slices.IndexFunc(n.container.Ports, func(declared corev1.ContainerPort) bool {
			return declared.Name == port.StrVal
		})
		if i < 0 {
			return "names a port that the container does not have; use the number 9200 or 9300, without quotes"
		}
		number = n.container.Ports[i].ContainerPort
	}
	switch get := probe.HTTPGet; {
	case number != names.HTTPPort && number != names.TransportPort:
		if isEngine && !e.mayListenOn(n, number) {
			return "asks a port on which nothing in the pod listens; use 9200, or declare the port on its container"
		}
	case probe.GRPC != nil, get != nil && number == names.TransportPort:
		return "speaks a protocol that this port does not, so it would never pass; use httpGet on 9200, or tcpSocket"
	case get != nil && (get.Scheme == corev1.URISchemeHTTPS) != secured:
		return wrongScheme
	case get != nil && secured && e.needsLogin(n, get):
		return "asks for a path that needs a login, so it would get 401; use tcpSocket, " +
			"or leave it to the operator's own probe"
	case get != nil && !secured && get.Path != "" && get.Path == e.release.Security().HealthPath:
		return "asks the security plugin, which is off, so it would never pass; use the path /"
	}
	return ""
}

// mayListenOn reports whether anything but the engine's two ports may be open in the pod.
func (e *edit) mayListenOn(n *node, port int32) bool {
	declared := slices.ContainsFunc(n.container.Ports, func(p corev1.ContainerPort) bool {
		return p.ContainerPort == port
	})
	sidecar := slices.ContainsFunc(n.template().containers(), func(c writtenContainer) bool {
		return !c.ours() && (!c.init || c.RestartPolicy != nil)
	})
	configured := slices.ContainsFunc(n.keys, func(key string) bool {
		return strings.Contains(key, "port") && strings.Contains(n.Settings[key], strconv.Itoa(int(port)))
	})
	return declared || sidecar || configured
}

func (e *edit) needsLogin(n *node, get *corev1.HTTPGetAction) bool {
	path, _, _ := strings.Cut(get.Path, "?")
	open := e.release.Security().HealthPath
	anonymous := slices.ContainsFunc(n.keys, func(key string) bool { return strings.Contains(key, ".anonymous.") })
	logsIn := slices.ContainsFunc(get.HTTPHeaders, func(header corev1.HTTPHeader) bool {
		return strings.EqualFold(header.Name, "Authorization")
	})
	return !anonymous && !logsIn && (open == "" || strings.Trim(path, "/") != strings.Trim(open, "/"))
}

func (e *edit) adviseOnProbe(at *field.Path, probe *corev1.Probe, guardsStart bool) {
	var request string
	if probe.HTTPGet != nil {
		request = probe.HTTPGet.Path
	} else if probe.Exec != nil {
		request = strings.Join(probe.Exec.Command, " ")
	}
	if strings.Contains(request, "wait_for_") ||
		strings.Contains(request, "_cluster/health") && !strings.Contains(request, "local") {
		e.warn(at, "rests on the whole cluster's health, so one fault would fail every pod at once; "+
			"ask only the node, with the path /")
	}
	patience := int64(probe.InitialDelaySeconds) + int64(cmp.Or(probe.PeriodSeconds,
		10))*int64(cmp.Or(probe.FailureThreshold, 3))
	if guardsStart && patience < startSeconds {
		e.warn(at, "kills a node that has not started within %d s, which is often too short; "+
			"use a startupProbe that allows some minutes", patience)
	}
}
