package convert

import (
	"cmp"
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
		value := cmp.Or(variable.at("valueFrom"), variable.at("value"))
		literal := !value.isMap() && !strings.Contains(value.text(), "$(")
		if taken := isSetting && literal || c.becomesField(key); !taken {
			continue
		}
		variable.detach().at("name").carry()
		if value != nil && !value.hollow() {
			w.settings[key].drop("a variable of the same name wins")
			w.settings[key] = value
		}
	}
	c.takeBitnamiVariables(w)
}

// becomesField is true of the settings that have to be read here, in whichever way they are given.
func (c *conversion) becomesField(key string) bool {
	return key == "node.roles" || c.release.RoleFlag(key) ||
		slices.Contains(securitySwitches, key) || slices.Contains(tlsSwitches, key)
}

// bitnami is the value of a variable of Bitnami's image, which starts each with the engine's name.
func (w *workload) bitnami(name string) *node {
	return w.variable(strings.ToUpper(string(w.product)) + "_" + name)
}

func (w *workload) runsBitnami() bool {
	return bitnamiImage.MatchString(w.engine.at("image").text()) || w.bitnami("IS_DEDICATED_NODE") != nil
}

// isOn reads a switch as Bitnami's scripts do.
func isOn(value string) bool {
	return slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(value))
}

func (c *conversion) takeBitnamiVariables(w *workload) {
	if !w.runsBitnami() {
		return
	}
	// use leaves a variable out of the new pod, and returns its value.
	use := func(name string) *node {
		variable := named(w.engine.at("env"), strings.ToUpper(string(w.product))+"_"+name).detach()
		variable.carry()
		return cmp.Or(variable.at("valueFrom"), variable.at("value"))
	}
	if heap := use("HEAP_SIZE").text(); heap != "" {
		splitHeap("-Xmx"+heap, w.set)
	}
	w.set.add("plugins", listOf(wordsOf(use("PLUGINS")))...)
	if path := use("FS_SNAPSHOT_REPO_PATH"); path.text() != "" {
		w.settings["path.repo"] = path
	}
	roles, kind := use("NODE_ROLES"), use("NODE_TYPE")
	if dedicated := use("IS_DEDICATED_NODE"); isOn(fmt.Sprint(dedicated.raw())) {
		w.settings["node.roles"] = w.bitnamiRoles(dedicated, roles, kind)
	}
	for name, key := range map[string]string{"ENABLE_SECURITY": securedSetting, "ENABLE_REST_TLS": tlsSetting} {
		// Off is the image's default, which leaves the last word to a config file.
		variable := use(name)
		if text, known := resolve(w.engine, variable); isOn(text) {
			w.settings.pull(key).carry()
			w.settings[key] = newNode(variable.path, "", true)
		} else if variable != nil && !known {
			w.settings[key] = variable
		}
	}
	for _, variable := range w.engine.at("env").items() {
		name := variable.at("name").text()
		ofImage := strings.HasPrefix(name, strings.ToUpper(string(w.product))+"_") || name == "BITNAMI_DEBUG"
		if ofImage && !variable.detached && name != c.release.Layout().JavaOptions {
			variable.drop("only Bitnami's image reads it")
		}
	}
}

// bitnamiRoles makes node.roles of the variables that list roles, or returns one of them that cannot be read.
func (w *workload) bitnamiRoles(dedicated *node, variables ...*node) *node {
	var roles []string
	for _, variable := range variables {
		text, known := resolve(w.engine, variable)
		if variable != nil && !known {
			return variable
		}
		roles = append(roles, splitWords(text)...)
	}
	roles = slices.DeleteFunc(roles, func(role string) bool { return role == "coordinating" })
	return newNode(dedicated.path, "", listOf(roles))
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
