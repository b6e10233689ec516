package install

import (
	"context"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// reviewInterval catches a change of rights that came from somewhere other than the shipped role.
const reviewInterval = 10 * time.Minute

// needed is the controller's rights in each namespace that it serves, as resource.group/subresource and verbs.
var needed = [][2]string{
	{"searchclusters.shardwarden.dev", "get list watch"},
	{"searchclusters.shardwarden.dev/status", "patch"},
	{"statefulsets.apps", "get list watch create patch delete"},
	{"configmaps", "get list watch create patch delete"},
	{"secrets", "get list watch create patch delete"},
	{"certificates.cert-manager.io", "get create patch delete"},
	{"services", "get list watch create patch delete"},
	{"poddisruptionbudgets.policy", "get list watch create patch delete"},
	{"pods", "get list watch create patch delete"},
	{"pods/log", "get"},
	{"persistentvolumeclaims", "get list watch patch delete"},
	{"events", "list"},
	{"events.events.k8s.io", "create patch"},
}

// neededEverywhere is its rights to what has no namespace.
var neededEverywhere = [][2]string{
	{"storageclasses.storage.k8s.io", "list"},
}

// Subject is whose rights are checked. The zero value is the caller.
type Subject struct {
	user   string
	groups []string
	// namespaces is where it needs them; empty for the whole Kubernetes cluster.
	namespaces []string
}

// Watching is the same subject, in an install that serves only these namespaces. None means all.
func (s Subject) Watching(namespaces ...string) Subject {
	s.namespaces = namespaces
	return s
}

// ControllerIn is the controller's account in the operator's namespace.
func ControllerIn(namespace string) Subject {
	return Subject{
		user:   "system:serviceaccount:" + namespace + ":" + names.Controller,
		groups: []string{"system:serviceaccounts", "system:serviceaccounts:" + namespace, "system:authenticated"},
	}
}

// accessReview is the last review of the rights, which takes dozens of requests.
type accessReview struct {
	at time.Time
	// roles identifies the state of the role and its binding. It is settled once two reviews have seen
	// it, since the authorizer can lag behind a change.
	roles   string
	settled bool
	missing []string
}

func (c *Checker) checkAccess(ctx context.Context) ([]Problem, error) {
	roles := c.versionOf(ctx, "ClusterRole", "") + " " + c.versionOf(ctx, "ClusterRoleBinding", "")
	for _, namespace := range c.subject.namespaces {
		roles += " " + c.versionOf(ctx, "Role", namespace) + " " + c.versionOf(ctx, "RoleBinding", namespace)
	}
	last := c.access
	stale := roles != last.roles || !last.settled || time.Since(last.at) > reviewInterval
	if stale || len(last.missing) > 0 {
		missing, err := c.missingRights(ctx)
		if err != nil {
			return nil, err
		}
		c.access = accessReview{at: time.Now(), roles: roles, settled: roles == last.roles, missing: missing}
	}
	if len(c.access.missing) == 0 {
		return nil, nil
	}
	fix := "apply the release's ClusterRole and ClusterRoleBinding " + names.Controller
	if len(c.subject.namespaces) > 0 {
		fix = "apply the release's roles and bindings " + names.Controller +
			" again, or take the namespace off the chart's list `namespaces`"
	}
	message := fmt.Sprintf("the controller lacks the permission to %.400s, so nothing is restarted or removed; %s",
		strings.Join(c.access.missing, "; "), fix)
	return []Problem{{PermissionMissing, message}}, nil
}

// versionOf is empty for an object that cannot be read, which is a state like any other.
func (c *Checker) versionOf(ctx context.Context, kind, namespace string) string {
	object := &metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: "rbac.authorization.k8s.io/v1", Kind: kind},
	}
	_ = c.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: names.Controller}, object)
	return object.ResourceVersion
}

func (c *Checker) missingRights(ctx context.Context) ([]string, error) {
	var missing []string
	for _, namespace := range Scopes(c.subject.namespaces) {
		here, err := c.missingIn(ctx, namespace, needed)
		if err != nil {
			return nil, err
		}
		if namespace != "" && len(here) > 0 {
			// It stands at the first entry, since a long list is cut short.
			here[0] += " in namespace " + namespace
		}
		missing = append(missing, here...)
	}
	everywhere, err := c.missingIn(ctx, "", neededEverywhere)
	return append(missing, everywhere...), err
}

func (c *Checker) missingIn(ctx context.Context, namespace string, needs [][2]string) ([]string, error) {
	var missing []string
	for _, need := range needs {
		qualified, subresource, _ := strings.Cut(need[0], "/")
		resource, group, _ := strings.Cut(qualified, ".")
		var denied []string
		for verb := range strings.FieldsSeq(need[1]) {
			allowed, err := c.allowed(ctx, &authorizationv1.ResourceAttributes{
				Namespace: namespace, Group: group, Resource: resource, Subresource: subresource, Verb: verb,
			})
			if err != nil {
				return nil, err
			}
			if !allowed {
				denied = append(denied, verb)
			}
		}
		if len(denied) > 0 {
			missing = append(missing, strings.Join(denied, ", ")+" "+need[0])
		}
	}
	return missing, nil
}

func (c *Checker) allowed(ctx context.Context, action *authorizationv1.ResourceAttributes) (bool, error) {
	if c.subject.user == "" {
		// Everybody may ask this about themselves, so it works even with no role at all.
		review := &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: action},
		}
		err := c.api.Create(ctx, review)
		return review.Status.Allowed, err
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: c.subject.user, Groups: c.subject.groups, ResourceAttributes: action,
	}}
	err := c.api.Create(ctx, review)
	return review.Status.Allowed, err
}
