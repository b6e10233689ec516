package offline

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/config/crd"
)

// schema is the CRD, compiled by the API server's own libraries.
type schema struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	cel       *cel.Validator
}

var (
	clusterSchema = sync.OnceValues(func() (*schema, error) { return compile(crd.SearchClusters) })
	configSchema  = sync.OnceValues(func() (*schema, error) { return compile(crd.SearchConfigs) })
)

func compile(text []byte) (*schema, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &definition); err != nil {
		return nil, err
	}
	var properties apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &properties, nil)
	if err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&properties)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&properties)
	return &schema{structure, openAPI, cel.NewValidator(structure, true, celconfig.PerCallLimit)}, err
}

// prepare makes an object what the API server would hand to a webhook. It lists the unknown fields that it dropped.
func (s *schema) prepare(object map[string]any) []string {
	delete(object, "status")
	options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown := pruning.PruneWithOptions(object, s.structure, true, options)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structure)
	defaulting.Default(object, s.structure)
	return unknown
}

// validate checks a prepared object. Like the API server, it lets a bad value stand if stored, which may be nil, has
// it too.
func (s *schema) validate(ctx context.Context, object, stored map[string]any) field.ErrorList {
	var errs field.ErrorList
	var old any
	var celOptions []cel.Option
	if stored == nil {
		errs = validation.ValidateCustomResource(nil, object, s.openAPI)
	} else {
		correlated := common.NewCorrelatedObject(object, stored, &model.Structural{Structural: s.structure})
		errs = validation.ValidateCustomResourceUpdate(nil, object, stored, s.openAPI, validation.WithRatcheting(correlated))
		old, celOptions = stored, []cel.Option{cel.WithRatcheting(correlated)}
	}
	if stored == nil || len(listtype.ValidateListSetsAndMaps(nil, s.structure, stored)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structure, object)...)
	}
	// CEL relies on the types and the sizes that the schema promises.
	if slices.ContainsFunc(errs, func(err *field.Error) bool {
		return err.Type == field.ErrorTypeTypeInvalid ||
			err.Type == field.ErrorTypeTooMany || err.Type == field.ErrorTypeTooLong
	}) {
		return errs
	}
	celErrs, _ := s.cel.Validate(ctx, nil, s.structure, object, old, celconfig.RuntimeCELCostBudget, celOptions...)
	return append(errs, celErrs...)
}

// validateMetadata fills in what kubectl and the API server would, and lists unknown fields apart.
func validateMetadata(object map[string]any) (errs field.ErrorList, unknown []string) {
	path := field.NewPath("metadata")
	options := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, options)
	if err != nil {
		if unquoted := unquotedMetadata(object); len(unquoted) > 0 {
			return unquoted, nil
		}
		return field.ErrorList{field.TypeInvalid(path, field.OmitValueType{}, err.Error())}, nil
	}
	if metadata == nil {
		metadata = &metav1.ObjectMeta{}
	}
	if metadata.Namespace == "" {
		metadata.Namespace = metav1.NamespaceDefault
	}
	if metadata.Name == "" && metadata.GenerateName != "" {
		metadata.Name = metadata.GenerateName + "xxxxx"
	}
	if err := objectmeta.SetObjectMeta(object, metadata); err != nil {
		return field.ErrorList{field.InternalError(path, err)}, unknown
	}
	return metavalidation.ValidateObjectMeta(metadata, true, metavalidation.NameIsDNSSubdomain, path), unknown
}
