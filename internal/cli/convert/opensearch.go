package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// openSearchDefaultSize is that of the PVCs of a pool without a diskSize.
const openSearchDefaultSize = "30Gi"

func (c *conversion) fromOpenSearch() {
	general := c.source.at("general")
	c.openSearchGeneral(general)
	shared := settingsOf(general.at("additionalConfig"))
	if c.unsecured = fmt.Sprint(shared[securityOff].raw()) == "true"; c.unsecured {
		c.turnSecurityOff(shared[securityOff])
		shared.pull(securityOff).carry()
		c.source.at("security").explain("security is switched off")
	} else {
		c.openSearchSecurity(c.source.at("security"))
		if c.source.at("security", "tls", "http") == nil && !c.known.InPlace {
			c.note(c.source, "has no security.tls.http, so clients may be using plain HTTP and no password. The new cluster "+
				"has TLS and logins; to keep it open, set security.enabled to false")
		}
	}

	var sets []object
	var variables []func(string) bool
	layers := []settings{shared}
	for _, pool := range c.source.at("nodePools").items() {
		set, config := c.openSearchPool(pool), settingsOf(pool.at("additionalConfig"))
		defined := c.openSearchPod(general, pool, set)
		c.screen(config, defined)
		sets, layers, variables = append(sets, set), append(layers, config), append(variables, defined)
	}
	c.screen(shared, func(name string) bool {
		return !slices.ContainsFunc(variables, func(defined func(string) bool) bool { return !defined(name) })
	})
	c.screenAwareness(layers)
	c.spec.put("config", shared.carry())
	for i, set := range sets {
		set.put("config", layers[i+1].carry())
		c.spec.add("nodeSets", set)
	}

	c.openSearchDashboards(c.source.at("dashboards"))
	c.source.at("bootstrap").explain("a cluster forms without a bootstrap pod")
	c.source.at("initHelper").explain("the init container uses the engine's own image")
	c.source.at("confMgmt", "smartScaler").implied(true) // a node is always drained before it is removed
}

func (c *conversion) openSearchGeneral(general *node) {
	c.spec.take("image", general.at("image"))
	if repository := general.at("defaultRepo"); c.spec["image"] == nil && repository.text() != "" {
		registry := strings.TrimSuffix(repository.carry().(string), "/")
		c.spec["image"] = fmt.Sprintf("%s/opensearch:%s", registry, c.release.Version())
	}
	c.spec.take("plugins", general.at("pluginsList"))
	c.spec.take("service.annotations", general.at("annotations"))
	c.noteSharedAddress(general.at("annotations"), nil)
	for _, source := range general.at("keystore").items() {
		secret := object{}
		secret.take("secretName", source.at("secret", "name"))
		for _, mapping := range source.at("keyMappings").all() {
			secret.add("entries", object{"key": mapping.key, "setting": mapping.carry()})
		}
		c.spec.add("secureSettings", secret)
	}
	for _, source := range general.at("snapshotRepositories").items() {
		repository := object{}
		repository.copyFrom(source, "", "name", "type", "settings")
		c.ensureReadOnly(source, repository)
		c.spec.add("snapshots.repositories", repository)
	}

	if vendor := general.at("vendor"); strings.EqualFold(vendor.text(), "opensearch") {
		vendor.carry()
	}
	c.openSearchService(general)
	if !general.at("setVMMaxMapCount").implied(false) {
		general.at("setVMMaxMapCount").explain("no privileged container is run; " +
			"nodes go without mmap on hosts whose vm.max_map_count is too low")
	}
	general.at("drainDataNodes").explain("a node is drained before it is removed, " +
		"and before a restart if its storage is ephemeral")
	if monitoring := general.at("monitoring"); monitoring.at("enable").implied(true) {
		c.spec.put("monitoring.enabled", true)
		c.note(monitoring, "an exporter takes the plugin's place, and its metrics have other names")
	}
	general.at("monitoring", "enable").implied(false)
	for _, rest := range general.at("monitoring").all() {
		rest.explain("the exporter has an account of its own, and the chart has its PodMonitor")
	}
}

func (c *conversion) openSearchService(general *node) {
	name, port := general.at("serviceName"), general.at("httpPort")
	port.implied(int64(names.HTTPPort))
	if name.text() != "" && !name.implied(names.HTTPService(c.name)) {
		service := c.keepService(name, name.carry())
		if !port.implied(int64(names.HTTPPort)) {
			service.take("port", port)
		}
	}
	port.explain("the port of " + names.HTTPService(c.name) + " is always 9200")
}

func (c *conversion) openSearchSecurity(security *node) {
	transport, http := security.at("tls", "transport"), security.at("tls", "http")
	if transport.at("generate").implied(true) {
		transport.at("perNode").implied(false)
	}
	for _, rest := range transport.all() {
		rest.explain(ownTransport)
	}
	if http.at("generate").implied(true) {
		c.spec.add("security.httpCertificate.extraNames", http.at("customFQDN").carry())
	} else if name := http.at("secret", "name"); name.text() != "" {
		http.at("generate").implied(false)
		c.spec.take("security.httpCertificate.secretName", name)
	}
	if http.at("enabled").implied(false) {
		c.usePlainHTTP(http.at("enabled"))
	}
	http.at("enabled").implied(true)
	http.at("caSecret").explain("put the CA in the certificate's own Secret as ca.crt, " +
		"or use security.httpCertificate.issuerRef")
	config := security.at("config")
	c.spec.take("security.adminSecretName", config.at("adminCredentialsSecret", "name"))
	config.at("adminSecret").explain("the controller has a certificate of its own")
	config.at("securityConfigSecret").explain("list users under security.users and roles under security.roles, " +
		"and logins under security.oidc, security.ldap or security.realms")
}

func (c *conversion) openSearchPool(pool *node) object {
	set := object{}
	set.take("name", pool.at("component"))
	set.take("count", pool.at("replicas"))
	set.put("roles", pool.at("roles").carry())
	set.take("resources", pool.at("resources"))
	if set["resources"] == nil {
		c.note(pool, noResources)
	}
	pool.at("pdb").explain(ownPDBs)

	persistence := pool.at("persistence")
	if scratch := persistence.at("emptyDir"); scratch != nil {
		set.put("storage.ephemeral", true)
		set.take("storage.size", scratch.at("sizeLimit"))
		pool.at("diskSize").explain("it does not apply to an emptyDir")
		return set
	}
	persistence.at("hostPath").drop("data lives in a PVC or in an emptyDir; the node set gets a PVC")
	takeAccessModes(persistence.at("pvc", "accessModes"))
	set.take("storage.storageClassName", persistence.at("pvc", "storageClass"))
	set.copyFrom(persistence.at("pvc"), "storage.", "labels", "annotations")
	switch size := pool.at("diskSize").carry().(type) {
	case nil:
		set.put("storage.size", openSearchDefaultSize)
	case int64: // from the time when it counted gibibytes
		set.put("storage.size", fmt.Sprintf("%dGi", size))
	default:
		set.put("storage.size", size)
	}
	return set
}

// openSearchPod gathers a pod template, and returns a test for the variables that its engine will have.
func (c *conversion) openSearchPod(general, pool *node, set object) func(string) bool {
	template, container := object{}, object{}
	dropForeignKeys(pool)
	c.relabel(pool, pool.at("labels"))
	for _, container := range pool.at("initContainers").items() {
		allowRoot(container)
	}
	template.copyFrom(pool, "metadata.", "labels", "annotations")
	template.copyFrom(pool, "spec.",
		"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "priorityClassName", "initContainers")
	template.copyFrom(general, "spec.", "imagePullSecrets")
	template.take("spec.serviceAccountName", general.at("serviceAccount"))
	template.take("spec.securityContext", general.at("podSecurityContext"))
	container.copyFrom(general, "", "imagePullPolicy", "securityContext")

	defined := c.screenVariables(pool.at("env"), set)
	container.take("env", pool.at("env"))
	if jvm := pool.at("jvm"); jvm.text() != "" {
		if rest := splitHeap(jvm.carry().(string), set); rest != "" {
			container.add("env", object{"name": c.release.Layout().JavaOptions, "value": rest})
		}
	}
	ensureDefaultHeap(pool.at("resources"), set)
	for _, volume := range general.at("additionalVolumes").items() {
		c.openSearchVolume(volume, template, container)
	}

	if len(container) > 0 {
		container["name"] = names.EngineContainer
		template.add("spec.containers", container)
	}
	for _, sidecar := range pool.at("sidecarContainers").items() {
		template.add("spec.containers", sidecar.carry())
	}
	if len(template) > 0 {
		set["podTemplate"] = template
	}
	return defined
}

// plainSize has no exponent, on which the parser can hang.
var plainSize = regexp.MustCompile(`^[0-9.]{1,12}([MGT]i?)?$`)

// ensureDefaultHeap writes out half the memory request, where half the limit would be another size.
func ensureDefaultHeap(resources *node, set object) {
	request, limit := resources.at("requests", "memory").text(), resources.at("limits", "memory").text()
	if set["heap"] != nil || request == limit || limit == "" || !plainSize.MatchString(request) {
		return
	}
	if parsed, err := resource.ParseQuantity(request); err == nil {
		set["heap"] = fmt.Sprintf("%dMi", parsed.Value()/2>>20)
	}
}

func (c *conversion) openSearchVolume(source *node, template, container object) {
	if source.at("path").text() == "/tmp" {
		source.drop("every pod has a /tmp of its own")
		return
	}
	if !source.at("restartPods").implied(false) {
		source.at("restartPods").drop("a change of its content restarts nothing; run: kubectl shardwarden restart " + c.name)
	}
	c.noteSharedVolume(source)
	mount := object{}
	mount.copyFrom(source, "", "name")
	mount.take("mountPath", source.at("path").detach())
	mount.take("subPath", source.at("subPath").detach())
	source.at("restartPods").detach()
	container.add("volumeMounts", mount)
	template.add("spec.volumes", source.carry())
}
