package admit

import (
	"context"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/pkg/validate"
)

// rightsRule is no rule of pkg/validate, since only the webhook knows who asks. It has no override.
const rightsRule = "requester-rights"

// requester asks the API server what the sender of a request may do, once for each right.
type requester struct {
	api       client.Client
	user      authenticationv1.UserInfo
	namespace string
	answers   map[right]bool
}

// lacking refuses each privilege that the requester does not have themselves, or that cannot be checked.
func (r *requester) lacking(ctx context.Context, asked privileges) (refusals []validate.Finding) {
	refused := map[string]bool{}
	for _, privilege := range asked {
		finding := validate.Finding{Rule: rightsRule, Field: validate.ShownPath(privilege.path.String())}
		switch allowed, err := r.mayAny(ctx, privilege.anyOf); {
		case err != nil:
			finding.Message = fmt.Sprintf("%s, and it could not be checked that you may do so yourself (%v); "+
				"try again", privilege.does, err)
			return append(refusals, finding)
		case !allowed && !refused[finding.Field]:
			refused[finding.Field] = true
			finding.Message = fmt.Sprintf("%s, which takes the right to %s in namespace %s, and %s lacks it; "+
				"ask for that right, or have somebody who has it make this change",
				privilege.does, describeRights(privilege.anyOf), r.namespace, r.user.Username)
			refusals = append(refusals, finding)
		}
	}
	return refusals
}

func (r *requester) mayAny(ctx context.Context, rights []right) (bool, error) {
	// A right without a name answers for all objects, and so saves a review for each of 200 Secrets.
	var candidates []right
	for _, named := range rights {
		named.Name = ""
		candidates = append(candidates, named)
	}
	for _, candidate := range append(candidates, rights...) {
		if allowed, err := r.may(ctx, candidate); allowed || err != nil {
			return allowed, err
		}
	}
	return false, nil
}

func (r *requester) may(ctx context.Context, needed right) (bool, error) {
	needed.Namespace = r.namespace
	if allowed, known := r.answers[needed]; known {
		return allowed, nil
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: r.user.Username, UID: r.user.UID, Groups: r.user.Groups, ResourceAttributes: &needed,
		Extra: map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range r.user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := r.api.Create(ctx, review); err != nil {
		return false, err
	}
	r.answers[needed] = review.Status.Allowed
	return review.Status.Allowed, nil
}

func describeRights(rights []right) string {
	described := make([]string, len(rights))
	for i, one := range rights {
		described[i] = strings.TrimSuffix(one.Verb+" "+one.Resource+"."+one.Group, ".")
	}
	return strings.Join(described, " or ")
}
