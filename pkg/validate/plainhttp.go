package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var plainHTTPRules = []rule{
	{"same-http-tls", sameHTTPTLS, overridable,
		"A switch of `httpTLS` while nodes run. Every client fails during the roll, and has to change its URL."},
	{"plain-http", plainHTTP, firm,
		"Without `httpTLS`: an HTTP certificate, a restore of OpenSearch's global state, or a setting or an edit that " +
			"needs TLS or " +
			"locks the controller out."},
}

func sameHTTPTLS(e *edit) {
	plain := e.spec.Security.PlainHTTP()
	if e.before == nil || !e.before.Security.IsEnabled() || !e.spec.Security.IsEnabled() ||
		e.before.Security.PlainHTTP() == plain {
		return
	}
	serves := func(tls bool) bool {
		return slices.ContainsFunc(e.facts.Objects.Pods, func(pod corev1.Pod) bool {
			return pod.Labels[names.NodeSetLabel] != "" && podtemplate.ServesTLS(&pod) == tls && podstate.HasRun(&pod)
		})
	}
	// A switch that is under way can be taken back, and a cluster without running nodes has no clients.
	if e.facts.Live && (serves(!plain) || !serves(plain)) {
		return
	}
	e.refuse(securityPath.Child("httpTLS"), "while the nodes restart, some have TLS and some do not, so requests fail "+
		"whichever a client uses; no data is at risk. Switch it while the cluster is hibernated")
}

func plainHTTP(e *edit) {
	if e.releaseErr != nil || !e.spec.Security.PlainHTTP() {
		return
	}
	if !equality.Semantic.DeepEqual(e.spec.Security.HTTPCertificate, v1.HTTPCertificate{}) {
		e.refuse(securityPath.Child("httpCertificate"), "would do nothing, because httpTLS is false; remove one of the two")
	}
	if before := e.before; before != nil && !before.Security.PlainHTTP() && !e.release.Security().FileRealm &&
		before.Security.AdminSecretName != e.spec.Security.AdminSecretName {
		e.refuse(securityPath.Child("adminSecretName"), "cannot change together with httpTLS, since the controller may "+
			"need the admin's present password to make its own account; change one, wait for Ready, and then the other")
	}
	restore := snapshotsOf(e.spec).Restore
	if restore != nil && restore.GlobalState && e.restoredFrom() == "" && !e.release.Security().FileRealm {
		e.refuse(snapshotsPath.Child("restore", "globalState"), "%s restores it only for a client with a certificate, "+
			"which needs httpTLS; restore with TLS, and switch afterwards", e.release)
	}
	flawsBy(engine.Release.PlainHTTPFlaws)(e)
}
