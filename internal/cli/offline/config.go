package offline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// IsConfig reports whether an object is meant as a SearchConfig.
func IsConfig(object *manifest.Object) bool {
	return strings.EqualFold(object.GetKind(), v1.ConfigKind)
}

// CheckConfig applies the schema and then the rules. stored is nil for a new SearchConfig. The cluster and the other
// SearchConfigs are looked for among beside.
func CheckConfig(
	ctx context.Context, stored, proposed *manifest.Object, beside []*manifest.Object,
) (validate.Verdict, error) {
	schema, err := configSchema()
	if err != nil {
		return validate.Verdict{}, fmt.Errorf("the built-in CRD is damaged: %w", err)
	}
	var storedFields map[string]any
	var storedConfig *v1.SearchConfig
	if stored != nil {
		storedFields = stored.DeepCopy().Object
		schema.prepare(storedFields)
		storedConfig = decodeConfig(storedFields)
	}
	fields, errs := schema.check(ctx, v1.ConfigKind, proposed, storedFields)
	verdict := validate.Verdict{Errors: findingsOf(errs)}
	if len(errs) > 0 {
		return verdict, nil
	}
	config := decodeConfig(fields)
	around := surroundings(proposed, config.Spec.Cluster, beside)
	if around.Cluster == nil && slices.ContainsFunc(beside, IsCluster) {
		verdict.Warnings = append(verdict.Warnings, validate.Finding{
			Rule: "cluster-exists", Field: "spec.cluster", Message: fmt.Sprintf("the input has SearchClusters, but no %s in "+
				"this namespace; correct the name unless that one exists already (Kustomize's namePrefix and nameSuffix do "+
				"not change this field)", config.Spec.Cluster),
		})
	}
	refusals, warnings := searchconfig.Check(storedConfig, config, around)
	for _, finding := range refusals {
		verdict.Errors = append(verdict.Errors, validate.Finding(finding))
	}
	for _, finding := range warnings {
		verdict.Warnings = append(verdict.Warnings, validate.Finding(finding))
	}
	return verdict, nil
}

// decodeConfig returns what it can read. The schema names what it cannot.
func decodeConfig(fields map[string]any) *v1.SearchConfig {
	var config v1.SearchConfig
	if data, err := json.Marshal(fields); err == nil {
		_ = json.Unmarshal(data, &config)
	}
	return &config
}

// surroundings lets a missing namespace match any, because manifests leave it out.
func surroundings(config *manifest.Object, cluster string, beside []*manifest.Object) searchconfig.Surroundings {
	var around searchconfig.Surroundings
	for _, other := range beside {
		switch namespace := other.GetNamespace(); {
		case namespace != config.GetNamespace() && namespace != "" && config.GetNamespace() != "":
		case IsConfig(other):
			if read := decodeConfig(other.Object); read.Spec.Cluster == cluster && other.GetName() != config.GetName() {
				around.Others = append(around.Others, read)
			}
		case other.GetName() == cluster:
			read, _ := decode(other.Object) // its own check says what is wrong with it
			around.Cluster = &read.Spec
		}
	}
	return around
}
