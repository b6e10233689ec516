package quantity

import (
	"flag"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/config/crd"
)

const hangs = "1e-999999999"

func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// schemaQuantity is a quantity of the CRD's, with an object that holds a value for it and nothing else.
type schemaQuantity struct {
	pattern string
	holding func(value any) any
}

func quantitiesOf(schema *apiextensionsv1.JSONSchemaProps) []schemaQuantity {
	if schema.XIntOrString {
		return []schemaQuantity{{schema.Pattern, func(value any) any { return value }}}
	}
	var found []schemaQuantity
	descend := func(child *apiextensionsv1.JSONSchemaProps, wrap func(any) any) {
		for _, inner := range quantitiesOf(child) {
			found = append(found, schemaQuantity{inner.pattern, func(value any) any { return wrap(inner.holding(value)) }})
		}
	}
	for name, property := range schema.Properties {
		if name == "port" {
			continue // a number or a name, and no quantity
		}
		descend(&property, func(value any) any { return map[string]any{name: value} })
	}
	if schema.Items != nil {
		descend(schema.Items.Schema, func(value any) any { return []any{value} })
	}
	if more := schema.AdditionalProperties; more != nil && more.Schema != nil {
		descend(more.Schema, func(value any) any { return map[string]any{"key": value} })
	}
	return found
}

func shippedSchema(t *testing.T) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	var definition apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.UnmarshalStrict(crd.SearchClusters, &definition))
	return definition.Spec.Versions[0].Schema.OpenAPIV3Schema
}

// One stored object that cannot be decoded stops the controller's whole cache.
func TestTheCRDStoresOnlyQuantitiesThatDecode(t *testing.T) {
	quantities := quantitiesOf(shippedSchema(t))
	require.NotEmpty(t, quantities)
	for _, quantity := range quantities {
		require.Equal(t, quantities[0].pattern, quantity.pattern, quantity.holding("here"))
	}
	pattern := regexp.MustCompile(quantities[0].pattern)
	for text, fits := range map[string]bool{
		"2Gi": true, "0.5": true, "500m": true, ".5Gi": true, "1e9": true, "129E+6": true, "9223372036854775807": true,
		hangs: false, "1e100": false, "1e1.5": false, "2gi": false, "": false,
	} {
		assert.Equal(t, fits, pattern.MatchString(text), strconv.Quote(text))
	}
	rapid.Check(t, func(t *rapid.T) {
		assert.True(t, isQuantity(rapid.StringMatching(pattern.String()).Draw(t, "quantity")))
	})
}

// The mutating webhook and `check` decode before any schema is checked.
func TestEveryQuantityOfTheSchemaIsScreened(t *testing.T) {
	for _, quantity := range quantitiesOf(shippedSchema(t)) {
		assert.Len(t, DropBad(nil, quantity.holding(hangs)), 1, quantity.holding(hangs))
	}
}
