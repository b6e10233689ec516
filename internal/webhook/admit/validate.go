package admit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/install"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// liveTimeout leaves time to answer within the webhook's own timeout of 5 s.
const liveTimeout = 2500 * time.Millisecond

type validator struct {
	api        client.Client
	controller *lease
	// namespace is the operator's own.
	namespace string
	// checkers is by namespace. The empty name stands for all that have none of their own.
	checkers map[string]*install.Checker
}

func (v validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	if request.Operation == admissionv1.Delete {
		return admission.Allowed("")
	}
	if request.Kind.Kind == v1.ConfigKind {
		return v.handleConfig(ctx, request)
	}
	stored, proposed, err := decode(request)
	if err != nil {
		countUnreadable(request)
		return unreadableObject(request.Name, err)
	}
	if stored != nil && equality.Semantic.DeepEqual(stored.Spec, proposed.Spec) {
		return admission.Allowed("")
	}

	ctx, cancel := context.WithTimeout(ctx, liveTimeout)
	defer cancel()
	// The rights come first, so that no slow lookup can use up their time.
	sender := requester{api: v.api, user: request.UserInfo, namespace: request.Namespace, answers: map[right]bool{}}
	lacking := sender.lacking(ctx, newPrivileges(stored, proposed, v.namespace))
	var warnings []string
	for _, problem := range cmp.Or(v.checkers[request.Namespace], v.checkers[""]).Problems(ctx) {
		warnings = append(warnings, problem.Message)
	}
	live := v.readLive(ctx, stored, proposed, isDryRun(request))
	if live.factsErr != nil {
		warnings = append(warnings, fmt.Sprintf(
			"the running cluster was not fully checked (%v); the controller checks it before it acts", live.factsErr))
	}
	verdict := validate.Check(stored, proposed, live.facts)
	verdict.Errors = slices.Concat(lacking, verdict.Errors)
	recordVerdict(ctx, request, verdict)
	for _, finding := range verdict.Warnings {
		warnings = append(warnings, finding.String())
	}
	if len(verdict.Errors) > 0 {
		return refusal(proposed.Name, verdict.Errors...).WithWarnings(warnings...)
	}
	if isDryRun(request) {
		warnings = withPreview(warnings, previewOf(stored, proposed, live))
	}
	return admission.Allowed("").WithWarnings(warnings...)
}
