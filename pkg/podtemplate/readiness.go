package podtemplate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// askScript takes any HTTP reply for a yes, which the kubelet's own request cannot. No mesh intercepts
// loopback, so in an image without curl an open port is the next best sign. OPTIONS needs no login, and
// so leaves nothing in the audit log. Without the variable, CentOS 7's curl fills the kernel's dentry cache.
const askScript = `command -v curl >/dev/null || { : <"/dev/tcp/127.0.0.1/%[2]d"; exit; }
NSS_SDB_USE_CACHE=no exec curl -q -sS -o /dev/null --noproxy '*' --insecure -X OPTIONS %[1]s://127.0.0.1:%[2]d/`

// readinessProbe asks the engine, since a mesh's proxy accepts every connection. The engine answers once it has
// joined, or has tried to for 30 s. The cluster's health plays no part,
// or a sick cluster could never get its pods back.
func (in Inputs) readinessProbe() *corev1.Probe {
	scheme, curlScheme := corev1.URISchemeHTTP, "http"
	if in.hashed.Secured && !in.hashed.PlainHTTP {
		scheme, curlScheme = corev1.URISchemeHTTPS, "https"
	}
	probe := &corev1.Probe{PeriodSeconds: 1, TimeoutSeconds: 3, FailureThreshold: 5}
	if path := in.release.ReadinessPath(in.hashed.Secured, in.hashed.Roles); path != "" {
		probe.HTTPGet = &corev1.HTTPGetAction{Scheme: scheme, Port: intstr.FromInt32(names.HTTPPort), Path: path}
		return probe
	}
	probe.Exec = &corev1.ExecAction{Command: []string{"bash", "-c", fmt.Sprintf(askScript, curlScheme, names.HTTPPort)}}
	// Starting a process costs far more than a request does.
	probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold = 5, 5, 3
	return probe
}
