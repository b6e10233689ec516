package credentials

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

const (
	// reloadGrace is how long a node may take to reload before it is restarted instead.
	reloadGrace = 5 * time.Minute
	// clockSlack is how far the API server's clock may be from ours.
	clockSlack = time.Minute
)

// Seen is what a node showed in a handshake on each port. What it did not show is empty.
type Seen struct {
	Transport, HTTP *x509.Certificate
	// Trusted is the names of the CAs that it accepts other nodes from.
	Trusted [][]byte
	// PlainHTTP means that it has no HTTP certificate to show.
	PlainHTTP bool
	// Problem says why something is missing.
	Problem string
}

func (s Seen) trusts(ca *x509.Certificate) bool {
	return slices.ContainsFunc(s.Trusted, func(name []byte) bool { return bytes.Equal(name, ca.RawSubject) })
}

// differs reports whether the node is known to use something else.
func (s Seen) differs(transport, http *pair, bundle certificates) bool {
	otherTransport := s.Transport != nil && !s.Transport.Equal(transport.leaf())
	otherHTTP := s.HTTP != nil && !s.HTTP.Equal(http.leaf())
	untrusted := func(ca *x509.Certificate) bool { return !s.trusts(ca) }
	otherCAs := len(s.Trusted) > 0 && (len(s.Trusted) != len(bundle) || slices.ContainsFunc(bundle, untrusted))
	return otherTransport || otherHTTP || otherCAs
}

// Current reports whether a node has shown all that the nodes' Secret holds, so that it need not be asked again.
func (s Seen) Current(secret *corev1.Secret) bool {
	transport, http := pairIn(secret.Data, "transport"), pairIn(secret.Data, "http")
	bothKnown := s.Transport != nil && (s.HTTP != nil || s.PlainHTTP) && transport != nil && http != nil
	return bothKnown && !s.differs(transport, http, readCertificates(secret.Data[engine.CAFile]))
}

// runningPods is the pods that have read the nodes' Secret. Any other reads it when it starts.
func (p *preparer) runningPods() []*corev1.Pod {
	var running []*corev1.Pod
	for i := range p.Pods {
		if pod := &p.Pods[i]; pod.Labels[names.NodeSetLabel] != "" && podtemplate.Secured(pod) && podstate.Running(pod) {
			running = append(running, pod)
		}
	}
	return running
}

// firstNode finds a running node that is behind, and starts a sentence about it. It is empty if there is none.
func (p *preparer) firstNode(behind func(Seen) bool) string {
	for _, pod := range p.runningPods() {
		switch seen := p.Seen[pod.Name]; {
		case !behind(seen):
		case seen.Problem != "":
			return fmt.Sprintf("pod %s (%s) has yet to be seen", pod.Name, seen.Problem)
		default:
			return fmt.Sprintf("pod %s has yet", pod.Name)
		}
	}
	return ""
}

// unseenForLong reports whether a ready node still gives no handshake, long after it was given its files.
func (p *preparer) unseenForLong() bool {
	unseen := func(pod *corev1.Pod) bool { return podstate.Ready(pod) && p.Seen[pod.Name].Problem != "" }
	return p.unchangedFor(names.NodeSecret(p.Cluster.Name)) > reloadGrace && slices.ContainsFunc(p.runningPods(), unseen)
}

// findStaleNodes has nodes restarted that do not reload, or that have failed to.
func (p *preparer) findStaleNodes(transport, http *pair, bundle certificates) {
	name := names.NodeSecret(p.Cluster.Name)
	stored := p.stored(name)
	// A pod that is restarted before the Secret is stored would come back as it was.
	files := []string{engine.CAFile, engine.TransportCertificateFile, engine.HTTPCertificateFile}
	inForce := !slices.ContainsFunc(files, func(file string) bool {
		return !bytes.Equal(stored[file], p.node[file])
	})
	age := p.unchangedFor(name)
	for _, pod := range p.runningPods() {
		seen, reloads := p.Seen[pod.Name], p.Release.At(podtemplate.VersionOf(pod)).Security().Reloads
		// A node whose ports cannot be reached still must not run into the end of its certificate.
		unseen := seen.Transport == nil && !reloads && podstate.Ready(pod) && seen.Problem != "" &&
			p.Now.Sub(pod.CreationTimestamp.Time) > age+clockSlack
		if !seen.differs(transport, http, bundle) && !unseen {
			continue
		}
		// A pod made well after the change has the new files. If it shows others, they are a proxy's, and no restart helps.
		if inForce && (!reloads || age > reloadGrace) && p.Now.Sub(pod.CreationTimestamp.Time) > age-clockSlack {
			p.result.Stale = append(p.result.Stale, pod.Name)
		}
		p.wait(reasonSpreading, false, "pod %s has yet to take up the certificates in Secret %s", pod.Name, name)
	}
}
