package convert

import (
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const followsNodes = "they always follow the nodes' version"

func (c *conversion) openSearchDashboards(source *node) {
	if !source.at("enable").implied(true) {
		source.at("enable").implied(false)
		for _, rest := range source.all() {
			rest.explain("they are not enabled")
		}
		return
	}
	ui, template, container := object{}, object{}, object{}
	c.takeUI(ui, source, source.at("replicas"), source.at("additionalConfig"))
	ui.take("resources", source.at("resources"))
	if base := source.at("basePath"); base.text() != "" {
		config := object{"server.basePath": base.carry(), "server.rewriteBasePath": true}
		written, _ := ui["config"].(object)
		maps.Copy(config, written)
		ui["config"] = config
	}
	tls := source.at("tls")
	switch own := tls.at("secret", "name"); {
	case c.unsecured:
		tls.at("enable").implied(false)
		tls.explain("they have TLS only in a cluster with security")
	case !tls.at("enable").implied(true):
		tls.at("enable").implied(false)
		ui["tls"] = false
	case !tls.at("generate").implied(true):
		tls.at("generate").implied(false)
		ui.take("certificateSecretName", own)
		fallthrough
	default:
		ui["tls"] = true
	}
	ui.copyFrom(source.at("service"), "service.", "type", "labels", "loadBalancerSourceRanges")

	dropForeignKeys(source)
	template.copyFrom(source, "metadata.", "labels", "annotations")
	template.copyFrom(source, "spec.", "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints",
		"priorityClassName", "imagePullSecrets", "hostAliases")
	template.take("spec.securityContext", source.at("podSecurityContext"))
	container.copyFrom(source, "", "env", "imagePullPolicy", "securityContext")
	for _, volume := range source.at("additionalVolumes").items() {
		c.openSearchVolume(volume, template, container)
	}
	if len(container) > 0 {
		container["name"] = names.DashboardsContainer
		template.add("spec.containers", container)
	}
	if len(template) > 0 {
		ui["podTemplate"] = template
	}
	source.at("opensearchCredentialsSecret").explain("they get an account of their own")
	source.at("pluginsList").explain("build them into an image, and name that in dashboards.image")
}

// kibana takes ECK's resource of that kind.
func (c *conversion) kibana(root *node) {
	source := root.at("spec")
	if c.spec["dashboards"] != nil || !c.release.UI().Supported {
		root.drop("a SearchCluster runs one Kibana, of 7.10 or later")
		return
	}
	ui := object{}
	takeIdentity(root)
	source.at("elasticsearchRef").carry()
	c.note(root.at("metadata", "name"), "its Service is now "+names.Dashboards(c.name)+". To read its encrypted saved "+
		"objects, give it the old xpack.encryptedSavedObjects.encryptionKey, from the Secret of its configuration")
	c.takeUI(ui, source, source.at("count"), source.at("config"))
	c.takeService(ui, "service.", source.at("http", "service"), names.DashboardsPort)
	tls := source.at("http", "tls")
	ui.take("certificateSecretName", tls.at("certificate", "secretName"))
	tls.at("selfSignedCertificate", "disabled").implied(false)
	ui["tls"] = !tls.at("selfSignedCertificate", "disabled").implied(true) || ui["certificateSecretName"] != nil
	source.at("secureSettings").explain("write ${VARIABLE} in config, and set that from the Secret in podTemplate")

	template := source.at("podTemplate")
	dropForeignKeys(template.at("metadata"))
	c.relabel(template.at("spec"), template.at("metadata", "labels"))
	for _, container := range template.at("spec", "containers").items() {
		if container.at("name").text() == "kibana" {
			ui.take("resources", container.at("resources").detach())
			container.at("image").drop("it goes in dashboards.image")
			renameContainer(container, names.DashboardsContainer)
		}
	}
	ui.take("podTemplate", template)
}

// takeUI carries over what both operators have.
func (c *conversion) takeUI(ui object, source, count, config *node) {
	c.spec["dashboards"] = ui
	ui.take("count", count)
	if version := source.at("version"); !version.implied(c.spec["version"]) {
		version.explain(followsNodes)
	}
	if image := source.at("image"); image.text() != "" {
		if name, tag, _ := strings.Cut(path.Base(image.text()), ":"); tag == "" ||
			strings.Contains(tag, c.release.Version().String()) {
			tag = strings.Replace(tag, c.release.Version().String(), "{version}", 1)
			ui["image"] = strings.TrimSuffix(path.Join(path.Dir(image.carry().(string)), name)+":"+tag, ":")
		}
		image.explain(followsNodes + "; give the image a tag with that version")
	}
	written := settingsOf(config)
	if public := written.pull("server.publicBaseUrl"); public != nil {
		ui.take("url", public)
	}
	for key, setting := range written {
		if c.release.UI().Owns(key) {
			setting.drop("the operator sets it")
		}
		// The OpenSearch operator takes only text, and writes it into the file as it is.
		var parsed any
		if text := setting.text(); source.at("enable") != nil && strings.HasPrefix(strings.TrimSpace(text), "[") &&
			yaml.Unmarshal([]byte(text), &parsed) == nil {
			setting.value = parsed
		}
	}
	ui.put("config", written.carry())
}

// renameContainer leaves the container out if its name is all that is left of it.
func renameContainer(container *node, name string) {
	container.at("name").value = name
	if copied, _ := container.carry().(object); len(copied) == 1 {
		container.detach()
	}
}
