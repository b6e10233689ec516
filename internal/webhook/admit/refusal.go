package admit

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// schemaStage stands where a finding names its rule.
const schemaStage = "schema"

func refusal(name string, findings ...validate.Finding) admission.Response {
	return refusalOf(v1.Kind, name, findings...)
}

// refusalOf is the only way in which either webhook says no, with one line for each field.
//
// It is 403, because with force on, kubectl, Argo CD and Flux answer 409 and 422 by deleting the object.
func refusalOf(kind, name string, findings ...validate.Finding) admission.Response {
	details := &metav1.StatusDetails{Group: v1.GroupVersion.Group, Kind: kind, Name: name}
	lines := []string{fmt.Sprintf("%s %q is refused:", kind, name)}
	for _, finding := range findings {
		finding.Message = lineBreaks.ReplaceAllString(finding.Message, " ")
		lines = append(lines, "* "+finding.String())
		details.Causes = append(details.Causes, metav1.StatusCause{
			Type:    metav1.CauseTypeForbidden,
			Field:   withoutForceTriggers(finding.Field),
			Message: withoutForceTriggers(finding.Message + " [" + finding.Rule + "]"),
		})
	}
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &metav1.Status{
		Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Details: details,
		Message: withoutForceTriggers(strings.Join(lines, "\n")),
	}}}
}

var (
	lineBreaks     = regexp.MustCompile(`\s*[\r\n]\s*`)
	isImmutable    = regexp.MustCompile(`(?i)(is)\s+(immutable)`)
	immutableField = regexp.MustCompile(`(?i)(immutable)\s+(field)`)
)

// withoutForceTriggers hyphenates the two phrases on which Flux deletes the object whatever the status code.
// No rule uses them, but a rule may quote the spec, a policy or the API server.
func withoutForceTriggers(text string) string {
	return immutableField.ReplaceAllString(isImmutable.ReplaceAllString(text, "$1-$2"), "$1-$2")
}

// unreadableObject refuses what the schema has let through although it cannot be decoded.
func unreadableObject(name string, err error) admission.Response {
	return refusal(name, validate.Finding{Rule: schemaStage, Field: "spec", Message: err.Error()})
}
