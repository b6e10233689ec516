package convert

import (
	"fmt"
	"regexp"
	"strings"
)

// What each operator names after the cluster, and where it mounts the certificates.
const (
	eckNames = `\b%s-es-(elastic-user|(http|transport)-c(a|erts)|internal-|transport\b|xpack-|scripts|unicast)|` +
		`/config/(http|transport)-(remote-)?certs`
	openSearchNames = `\b%s-(admin-(password|cert)|ca\b|(http|transport)-cert|dashboards-password|security-?config)|` +
		`/config/tls-(http|transport)`
)

// noteDerivedNames finds what was carried over, and refers to something that goes with the other operator.
func (c *conversion) noteDerivedNames(pattern string) {
	derived := regexp.MustCompile(fmt.Sprintf(pattern, regexp.QuoteMeta(strings.ToValidUTF8(c.name, ""))))
	c.source.walk(func(n *node) {
		if n.carried && derived.MatchString(n.text()) {
			c.note(n, "names a Secret, a Service or a file that only the other operator makes; "+
				"ours are the Secrets "+c.name+"-admin and "+c.name+"-ca, with other keys")
		}
	})
}

var eckVariable = regexp.MustCompile(`\$[({]?(POD_IP|POD_NAME|NODE_NAME|NAMESPACE|HEADLESS_SERVICE_NAME|PROBE_\w+)\b`)

// noteECKVariables finds uses of those that ECK gave the engine's container, unless that defines them itself.
func (c *conversion) noteECKVariables(container *node) {
	container.walk(func(n *node) {
		if use := eckVariable.FindStringSubmatch(n.text()); use != nil && named(container.at("env"), use[1]) == nil {
			c.note(n, "uses the variable "+use[1]+", which ECK set and the new pods lack; add it to env")
		}
	})
}
