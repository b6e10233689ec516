package install

import (
	"context"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/names"
)

// reviewInterval catches a change of rights that came from somewhere other than the shipped role.
const reviewInterval = 10 * time.Minute

// needed is the controller's ClusterRole, as resource.group/subresource and verbs.
var needed = [][2]string{
	{"searchclusters.shardwarden.dev", "get list watch"},
	{"searchclusters.shardwarden.dev/status", "patch"},
	{"statefulsets.apps", "get list watch create patch delete"},
	{"configmaps", "get list watch create patch delete"},
	{"services", "get list watch create patch delete"},
	{"poddisruptionbudgets.policy", "get list watch create patch delete"},
	{"pods", "get list watch create delete"},
	{"pods/log", "get"},
	{"persistentvolumeclaims", "get list watch patch delete"},
	{"events", "list"},
	{"storageclasses.storage.k8s.io", "list"},
	{"events.events.k8s.io", "create patch"},
}

// Subject is whose rights are checked. The zero value is the caller.
type Subject struct {
	user   string
	groups []string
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
	roles := c.versionOf(ctx, "ClusterRole") + " " + c.versionOf(ctx, "ClusterRoleBinding")
	if last := c.access; roles != last.roles || !last.settled || len(last.missing) > 0 || time.Since(last.at) > reviewInterval {
		missing, err := c.missingRights(ctx)
		if err != nil {
			return nil, err
		}
		c.access = accessReview{at: time.Now(), roles: roles, settled: roles == last.roles, missing: missing}
	}
	if len(c.access.missing) == 0 {
		return nil, nil
	}
	return []Problem{{PermissionMissing, fmt.Sprintf("the controller lacks the permission to %.400s, so nothing is restarted or removed; "+
		"apply the release's ClusterRole and ClusterRoleBinding %s", strings.Join(c.access.missing, "; "), names.Controller)}}, nil
}

// versionOf is empty for an object that cannot be read, which is a state like any other.
func (c *Checker) versionOf(ctx context.Context, kind string) string {
	object := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "rbac.authorization.k8s.io/v1", Kind: kind}}
	_ = c.api.Get(ctx, client.ObjectKey{Name: names.Controller}, object)
	return object.ResourceVersion
}

func (c *Checker) missingRights(ctx context.Context) ([]string, error) {
	var missing []string
	for _, need := range needed {
		qualified, subresource, _ := strings.Cut(need[0], "/")
		resource, group, _ := strings.Cut(qualified, ".")
		var denied []string
		for verb := range strings.FieldsSeq(need[1]) {
			allowed, err := c.allowed(ctx, &authorizationv1.ResourceAttributes{Group: group, Resource: resource, Subresource: subresource, Verb: verb})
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
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: action}}
		err := c.api.Create(ctx, review)
		return review.Status.Allowed, err
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: c.subject.user, Groups: c.subject.groups, ResourceAttributes: action,
	}}
	err := c.api.Create(ctx, review)
	return review.Status.Allowed, err
}
