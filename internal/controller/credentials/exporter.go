package credentials

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
)

// exporterEntry is the exporter's key in the ledger. No Secret can have that name.
const exporterEntry = "/exporter"

// takeExporter adds an account that may only monitor. Trouble with its Secret holds up nothing else.
func (p *preparer) takeExporter(now *ledger, last ledger) {
	name := names.Exporter(p.Cluster.Name)
	if !p.Spec.Monitoring.Enabled {
		if secret := p.Secret(name); secret != nil && p.owns(secret) && last.Users[exporterEntry].Name != "" {
			p.add(step.Delete{Object: secret})
		}
		return
	}
	password := p.generatedPassword(name)
	data := map[string][]byte{corev1.BasicAuthPasswordKey: orGenerated(password)}
	if writes := p.ensure(name, owned, data); writes != nil {
		p.result.Steps = append(p.result.Steps, step.Optional("ExporterSecretFailed", writes...))
	}
	// A password is set in the engine only once it is stored.
	if password != nil {
		exporter := user{Name: names.ExporterAccount, Roles: []string{names.ExporterAccount}}
		now.Users[exporterEntry] = exporter.withPassword(password, last.Users[exporterEntry])
	}
}
