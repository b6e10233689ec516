package convert

import (
	"fmt"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const (
	eckDataVolume = "elasticsearch-data"
	// eckDefaultSize is the size of the PVC that ECK makes when it is given none.
	eckDefaultSize = "1Gi"
	ownTransport   = "transport always uses the cluster's own CA and headless Service"
	ownPDBs        = "the operator keeps PodDisruptionBudgets of its own"
)

func (c *conversion) fromECK() {
	c.spec.take("image", c.source.at("image"))
	c.eckHTTP(c.source.at("http"))
	c.eckSecrets()
	c.eckPolicies()
	for _, kibana := range c.beside {
		c.kibana(kibana)
	}

	var sets []object
	var layers []settings
	for _, source := range c.source.at("nodeSets").items() {
		set, config := object{}, settingsOf(source.at("config"))
		set.copyFrom(source, "", "name", "count")
		if set["count"] == nil {
			c.note(source, "has no count, so it gets one node")
		}
		set["roles"] = c.rolesIn(config, named(source.at("podTemplate", "spec", "containers"), eckEngine))
		c.eckStorage(source, set)
		c.screen(config, c.eckPod(source.at("podTemplate"), set))
		overlayResources(source.at("resources"), set)
		source.at("zoneAwareness").drop("nodes spread over zones by themselves; " +
			"to spread a shard's copies too, make a node set for each zone, and give it that `zone`")
		sets, layers = append(sets, set), append(layers, config)
	}
	c.screenAwareness(layers)
	for i, set := range sets {
		set.put("config", layers[i].carry())
		c.spec.add("nodeSets", set)
	}

	c.source.at("transport").explain(ownTransport)
	c.source.at("podDisruptionBudget").drop(ownPDBs)
	c.source.at("monitoring").explain("for Prometheus, set monitoring.enabled; otherwise add a sidecar to podTemplate")
	c.source.at("remoteClusters").explain("set cluster.remote.* through the engine's API")
	c.source.at("serviceAccountName").explain("it only guards references between ECK's objects; " +
		"the pods' account is podTemplate.spec.serviceAccountName")
}

func (c *conversion) eckHTTP(http *node) {
	certificate := object{}
	certificate.take("secretName", http.at("tls", "certificate", "secretName"))
	generated := http.at("tls", "selfSignedCertificate")
	if certificate["secretName"] == nil {
		for _, name := range generated.at("subjectAltNames").items() {
			certificate.add("extraNames", name.at("dns").carry(), name.at("ip").carry())
		}
	}
	generated.at("subjectAltNames").explain("names cannot be added to a certificate of your own")
	generated.at("disabled").implied(false)
	if required := http.at("tls", "client", "authentication"); !required.implied(false) {
		required.drop("clients no longer need a certificate: a password is enough to log in")
	}
	// ECK turns TLS off only if there is no certificate of the user's either.
	if generated.at("disabled").implied(true) && certificate["secretName"] == nil {
		c.usePlainHTTP(generated.at("disabled"))
	} else if len(certificate) > 0 {
		c.spec.put("security.httpCertificate", certificate)
	}
	if name := c.root.at("metadata", "name"); name != nil {
		c.keepService(name, c.name+"-es-http")
	}

	service := http.at("service")
	c.takeService(c.spec, "service.", service, names.HTTPPort)
}

// takeService carries over the metadata and the spec of a Service whose port we choose.
func (c *conversion) takeService(into object, prefix string, service *node, port int64) {
	dropForeignKeys(service.at("metadata"))
	into.copyFrom(service.at("metadata"), prefix, "labels", "annotations")
	into.copyFrom(service.at("spec"), prefix,
		"type", "externalTrafficPolicy", "loadBalancerClass", "loadBalancerSourceRanges")
	var nodePort *node
	ports := service.at("spec", "ports").items()
	if len(ports) == 1 && ports[0].at("port").implied(port) {
		nodePort = ports[0].at("nodePort")
		into.take(prefix+"nodePort", nodePort)
		ports[0].at("targetPort").implied(port)
		ports[0].at("protocol").implied("TCP")
	}
	c.noteSharedAddress(service.at("metadata", "annotations"), nodePort)
	service.at("spec", "ports").explain(fmt.Sprintf("the Service has the one port %d", port))
	service.at("spec", "selector").explain("the operator chooses the pods; for some node sets alone, use services")
}

func (c *conversion) eckSecrets() {
	for _, source := range c.source.at("secureSettings").items() {
		secret := object{}
		secret.take("secretName", source.at("secretName"))
		for _, entry := range source.at("entries").items() {
			mapped := object{}
			mapped.take("key", entry.at("key"))
			mapped.take("setting", entry.at("path"))
			secret.add("entries", mapped)
		}
		c.spec.add("secureSettings", secret)
	}
	for _, source := range c.source.at("auth", "roles").items() {
		if name := source.at("secretName"); name != nil {
			c.spec.add("security.roles", object{"secretName": name.carry()})
		}
	}
	c.source.at("auth", "fileRealm").explain("list under security.users a Secret for each user, " +
		"with the keys username, password and roles; files of hashes cannot be used")
}

func (c *conversion) eckPolicies() {
	changeBudget := c.source.at("updateStrategy", "changeBudget")
	if most, isNumber := changeBudget.at("maxUnavailable").raw().(int64); isNumber && most < 1 {
		changeBudget.at("maxUnavailable").drop("it cannot be unlimited or 0; the default is 1")
	}
	surge := changeBudget.at("maxSurge")
	most, isNumber := surge.raw().(int64)
	unlimited := isNumber && most < 0 && surge.implied(most)
	if !unlimited {
		c.spec.take("changeBudget.maxSurge", surge)
	}
	c.spec.take("changeBudget.maxUnavailable", changeBudget.at("maxUnavailable"))

	policy := c.source.at("volumeClaimDeletePolicy")
	policy.implied("DeleteOnScaledownOnly")
	if policy == nil {
		c.note(c.source, "ECK deletes the PVCs of a deleted cluster and of removed nodes, and a SearchCluster keeps both; "+
			"see volumeClaimPolicy")
	}
	if policy.implied("DeleteOnScaledownAndClusterDeletion") {
		c.spec.put("volumeClaimPolicy.whenDeleted", string(v1.DeleteClaim))
	}
}

func (c *conversion) eckStorage(source *node, set object) {
	pvcs := source.at("volumeClaimTemplates").items()
	// A sole PVC holds the data under any name, unless a volume does.
	solePVC, unsized := len(pvcs) == 1, len(pvcs) > 0
	for _, volume := range source.at("podTemplate", "spec", "volumes").items() {
		if volume.at("name").text() != eckDataVolume {
			continue
		}
		if scratch := volume.detach().at("emptyDir"); scratch != nil {
			volume.at("name").carry()
			set.put("storage.ephemeral", true)
			set.take("storage.size", scratch.at("sizeLimit"))
			return
		}
		volume.drop("data lives in a PVC or in an emptyDir; the node set gets a PVC")
		solePVC, unsized = false, true
	}
	set.put("storage.size", eckDefaultSize)
	for _, pvc := range pvcs {
		switch name := pvc.at("metadata", "name"); {
		case name.implied(eckDataVolume):
		case solePVC:
			name.drop("as the only PVC, it is taken for the data, and gets our name")
		default:
			pvc.drop("a node has one PVC, for its data")
			continue
		}
		unsized = !takePVC(pvc, set)
	}
	if unsized {
		c.note(source, "the size of its data is not known, so its volumes get "+eckDefaultSize+"; set storage.size")
	}
}

// overlayResources takes a node set's own resources, each of which wins over its container's.
func overlayResources(source *node, set object) {
	for _, kind := range []string{"requests", "limits"} {
		for _, amount := range source.at(kind).all() {
			if _, mapped := set["resources"].(object); mapped || set["resources"] == nil {
				set.take("resources."+kind+"."+amount.key, amount)
			}
		}
	}
}
