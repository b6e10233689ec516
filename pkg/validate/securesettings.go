package validate

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func secureSettings(e *edit) {
	check := func(at *field.Path, sources []v1.SecureSettings) {
		if len(sources) > 0 && e.releaseErr == nil && !e.release.TakesSecureSettings() {
			e.refuse(at.Child("secureSettings"), "the keystore of %s cannot take them; "+
				"use 6.8, or 7.1 or later, or build the keystore into spec.image", e.release).about(at.String(), e.spec.Version)
		}
		for i, source := range sources {
			for j, entry := range source.Entries {
				if !engine.KeystoreSetting(cmp.Or(entry.Setting, entry.Key)) {
					e.refuse(at.Child("secureSettings").Index(i).Child("entries").Index(j),
						"names no setting; give setting as words with dots between them, such as s3.client.default.secret_key")
				}
			}
		}
	}
	check(specPath, e.spec.SecureSettings)
	for _, set := range e.sets {
		check(set.path, set.SecureSettings)
	}
}
