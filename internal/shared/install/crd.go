package install

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	maxListedFields = 5
)

// crdReview is what was found in one version of the CRD, which is too large to read every few seconds.
type crdReview struct {
	resourceVersion string
	problems        []Problem
}

func (c *Checker) checkCRD(ctx context.Context) ([]Problem, error) {
	head := &metav1.PartialObjectMetadata{}
	head.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	err := c.api.Get(ctx, client.ObjectKey{Name: names.CRD}, head)
	if err != nil || head.ResourceVersion == c.crd.resourceVersion {
		return c.crd.problems, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := c.api.Get(ctx, client.ObjectKey{Name: names.CRD}, &crd); err != nil {
		return nil, err
	}
	c.crd = crdReview{crd.ResourceVersion, problemsOf(&crd)}
	return c.crd.problems, nil
}

func problemsOf(crd *apiextensionsv1.CustomResourceDefinition) []Problem {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	isOurs := func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == v1.GroupVersion.Version }
	if i := slices.IndexFunc(crd.Spec.Versions, isOurs); i >= 0 {
		version = crd.Spec.Versions[i]
	}
	var problems []Problem
	if version.Subresources == nil || version.Subresources.Status == nil {
		message := "the CRD " + names.CRD + " has lost its status subresource, " +
			"so no status can be written and nothing is restarted or removed; " +
			"a templating tool may have stripped the empty `subresources: {status: {}}`: " +
			"apply the release's CRD unchanged"
		problems = append(problems, Problem{StatusSubresourceMissing, message})
	}
	var schema apiextensionsv1.JSONSchemaProps
	if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
		schema = *version.Schema.OpenAPIV3Schema
	}
	if missing := missingFields("", reflect.TypeFor[v1.SearchCluster](), &schema); len(missing) > 0 {
		listed := strings.Join(missing[:min(len(missing), maxListedFields)], ", ")
		message := fmt.Sprintf("the CRD %s is older than the operator and drops %s, "+
			"so nothing is restarted or removed; apply the CRD of the operator's release", names.CRD, listed)
		problems = append(problems, Problem{CRDOutdated, message})
	}
	return problems
}

// missingFields compares the schema with the types that this binary was built with, which no version
// number could drift from.
func missingFields(path string, goType reflect.Type, schema *apiextensionsv1.JSONSchemaProps) []string {
	switch {
	case goType.Kind() == reflect.Pointer:
		return missingFields(path, goType.Elem(), schema)
	case goType.Kind() == reflect.Slice && schema.Items != nil && schema.Items.Schema != nil:
		return missingFields(path, goType.Elem(), schema.Items.Schema)
	case goType.Kind() != reflect.Struct || goType.PkgPath() != reflect.TypeFor[v1.SearchCluster]().PkgPath():
		return nil
	}
	var missing []string
	for field := range goType.Fields() {
		if field.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property, found := schema.Properties[name]; found {
			missing = append(missing, missingFields(path+name+".", field.Type, &property)...)
		} else {
			missing = append(missing, path+name)
		}
	}
	return missing
}
