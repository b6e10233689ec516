package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// takeVariables makes settings of the variables that an image's entry point would. They win over the config file.
func (c *conversion) takeVariables(w *workload) {
	for _, variable := range w.engine.at("env").items() {
		key, isSetting := c.release.SettingOfVariable(variable.at("name").text())
		value := variable.at("value")
		if !isSetting || variable.at("valueFrom") != nil || strings.Contains(value.text(), "$(") {
			continue
		}
		variable.detach().at("name").carry()
		if value.text() != "" {
			w.settings[key].drop("a variable of the same name wins")
			w.settings[key] = value
		}
	}
	c.takeBitnamiVariables(w)
}

// bitnami is the value of a variable of Bitnami's image, which starts each with the engine's name.
func (w *workload) bitnami(name string) *node {
	return w.variable(strings.ToUpper(string(w.product)) + "_" + name)
}

func (w *workload) runsBitnami() bool {
	return bitnamiImage.MatchString(w.engine.at("image").text()) || w.bitnami("IS_DEDICATED_NODE") != nil
}

func isOn(value *node) bool {
	return slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(fmt.Sprint(value.raw())))
}

func (c *conversion) takeBitnamiVariables(w *workload) {
	if !w.runsBitnami() {
		return
	}
	// use leaves a variable out of the new pod, and returns its value.
	use := func(name string) *node {
		variable := named(w.engine.at("env"), strings.ToUpper(string(w.product))+"_"+name).detach()
		variable.carry()
		return variable.at("value")
	}
	if heap := use("HEAP_SIZE").text(); heap != "" {
		splitHeap("-Xmx"+heap, w.set)
	}
	w.set.add("plugins", listOf(wordsOf(use("PLUGINS")))...)
	if path := use("FS_SNAPSHOT_REPO_PATH"); path.text() != "" {
		w.settings["path.repo"] = path
	}
	roles, kind := use("NODE_ROLES"), use("NODE_TYPE")
	if dedicated := use("IS_DEDICATED_NODE"); isOn(dedicated) {
		listed := slices.DeleteFunc(slices.Concat(wordsOf(roles), wordsOf(kind)), func(role string) bool {
			return role == "coordinating"
		})
		w.settings["node.roles"] = newNode(dedicated.path, "", listOf(listed))
	}
	for name, key := range map[string]string{"ENABLE_SECURITY": securedSetting, "ENABLE_REST_TLS": tlsSetting} {
		w.settings[key] = newNode(w.engine.path, "", isOn(use(name)))
	}
	for _, variable := range w.engine.at("env").items() {
		name := variable.at("name").text()
		ofImage := strings.HasPrefix(name, strings.ToUpper(string(w.product))+"_") || name == "BITNAMI_DEBUG"
		if ofImage && !variable.detached && name != c.release.Layout().JavaOptions {
			variable.drop("only Bitnami's image reads it")
		}
	}
}

const securedSetting, tlsSetting = "xpack.security.enabled", "xpack.security.http.ssl.enabled"

// takeSecurity keeps logins and TLS on or off, as the image would have had them.
func (c *conversion) takeSecurity(w *workload) {
	secured := c.release.Has(engine.SecuredByDefault)
	if on := w.settings.pull(securedSetting); on.carry() != nil {
		secured = isOn(on)
	}
	if off := w.settings.pull(securityOff); off.carry() != nil {
		secured = secured && !isOn(off)
	}
	if off := named(w.engine.at("env"), "DISABLE_SECURITY_PLUGIN"); off.at("value") != nil {
		secured = secured && !isOn(off.at("value"))
		off.detach().carry()
	}
	// Only the demo configuration of OpenSearch has TLS without being told.
	tls := !c.release.Security().FileRealm
	for _, key := range []string{tlsSetting, "plugins.security.ssl.http.enabled"} {
		if setting := w.settings.pull(key); setting != nil {
			tls = isOn(setting)
			setting.carry()
		}
	}
	switch {
	case !secured:
		c.spec.put("security.enabled", false)
	case !tls:
		c.usePlainHTTP()
	}
}

var certificateSetting = regexp.MustCompile(
	`^(xpack\.security\.(http|transport)\.ssl|plugins\.security\.ssl\.\w+)\.(cert|key|pem|trust)|allow_unsafe_democert`)

// dropCertificates returns the values of those settings, by which their mounts are known.
func dropCertificates(s settings) (values []string) {
	for key, setting := range s {
		if certificateSetting.MatchString(key) {
			values = append(values, fmt.Sprint(setting.value))
			s.pull(key).drop("the operator makes the certificates; for one of your own, use security.httpCertificate")
		}
	}
	return values
}

// Portable reports whether a setting of a running node may go into a manifest as it is.
func Portable(release engine.Release, key, value string) bool {
	return (&conversion{release: release}).whyReserved(key) == "" && !certificateSetting.MatchString(key) &&
		!holdsSecret(key, &node{value: value})
}
