package convert

import (
	"cmp"
	"slices"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

const (
	securedSetting, tlsSetting = "xpack.security.enabled", "xpack.security.http.ssl.enabled"
	securityOff, pluginTLS     = "plugins.security.disabled", "plugins.security.ssl.http.enabled"
	// securityOffVariable is no setting, but takeVariables files it with them.
	securityOffVariable = "DISABLE_SECURITY_PLUGIN"
)

var (
	securitySwitches = []string{securedSetting, securityOff, securityOffVariable}
	tlsSwitches      = []string{tlsSetting, pluginTLS}
)

// protection is what a StatefulSet says of security, or of TLS.
type protection struct {
	on bool
	// source is the field that decides. With unknown, it is the one that could not be read.
	source  *node
	unknown bool
}

// takeSecurity reads whether logins and TLS are on, as the image would have had them.
func (c *conversion) takeSecurity(w *workload) {
	w.security = c.protectionOf(w, securitySwitches, c.release.Has(engine.SecuredByDefault) && !w.runsBitnami())
	// Only the demo configuration of OpenSearch has TLS without being told.
	w.tls = c.protectionOf(w, tlsSwitches, !c.release.Security().FileRealm && !w.runsBitnami())
}

func (c *conversion) protectionOf(w *workload, switches []string, byDefault bool) protection {
	var on, off, unknown *node
	for _, key := range switches {
		setting := w.settings.pull(key)
		inverted := key == securityOff || key == securityOffVariable
		switch value, known := resolveSwitch(w.engine, setting); {
		case setting == nil:
			continue
		case !known:
			unknown = setting
		case value != inverted:
			on = setting
		default:
			off = setting
		}
		setting.carry()
	}
	active := off == nil && (on != nil || byDefault)
	if !active {
		unknown = cmp.Or(unknown, c.unseenSource(w, switches, off))
	}
	if unknown != nil && !c.known.InPlace {
		return protection{on: true, source: unknown, unknown: true}
	}
	return protection{on: active, source: cmp.Or(off, w.engine)}
}

// unseenSource finds what may give one of the settings without showing it. It has to outrank seen, which may be nil.
func (c *conversion) unseenSource(w *workload, keys []string, seen *node) *node {
	if script := w.containerThatMentions(keys...); script != nil {
		return script
	}
	if seen == nil {
		return cmp.Or(w.engine.at("envFrom"), c.unreadConfigFile(w))
	}
	if isVariable := seen.key == "value"; isVariable {
		return nil
	}
	return w.engine.at("envFrom")
}

// settleSecurity turns a protection off only if every StatefulSet is known to have it off.
func (c *conversion) settleSecurity(workloads []*workload) {
	var security, tls []protection
	for _, w := range workloads {
		security, tls = append(security, w.security), append(tls, w.tls)
	}
	if !c.keeps(security, "security", "security.enabled") {
		c.turnSecurityOff(security[0].source)
	} else if !c.keeps(tls, "TLS for HTTP", "security.httpTLS") {
		c.usePlainHTTP(tls[0].source)
	}
}

func (c *conversion) keeps(all []protection, name, field string) bool {
	kept := slices.ContainsFunc(all, func(p protection) bool { return p.on })
	for _, p := range all {
		switch {
		case p.unknown:
			c.note(p.source, "may switch "+name+" on or off, and the input does not show which, so the new cluster has "+
				"it on; if the old one has it off, set "+field+" to false")
		case kept && !p.on:
			c.noteUnlessInPlace(p.source, "has "+name+" off, unlike another StatefulSet; the new cluster has it on")
		}
	}
	return kept
}

// In place, the running cluster decides on security and TLS, so a note on what the manifests say could be untrue.

func (c *conversion) turnSecurityOff(source *node) {
	c.spec.put("security.enabled", false)
	c.noteUnlessInPlace(source, "leaves security off, so whoever reaches the new cluster can read and delete all data; "+
		"for logins and TLS, remove security.enabled")
}

func (c *conversion) usePlainHTTP(source *node) {
	c.spec.put("security.httpTLS", false)
	delete(c.spec["security"].(object), "httpCertificate")
	c.noteUnlessInPlace(source, "leaves TLS for HTTP off, so passwords and data travel unencrypted; "+
		"for TLS, remove security.httpTLS")
}
