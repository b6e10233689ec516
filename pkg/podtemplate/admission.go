package podtemplate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Admission is what the admission chain makes of a template's pod. Exactly one of Pod, Refusal and Unknown is set.
type Admission struct {
	// Pod is the pod that would be stored.
	Pod *corev1.Pod
	// Refusal is why it would not be.
	Refusal string
	// Excess is set beside Refusal if only a quota is in the way.
	Excess *QuotaExcess
	// Missing is set beside Refusal if the pod refers to an object that may be about to be created.
	Missing bool
	// Unknown is why the chain gave no verdict.
	Unknown string
}

var (
	missingObject = regexp.MustCompile(`serviceaccount "[^"]*" not found|no PriorityClass with name|` +
		`RuntimeClass "[^"]*" not found`)
	// notAboutThePod matches refusals of the caller, or of a dry run as such.
	notAboutThePod = regexp.MustCompile(`cannot create resource "pods"|does not support dry run|status unknown for quota`)
)

// Admit dry-runs the template's pod, and sorts out the answer.
func (t Template) Admit(ctx context.Context, api Creator, namespace, statefulSet string) Admission {
	pod, err := t.DryRun(ctx, api, namespace, statefulSet)
	if err == nil {
		return Admission{Pod: pod}
	}
	// The generated name differs every time, which would make a status that quotes it change too.
	generated := regexp.MustCompile(`"` + regexp.QuoteMeta(statefulSet) + `-[a-z0-9]{5}"`)
	message := fmt.Sprintf("%.1000s", generated.ReplaceAllLiteralString(withoutValues(err), `"`+statefulSet+`-*"`))
	refused := apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		strings.Contains(message, "denied the request")
	if !refused || notAboutThePod.MatchString(message) {
		return Admission{Unknown: message}
	}
	return Admission{Refusal: message, Excess: parseExcess(message), Missing: missingObject.MatchString(message)}
}

// withoutValues leaves out the values that a validation error quotes, since one may be a secret.
func withoutValues(err error) string {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil {
		return err.Error()
	}
	message := err.Error()
	for _, cause := range status.ErrStatus.Details.Causes {
		kind, rest, found := strings.Cut(cause.Message, " value: ")
		decoder := json.NewDecoder(strings.NewReader(rest))
		if !found || strings.Contains(kind, " ") {
			continue
		}
		detail := ""
		if decoder.Decode(new(json.RawMessage)) == nil {
			detail = rest[decoder.InputOffset():]
		}
		message = strings.ReplaceAll(message, cause.Message, kind+" value"+detail)
	}
	return message
}
