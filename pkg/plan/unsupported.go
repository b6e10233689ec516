package plan

import (
	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Unsupported says why a valid spec cannot be run, if that is so.
func Unsupported(spec *v1.SearchClusterSpec) *Wait {
	if spec.Security.IsEnabled() {
		return waiting(reasonUnsupported, "spec.security.enabled: this operator cannot set up TLS and authentication yet, "+
			"and will not run a cluster without them unasked; set it to false").stalled()
	}
	if release, err := engine.Lookup(spec.Engine, spec.Version); err == nil && !release.Has(engine.Voting) {
		return waiting(reasonUnsupported, "spec.version: this operator cannot keep the quorum of %s safe yet; use a later major version", release).stalled()
	}
	return nil
}
