package doctor

import (
	"cmp"
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// examineProtection looks for the policies behind spec.deletionProtection, without which the field does nothing.
func (e *examination) examineProtection(ctx context.Context) {
	if e.hooksErr != nil {
		return // the caller may not read admission's configuration, which other checks have said
	}
	var policies admissionv1.ValidatingAdmissionPolicyList
	var bindings admissionv1.ValidatingAdmissionPolicyBindingList
	ours := client.MatchingLabels{nameLabel: "shardwarden"}
	if err := cmp.Or(e.api.List(ctx, &policies, ours), e.api.List(ctx, &bindings, ours)); err != nil {
		e.unknown(checkProtection, err)
		return
	}
	for _, resource := range []string{"searchclusters", "namespaces"} {
		enforced := slices.ContainsFunc(policies.Items, func(policy admissionv1.ValidatingAdmissionPolicy) bool {
			return validatesDeletes(&policy, resource) && denies(bindings.Items, policy.Name)
		})
		if !enforced {
			e.fail(checkProtection, "DeletionPolicyMissing", "no ValidatingAdmissionPolicy with a binding that denies "+
				"guards the deletion of "+resource+", so spec.deletionProtection does not hold", reinstall)
			return
		}
	}
	e.ok(checkProtection, "admission policies enforce spec.deletionProtection")
}

func validatesDeletes(policy *admissionv1.ValidatingAdmissionPolicy, resource string) bool {
	constraints := cmp.Or(policy.Spec.MatchConstraints, &admissionv1.MatchResources{})
	return slices.ContainsFunc(constraints.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
		return slices.Contains(rule.Resources, resource) && slices.Contains(rule.Operations, admissionv1.Delete)
	})
}

func denies(bindings []admissionv1.ValidatingAdmissionPolicyBinding, policy string) bool {
	return slices.ContainsFunc(bindings, func(binding admissionv1.ValidatingAdmissionPolicyBinding) bool {
		return binding.Spec.PolicyName == policy && slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny)
	})
}
