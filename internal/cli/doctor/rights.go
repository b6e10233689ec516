package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const leases = "leases.coordination.k8s.io"

// rights is each of the verbs on each of the resources, which are written as kubectl takes them.
func rights(namespace, verbs, resources, name string) (all []authorizationv1.ResourceAttributes) {
	for qualified := range strings.FieldsSeq(resources) {
		resource, group, _ := strings.Cut(qualified, ".")
		for verb := range strings.FieldsSeq(verbs) {
			all = append(all, authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: verb, Group: group, Resource: resource, Name: name,
			})
		}
	}
	return all
}

// validationRights is what every webhook needs. A test holds this and signingRights to the release's roles.
func (o *operator) validationRights() (all []authorizationv1.ResourceAttributes) {
	for _, namespace := range install.Scopes(o.served()) {
		all = slices.Concat(all,
			rights(namespace, "list create", "pods", ""),
			rights(namespace, "create", "secrets", ""),
			rights(namespace, "get list", "persistentvolumeclaims configmaps statefulsets.apps", ""),
			rights(namespace, "get", "services", ""),
			rights(namespace, "list", "searchconfigs."+v1.GroupVersion.Group, ""),
			rights(namespace, "get", names.CRD, ""))
	}
	return slices.Concat(all,
		rights(o.namespace, "get", leases, names.Controller),
		rights("", "list", "storageclasses.storage.k8s.io", ""),
		rights("", "get", "customresourcedefinitions.apiextensions.k8s.io", names.CRD),
		rights("", "get", "clusterroles.rbac.authorization.k8s.io", names.Controller),
		rights("", "get", "clusterrolebindings.rbac.authorization.k8s.io", names.Controller),
		rights("", "create", "subjectaccessreviews.authorization.k8s.io", ""))
}

// signingRights is what a webhook needs that makes its own certificate.
func (o *operator) signingRights() []authorizationv1.ResourceAttributes {
	if !o.selfSigned() {
		return nil
	}
	const verbs = "get list watch update"
	all := rights(o.namespace, verbs, "secrets", o.secretName())
	for _, hook := range o.hooks {
		resource := strings.ToLower(hook.kind) + "s.admissionregistration.k8s.io"
		all = append(all, rights("", verbs, resource, hook.configuration)...)
	}
	return all
}

func (e *examination) examineRights(ctx context.Context, reviewErr error, problems []install.Problem) {
	// Without the controller's flags, it is not known in which namespaces it needs rights.
	if e.deploymentsErr != nil || e.controller == nil && e.webhook == nil {
		reviewErr = cmp.Or(e.deploymentsErr, errNotFound)
	}
	if reviewErr != nil {
		e.unknown(checkRBAC, reviewErr)
		return
	}
	before := len(e.results)
	for _, problem := range problems {
		if problem.Reason == install.PermissionMissing {
			e.failWith(checkRBAC, problem)
		}
	}
	e.examineOwnRights(ctx)
	if len(e.results) == before {
		e.ok(checkRBAC, "the controller and the webhook have the permissions that they need")
	}
}

// examineOwnRights covers what the servers cannot report, since they would not get that far.
func (e *examination) examineOwnRights(ctx context.Context) {
	if e.controller != nil {
		e.require(ctx, checkController, e.controller.Spec.Template.Spec.ServiceAccountName, "so it never starts to work",
			slices.Concat(
				rights(e.namespace, "create", leases, ""),
				rights(e.namespace, "get update", leases, names.Controller),
			)...)
	}
	if e.webhook != nil {
		account := e.webhook.Spec.Template.Spec.ServiceAccountName
		e.require(ctx, checkWebhook, account, "so it cannot validate edits against the running cluster",
			e.validationRights()...)
		e.require(ctx, checkWebhook, account, "so it cannot keep its certificate", e.signingRights()...)
	}
}

func (e *examination) require(
	ctx context.Context, who, account, consequence string, needs ...authorizationv1.ResourceAttributes,
) {
	var missing []string
	for _, need := range needs {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               serviceaccount.MakeUsername(e.namespace, cmp.Or(account, "default")),
			Groups:             append(serviceaccount.MakeGroupNames(e.namespace), "system:authenticated"),
			ResourceAttributes: &need,
		}}
		if err := e.api.Create(ctx, review); err != nil {
			e.unknown(checkRBAC, err)
			return
		}
		if !review.Status.Allowed {
			permission := need.Verb + " " + need.Resource + " in namespace " + need.Namespace
			missing = append(missing, strings.TrimSuffix(permission, " in namespace "))
		}
	}
	if len(missing) > 0 {
		message := fmt.Sprintf("the %s lacks the permission to %.400s, %s",
			who, strings.Join(missing, "; "), consequence)
		e.fail(checkRBAC, install.PermissionMissing, message, reinstall)
	}
}
