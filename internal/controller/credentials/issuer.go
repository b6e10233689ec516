package credentials

import (
	"cmp"
	"fmt"
	"net"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// CertificateKind is cert-manager's. It is read unstructured, since its CRD need not exist.
var CertificateKind = schema.GroupVersionKind{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"}

// UsesIssuer reports whether a cluster has, or may still have, a cert-manager Certificate.
func UsesIssuer(cluster string, spec *v1.SearchClusterSpec, objects *input.Objects) bool {
	authority := objects.Secret(names.AuthoritySecret(cluster))
	return spec.Security.HTTPCertificate.IssuerRef != nil || authority != nil && authority.Data[issuerKey] != nil
}

// ensureIssuer keeps the Certificate and its Secret for as long as the spec names an issuer.
func (p *preparer) ensureIssuer(issuer *v1.IssuerRef) {
	name, live := names.IssuedSecret(p.Cluster.Name), p.Certificate
	secret := p.Secret(name)
	named := string(p.Spec.Security.HTTPCertificate.SecretName) == name
	// One that has lost its owner while the spec names its Secret has been taken over by the user.
	managed := live != nil && p.ours(live) && (p.owns(live) || !named)
	if issuer != nil || managed {
		p.authority[issuerKey] = []byte("true")
	}
	switch {
	case live != nil && !managed:
	case issuer == nil && live != nil:
		p.add(step.Delete{Object: live})
	case issuer == nil && secret != nil && p.owns(secret) && !named:
		p.add(step.Delete{Object: secret})
	case issuer == nil || !p.CertManager || p.IssuedSecretTaken:
	default:
		shape := func(object *unstructured.Unstructured) { p.certificate(object, issuer) }
		for _, action := range step.ApplyShape(live, shape, "ipAddresses") {
			p.add(action)
		}
		// cert-manager leaves its Secrets behind.
		if live != nil && secret != nil {
			p.adopt(secret)
		}
	}
}

// certificate sets only our own fields, so that what a policy has added is no difference.
func (p *preparer) certificate(object *unstructured.Unstructured, issuer *v1.IssuerRef) *unstructured.Unstructured {
	object.SetGroupVersionKind(CertificateKind)
	object.SetNamespace(p.Cluster.Namespace)
	object.SetName(names.IssuedSecret(p.Cluster.Name))
	p.own(object)
	var dnsNames, addresses []any
	for _, name := range p.httpNames() {
		if net.ParseIP(name) != nil {
			addresses = append(addresses, name)
		} else {
			dnsNames = append(dnsNames, name)
		}
	}
	// The schema makes each step a map.
	set := func(value any, path ...string) { _ = unstructured.SetNestedField(object.Object, value, path...) }
	set(p.Cluster.Name, "metadata", "labels", v1.ClusterLabel)
	set(object.GetName(), "spec", "secretName")
	// The label brings the Secret into the controller's cache.
	set(p.Cluster.Name, "spec", "secretTemplate", "labels", v1.ClusterLabel)
	set(map[string]any{
		"name": issuer.Name, "kind": cmp.Or(issuer.Kind, "Issuer"), "group": cmp.Or(issuer.Group, CertificateKind.Group),
	}, "spec", "issuerRef")
	// Java refuses a certificate with an empty subject, unless its names are marked as critical.
	set([]any{p.Cluster.Name}, "spec", "subject", "organizationalUnits")
	// Vault's default role asks for one. This is the only one of the names that always fits.
	set(names.HTTPService(p.Cluster.Name), "spec", "commonName")
	set(dnsNames, "spec", "dnsNames")
	if unstructured.RemoveNestedField(object.Object, "spec", "ipAddresses"); addresses != nil {
		set(addresses, "spec", "ipAddresses")
	}
	return object
}

// issuedHTTP is empty until cert-manager has issued what the spec asks for.
func (p *preparer) issuedHTTP(current served) served {
	const field = "spec.security.httpCertificate.issuerRef"
	name := names.IssuedSecret(p.Cluster.Name)
	switch {
	case !p.CertManager:
		p.wait(reasonIssuing, true, "%s: cert-manager is not installed; install it, or remove the field", field)
		return served{}
	case p.IssuedSecretTaken:
		p.wait(reasonNameTaken, true, "%s: cert-manager would overwrite the Secret %s, which is not this cluster's; "+
			"delete it, or name it in secretName", field, name)
		return served{}
	case p.Certificate != nil && !p.ours(p.Certificate):
		p.wait(reasonIssuing, overdue(p.Cluster, p.Now),
			"%s: the Certificate %s is not this cluster's; delete it, or name its Secret in secretName", field, name)
		return served{}
	}
	ready, message := p.certificateState()
	secret := p.Secret(name)
	if secret == nil || !ready {
		old := p.Certificate != nil && p.Now.Sub(p.Certificate.GetCreationTimestamp().Time) > 5*patience
		p.wait(reasonIssuing, old && !current.validAt(p.Now), "cert-manager has yet to issue the Certificate %s%s", name,
			message)
		return served{}
	}
	issued, err := readServed(secret, p.Now)
	if err != nil {
		p.unusable(fmt.Errorf("%s: %w", field, err), false)
	}
	return issued
}

// certificateState reports whether the Certificate is ready as the spec wants it, and cert-manager's word on it.
func (p *preparer) certificateState() (ready bool, message string) {
	live := p.Certificate
	if live == nil || !reflect.DeepEqual(live, p.certificate(live.DeepCopy(), p.Spec.Security.HTTPCertificate.IssuerRef)) {
		return false, ""
	}
	conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
	for _, kind := range []string{"Ready", "Issuing"} {
		ofKind := func(c any) bool { typed, _ := c.(map[string]any); return typed["type"] == kind }
		if i := slices.IndexFunc(conditions, ofKind); i >= 0 {
			condition := conditions[i].(map[string]any)
			current := condition["observedGeneration"] == live.GetGeneration()
			ready = ready || kind == "Ready" && condition["status"] == "True" && current
			message = fmt.Sprintf(": %.300v; see its issuer and its CertificateRequests", condition["message"])
		}
	}
	return ready, message
}
