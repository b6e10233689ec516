package admit

import (
	"context"
	"fmt"
	"maps"

	"gomodules.xyz/jsonpatch/v2"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
	"github.com/shardwarden/shardwarden/pkg/mutate"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

func recordOrder(_ context.Context, request admission.Request) admission.Response {
	if findings := fractions(request.Object.Raw); len(findings) > 0 {
		return refusal(request.Name, findings...)
	}
	cluster, err := validate.Decode(request.Object.Raw)
	if err != nil {
		// The schema is checked next, and names the field. The validating webhook refuses what it lets through.
		return admission.Allowed("")
	}
	patch, err := mutate.RecordOrder(cluster)
	if err != nil {
		return unreadableObject(cluster.Name, err)
	}
	// The API server would refuse this next, but with 422, and our own record may be what tips it over.
	if apivalidation.ValidateAnnotationsSize(annotationsAfter(cluster, patch)) != nil {
		return refusal(cluster.Name, validate.Finding{Rule: "limits", Field: "metadata.annotations", Message: fmt.Sprintf(
			"with %s they exceed Kubernetes' limit of %d bytes; use fewer init containers or shorter annotations, "+
				"or kubectl apply --server-side, which keeps no copy of the manifest there",
			v1.PodOrderAnnotation, apivalidation.TotalAnnotationSizeLimitB)})
	}
	return admission.Patched("", patch...)
}

// fractions says in one line what the schema, which is checked next, would say in four.
func fractions(object []byte) (findings []validate.Finding) {
	var fields map[string]any
	if json.Unmarshal(object, &fields) != nil {
		return nil
	}
	for _, err := range quantity.QuoteFractions(fields) {
		findings = append(findings, validate.Finding{
			Rule: schemaStage, Field: validate.ShownPath(err.Field), Message: err.Detail,
		})
	}
	return findings
}

func annotationsAfter(cluster *v1.SearchCluster, patch []jsonpatch.Operation) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, cluster.Annotations)
	for _, operation := range patch {
		switch value := operation.Value.(type) {
		case map[string]string:
			maps.Copy(annotations, value)
		case string:
			annotations[v1.PodOrderAnnotation] = value
		}
	}
	return annotations
}
