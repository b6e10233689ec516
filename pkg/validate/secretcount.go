package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/secretuse"
)

// maxSecrets leaves room for all that the schema allows outside the node sets.
const maxSecrets = 200

func secretCount(e *edit) {
	named := sets.New[v1.SecretName]()
	for _, use := range secretuse.Single(e.spec) {
		named.Insert(use.Name)
	}
	for _, source := range slices.Concat(e.spec.Security.Users, e.spec.Security.Roles) {
		named.Insert(source.SecretName)
	}
	var firstOver *field.Path
	count := func(at *field.Path, sources []v1.SecureSettings) {
		for _, source := range sources {
			named.Insert(source.SecretName)
		}
		if firstOver == nil && named.Len() > maxSecrets {
			firstOver = at.Child("secureSettings")
		}
	}
	count(specPath, e.spec.SecureSettings)
	for _, set := range e.sets {
		count(set.path, set.SecureSettings)
	}
	if firstOver != nil {
		e.refuse(firstOver, "the spec names %d Secrets, and the controller watches each; "+
			"put several keys into one Secret, so that there are at most %d", named.Len(), maxSecrets).
			about("secrets").weighing(float64(named.Len()))
	}
}
