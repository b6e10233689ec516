// Package offline validates a SearchCluster or a SearchConfig as `kubectl apply` would, without a Kubernetes cluster.
package offline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// schemaStage stands where a finding names its rule.
const schemaStage = "schema"

// IsCluster reports whether an object is meant as a SearchCluster, even if its kind or its apiVersion is mistyped.
func IsCluster(object *manifest.Object) bool {
	return strings.EqualFold(object.GetKind(), v1.Kind) ||
		strings.HasPrefix(object.GetAPIVersion(), v1.GroupVersion.Group+"/") && !IsConfig(object)
}

// Check applies the schema and then the rules. stored is nil for a new cluster.
func Check(ctx context.Context, stored, proposed *manifest.Object) (validate.Verdict, error) {
	schema, err := clusterSchema()
	if err != nil {
		return validate.Verdict{}, fmt.Errorf("the built-in CRD is damaged: %w", err)
	}
	var storedFields map[string]any
	var storedCluster *v1.SearchCluster
	if stored != nil {
		storedFields = stored.DeepCopy().Object
		schema.prepare(storedFields)
		if storedCluster, err = decode(storedFields); err != nil {
			return validate.Verdict{}, fmt.Errorf("the earlier SearchCluster cannot be read: %w", err)
		}
	}

	fields, errs := schema.check(ctx, v1.Kind, proposed, storedFields)
	cluster, err := decode(fields)
	errs = withDecodingError(errs, err)

	verdict := validate.Check(storedCluster, cluster, validate.Facts{})
	echoes := func(finding validate.Finding) bool { return followsFrom(finding, errs) }
	return validate.Verdict{
		Errors:   append(findingsOf(errs), slices.DeleteFunc(verdict.Errors, echoes)...),
		Warnings: slices.DeleteFunc(verdict.Warnings, echoes),
	}, nil
}

// check returns the object as a webhook would get it, and what the API server would refuse. stored may be nil.
func (s *schema) check(
	ctx context.Context, kind string, proposed *manifest.Object, stored map[string]any,
) (map[string]any, field.ErrorList) {
	fields := proposed.DeepCopy().Object
	errs, unknown := validateMetadata(fields)
	errs = append(errs, validateType(proposed, kind)...)
	for _, path := range append(unknown, s.prepare(fields)...) {
		errs = append(errs, field.Forbidden(field.NewPath(validate.ShownPath(path)),
			"unknown field; check its spelling and indentation against `kubectl explain "+strings.ToLower(kind)+"`"))
	}
	for _, path := range proposed.Repeated {
		errs = append(errs, field.Forbidden(field.NewPath(path),
			"given twice, and kubectl would silently keep the last; keep one"))
	}
	errs = append(errs, quantity.QuoteFractions(fields)...)
	return fields, append(errs, s.validate(ctx, fields, stored)...)
}

func validateType(object *manifest.Object, kind string) field.ErrorList {
	var errs field.ErrorList
	if found := object.GetAPIVersion(); found != v1.GroupVersion.String() {
		errs = append(errs, field.NotSupported(field.NewPath("apiVersion"), found, []string{v1.GroupVersion.String()}))
	}
	if found := object.GetKind(); found != kind {
		errs = append(errs, field.NotSupported(field.NewPath("kind"), found, []string{kind}))
	}
	return errs
}

// Decode reads a SearchCluster with the schema's defaults, and with its status if it has one.
func Decode(object *manifest.Object) (*v1.SearchCluster, error) {
	schema, err := clusterSchema()
	if err != nil {
		return nil, fmt.Errorf("the built-in CRD is damaged: %w", err)
	}
	fields := object.DeepCopy().Object
	schema.prepare(fields)
	fields["status"] = object.Object["status"]
	return decode(fields)
}

func decode(fields map[string]any) (*v1.SearchCluster, error) {
	data, err := json.Marshal(fields)
	if err != nil {
		return &v1.SearchCluster{}, err
	}
	return validate.Decode(data)
}

// withDecodingError prefers the decoder's words for a bad quantity to the schema's regular expression.
func withDecodingError(errs field.ErrorList, err error) field.ErrorList {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		for _, part := range joined.Unwrap() {
			if bad := new(field.Error); errors.As(part, &bad) {
				errs = slices.DeleteFunc(errs, func(other *field.Error) bool { return other.Field == bad.Field })
				errs = append(errs, bad)
			}
		}
	}
	if err != nil && len(errs) == 0 {
		errs = append(errs, field.TypeInvalid(field.NewPath("spec"), field.OmitValueType{}, err.Error()))
	}
	return errs
}

// followsFrom reports whether a rule only repeats a schema error, or has checked a value that could not be read.
func followsFrom(finding validate.Finding, errs field.ErrorList) bool {
	inside := func(inner, outer string) bool {
		return inner == outer || strings.HasPrefix(inner, outer+".") || strings.HasPrefix(inner, outer+"[")
	}
	return slices.ContainsFunc(errs, func(err *field.Error) bool {
		unread := err.Type == field.ErrorTypeTypeInvalid || err.Type == field.ErrorTypeRequired
		return finding.Field == err.Field || err.Field == "spec.engine" && finding.Field == "spec.version" ||
			unread && (inside(finding.Field, err.Field) || inside(err.Field, finding.Field))
	})
}

// findingsOf sorts, because the libraries walk maps in no fixed order.
func findingsOf(errs field.ErrorList) []validate.Finding {
	findings := make([]validate.Finding, len(errs))
	for i, err := range errs {
		findings[i] = validate.Finding{Rule: schemaStage, Field: err.Field, Message: err.ErrorBody() + typeAdvice(err)}
	}
	slices.SortFunc(findings, func(a, b validate.Finding) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return findings
}
