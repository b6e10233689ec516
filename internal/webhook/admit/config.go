package admit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// handleConfig validates a SearchConfig. What it cannot read it leaves to the controller, which runs the same rules.
func (v validator) handleConfig(ctx context.Context, request admission.Request) admission.Response {
	stored, proposed, err := decodeConfigs(request)
	if err != nil {
		countUnreadable(request)
		return refusalOf(v1.ConfigKind, request.Name,
			validate.Finding{Rule: schemaStage, Field: "spec", Message: err.Error()})
	}
	if stored != nil && equality.Semantic.DeepEqual(stored.Spec, proposed.Spec) {
		return admission.Allowed("")
	}
	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	sender := requester{api: v.api, user: request.UserInfo, namespace: request.Namespace, answers: map[right]bool{}}
	verdict := validate.Verdict{Errors: sender.lacking(ctx, newUsers(stored, proposed))}

	var warnings []string
	around, err := v.surroundings(ctx, request.Namespace, proposed)
	if err != nil {
		warnings = append(warnings, fmt.Sprintf(
			"the cluster and its other SearchConfigs were not checked (%v); the controller checks them before it acts", err))
	}
	refusals, cautions := searchconfig.Check(stored, proposed, around)
	for _, finding := range refusals {
		verdict.Errors = append(verdict.Errors, validate.Finding(finding))
	}
	for _, finding := range cautions {
		verdict.Warnings = append(verdict.Warnings, validate.Finding(finding))
		warnings = append(warnings, validate.Finding(finding).String())
	}
	recordVerdict(ctx, request, verdict)
	if len(verdict.Errors) > 0 {
		return refusalOf(v1.ConfigKind, proposed.Name, verdict.Errors...).WithWarnings(warnings...)
	}
	if isDryRun(request) {
		warnings = withPreview(warnings, asPreview(searchconfig.Preview(stored, proposed, around.Cluster)))
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

func decodeConfigs(request admission.Request) (stored, proposed *v1.SearchConfig, err error) {
	proposed = &v1.SearchConfig{}
	err = json.Unmarshal(request.Object.Raw, proposed)
	if request.Operation == admissionv1.Update {
		stored = &v1.SearchConfig{}
		err = errors.Join(err, json.Unmarshal(request.OldObject.Raw, stored))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the SearchConfig cannot be read: %w", err)
	}
	return stored, proposed, nil
}

// newUsers lists the Secrets that the edit has the operator read.
func newUsers(stored, proposed *v1.SearchConfig) (asked privileges) {
	for i, user := range proposed.Spec.Users {
		if stored == nil || stored.Spec.Cluster != proposed.Spec.Cluster || !slices.Contains(stored.Spec.Users, user) {
			asked.addSecret(field.NewPath("spec", "users").Index(i), string(user.SecretName), "users")
		}
	}
	return asked
}

func (v validator) surroundings(
	ctx context.Context, namespace string, config *v1.SearchConfig,
) (around searchconfig.Surroundings, err error) {
	var cluster v1.SearchCluster
	err = v.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: config.Spec.Cluster}, &cluster)
	if err == nil {
		around.Cluster = &cluster.Spec
	}
	err = client.IgnoreNotFound(err)
	around.Searched = err == nil

	var all v1.SearchConfigList
	err = errors.Join(err, v.api.List(ctx, &all, client.InNamespace(namespace)))
	for i := range all.Items {
		if other := &all.Items[i]; other.Spec.Cluster == config.Spec.Cluster && other.Name != config.Name {
			around.Others = append(around.Others, other)
		}
	}
	return around, err
}
