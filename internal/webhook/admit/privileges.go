package admit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/secretuse"
)

// right is a verb on a resource in the cluster's namespace.
type right = authorizationv1.ResourceAttributes

var (
	createPods         = right{Verb: "create", Resource: "pods"}
	createServices     = right{Verb: "create", Resource: "services"}
	createPolicies     = right{Verb: "create", Group: "networking.k8s.io", Resource: "networkpolicies"}
	createCertificates = right{Verb: "create", Group: "cert-manager.io", Resource: "certificates"}
)

// privilege is something that a spec has the operator do, and that the requester could not do with
// the right to write SearchClusters alone.
type privilege struct {
	path *field.Path
	// does starts with a verb. With scope, it tells one privilege from another.
	does, scope string
	// anyOf is the rights with which the requester could do the same.
	anyOf []right
}

type privileges []privilege

// newPrivileges lists what proposed asks for and stored, which may be nil, does not have already.
func newPrivileges(stored, proposed *v1.SearchCluster, operatorNamespace string) privileges {
	granted := map[[2]string]bool{}
	if stored != nil {
		for _, old := range privilegesOf(stored, operatorNamespace) {
			granted[[2]string{old.does, old.scope}] = true
		}
	}
	return slices.DeleteFunc(privilegesOf(proposed, operatorNamespace), func(asked privilege) bool {
		return granted[[2]string{asked.does, asked.scope}]
	})
}

func privilegesOf(cluster *v1.SearchCluster, operatorNamespace string) (all privileges) {
	spec, path := &cluster.Spec, field.NewPath("spec")
	// Beside the operator, a privilege may reach every namespace, so it is granted only to the code that had it.
	scopeOf := func(name string, code ...any) func(any) string {
		return func(template any) string {
			if cluster.Namespace != operatorNamespace {
				return name
			}
			all, _ := json.Marshal([]any{name, template, code}) // it came from JSON
			return string(all)
		}
	}
	all.addSecurity(path.Child("security"), &spec.Security)
	all.addKeystore(path.Child("secureSettings"), spec.SecureSettings)
	for _, use := range secretuse.Single(spec) {
		all.addSecret(use.Path, string(use.Name), use.Purpose)
	}
	all.addService(path.Child("service"), "", &spec.Service)
	for i := range spec.Services {
		// Any name may be one that other pods of the namespace rely on.
		extra, at := &spec.Services[i], path.Child("services").Index(i)
		all.add(at, fmt.Sprintf("makes Service %q", extra.Name), "", createServices)
		all.addService(at, extra.Name, &extra.Service)
	}
	if policy := spec.NetworkPolicy; policy.Enabled {
		// It can open what the namespace's own policies keep closed.
		lists, _ := json.Marshal(policy) // it came from JSON
		all.add(path.Child("networkPolicy"), "writes NetworkPolicies", string(lists), createPolicies)
	}
	if ui := spec.Dashboards; ui != nil {
		all.addService(path.Child("dashboards", "service"), "/dashboards", &ui.Service)
		all.addTemplate(path.Child("dashboards"), ui.PodTemplate, scopeOf("/dashboards", ui.Image))
	}
	for i := range spec.NodeSets {
		set, at := &spec.NodeSets[i], path.Child("nodeSets").Index(i)
		all.addKeystore(at.Child("secureSettings"), set.SecureSettings)
		all.addTemplate(at, set.PodTemplate, scopeOf(set.Name, spec.Image, spec.PluginsOf(set)))
	}
	all.addTemplate(path.Child("monitoring"), spec.Monitoring.PodTemplate, scopeOf("/monitoring", spec.Monitoring.Image))
	return all
}

func (p *privileges) addService(path *field.Path, scope string, service *v1.Service) {
	if service.IsExternal() {
		p.add(path.Child("type"), "makes a Service of type "+string(service.Type), scope, createServices)
	}
}

func (p *privileges) addTemplate(holder *field.Path, written *runtime.RawExtension, scope func(template any) string) {
	var template map[string]any
	// A rule refuses what cannot be read.
	if written != nil && json.Unmarshal(written.Raw, &template) == nil {
		p.addPod(holder.Child("podTemplate", "spec"), scope(template), template["spec"])
	}
}

func (p *privileges) add(path *field.Path, does, scope string, anyOf ...right) {
	*p = append(*p, privilege{path, does, scope, anyOf})
}

// addSecret also accepts the right to create pods, since any pod can mount any Secret of its namespace.
func (p *privileges) addSecret(path *field.Path, name, scope string) {
	if name != "" {
		p.add(path, fmt.Sprintf("reads Secret %.253q", name), scope,
			right{Verb: "get", Resource: "secrets", Name: name}, createPods)
	}
}

func (p *privileges) addKeystore(path *field.Path, sources []v1.SecureSettings) {
	for i, source := range sources {
		p.addSecret(path.Index(i), string(source.SecretName), "keystore")
	}
}

func (p *privileges) addSecurity(path *field.Path, security *v1.Security) {
	for i, source := range security.Users {
		p.addSecret(path.Child("users").Index(i), string(source.SecretName), "users")
	}
	for i, source := range security.Roles {
		p.addSecret(path.Child("roles").Index(i), string(source.SecretName), "roles")
	}
	certificate, path := &security.HTTPCertificate, path.Child("httpCertificate")
	if ref := certificate.IssuerRef; ref != nil {
		issuer := fmt.Sprintf("%s %q", cmp.Or(ref.Kind, "Issuer"), ref.Name)
		group := cmp.Or(ref.Group, createCertificates.Group)
		p.add(path.Child("issuerRef"), "gets a certificate from "+issuer, group, createCertificates)
		for _, name := range certificate.ExtraNames {
			p.add(path.Child("extraNames"), "gets a certificate for more names from "+issuer, group+"/"+name,
				createCertificates)
		}
	}
}

// addPod goes by the keys alone, wherever they stand, so that it covers every kind of container and volume.
func (p *privileges) addPod(path *field.Path, scope string, value any) {
	if items, isList := value.([]any); isList {
		for i, item := range items {
			p.addPod(path.Index(i), scope, item)
		}
	}
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		at, value := path.Child(key), fields[key]
		text, _ := value.(string)
		object, _ := value.(map[string]any)
		switch key {
		case "labels", "annotations", "matchLabels", "nodeSelector", "volumeAttributes", "options":
			continue // the user names the keys
		case "serviceAccountName", "serviceAccount":
			if text != "" && text != "default" {
				p.add(at, fmt.Sprintf("runs pods as service account %.253q", text), scope, createPods)
			}
		case "secretName":
			p.addSecret(at, text, scope)
		case "secret", "secretRef", "secretKeyRef", "nodePublishSecretRef":
			name, _ := object["name"].(string)
			p.addSecret(at, name, scope)
		case "claimName":
			p.add(at, fmt.Sprintf("mounts PVC %.253q", text), scope, createPods)
		case "hostPath":
			directory, _ := object["path"].(string)
			p.add(at, "mounts a directory of the host", scope+directory, createPods)
		case "privileged", "hostNetwork", "hostPID", "hostIPC":
			if enabled, _ := value.(bool); enabled {
				p.add(at, "runs pods with "+key, scope, createPods)
			}
		case "capabilities":
			added, _ := object["add"].([]any)
			for _, capability := range added {
				p.add(at, "adds capabilities", fmt.Sprint(scope, "/", capability), createPods)
			}
		}
		p.addPod(at, scope, value)
	}
}
