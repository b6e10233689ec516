package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

func (c *conversion) fromStatefulSets(first *manifest.Object) (metadata object, err error) {
	var workloads []*workload
	var statefulSets []string
	for _, root := range c.beside {
		if root.at("kind").text() == "StatefulSet" {
			w := workloadOf(root, c.beside)
			if w.engine.at("name") == nil {
				return nil, fmt.Errorf("%s: spec.template.spec.containers: it has no container with a name", root.path)
			}
			workloads, statefulSets = append(workloads, w), append(statefulSets, w.name())
		}
	}
	if err := c.beginWithImage(workloads); err != nil {
		return nil, err
	}
	c.name, c.sets = cmp.Or(c.known.Name, sharedPrefix(statefulSets)), map[string]string{}
	if len(workloads) > 1 && workloads[0].peek("cluster.name") == "" {
		c.noteUnlessInPlace(workloads[0].root, "shows no cluster.name, and is taken for one cluster with the others that "+
			"show none; if they are several, convert each by itself")
	}
	var layers []settings
	for _, w := range workloads {
		c.takeStatefulSet(w)
		layers = append(layers, w.settings)
	}
	c.settleSecurity(workloads)
	c.screenAwareness(layers)
	for _, w := range workloads {
		w.set.put("config", w.settings.carry())
		c.spec.add("nodeSets", w.set)
	}
	for _, other := range c.beside {
		switch other.at("kind").text() {
		case "Service":
			c.takeClientService(other, workloads)
		case "ConfigMap":
			takeIdentity(other)
			for _, file := range other.at("data").all() {
				file.explain("it stays in this ConfigMap, which has to stay too if a pod mounts it")
			}
		}
	}
	c.noteUnlessInPlace(workloads[0].root, "the new cluster has its names, and so its volumes; let `adopt` replace it, "+
		"or choose another name or namespace to run both")
	metadata = object{"name": c.name}
	if namespace := first.GetNamespace(); namespace != "" {
		metadata["namespace"] = namespace
	}
	return metadata, nil
}

// sharedPrefix is the longest cluster name with which the StatefulSets, and so their PVCs, keep their names.
func sharedPrefix(statefulSets []string) string {
	for prefix := statefulSets[0]; strings.Contains(prefix, "-"); {
		prefix = prefix[:strings.LastIndexByte(prefix, '-')]
		if !slices.ContainsFunc(statefulSets, func(name string) bool { return !strings.HasPrefix(name, prefix+"-") }) {
			return prefix
		}
	}
	return statefulSets[0]
}

var (
	versionInTag = regexp.MustCompile(`:v?(\d+(\.\d+){0,2})[^/]*$`)
	bitnamiImage = regexp.MustCompile(`(^|/)bitnami(legacy|secure)?/`)
)

func (c *conversion) beginWithImage(workloads []*workload) error {
	if known := c.known.Release; known != nil {
		for _, p := range peers {
			for _, w := range workloads {
				if program(p.engine) == known.Layout().Launcher {
					w.product = p.engine
				}
			}
		}
	}
	first := workloads[0]
	image := first.engine.at("image").text()
	untagged, _, _ := strings.Cut(image, "@")
	version := first.template.at("metadata", "labels", "app.kubernetes.io/version").text()
	if tag := versionInTag.FindStringSubmatch(untagged); tag != nil {
		version = tag[1]
	}
	if version == "" && c.known.Release == nil {
		return fmt.Errorf("%s: its tag names no version; write the version that runs, which GET / shows, as the tag",
			first.engine.path.Child("image"))
	}
	if err := c.begin(first.product, version); err != nil {
		return fmt.Errorf("%s: the version in the image's tag: %w", first.root.path, err)
	}
	switch {
	case first.runsBitnami():
		c.note(first.engine.at("image"), "the vendor's image takes its place, which has other paths and another user")
	case strings.TrimPrefix(image, "docker.io/") != strings.TrimPrefix(c.release.Layout().Image, "docker.io/"):
		c.spec["image"] = image
	}
	for _, w := range workloads {
		if own := w.engine.at("image").detach(); !own.implied(image) {
			own.drop("all node sets run the image of " + first.name())
		}
	}
	return nil
}

func (c *conversion) takeStatefulSet(w *workload) {
	name, prefixed := strings.CutPrefix(w.name(), c.name+"-")
	if !prefixed && name == c.name {
		name = "all"
	}
	w.set["name"], w.set["count"], c.sets[w.name()] = name, int64(1), name
	spec := w.root.at("spec")
	w.set.take("count", spec.at("replicas"))
	takeIdentity(w.root)
	// These say how pods are made and replaced, which a SearchCluster does without being told.
	for _, key := range []string{"selector", "serviceName", "podManagementPolicy", "updateStrategy",
		"revisionHistoryLimit"} {
		spec.at(key).carry()
	}
	for _, when := range []string{"whenDeleted", "whenScaled"} {
		if policy := spec.at("persistentVolumeClaimRetentionPolicy", when); !policy.implied("Retain") {
			c.spec.take("volumeClaimPolicy."+when, policy)
		}
	}

	c.takeVariables(w)
	c.takeSecurity(w)
	w.set["roles"] = c.rolesIn(w.settings, w.engine)
	data := c.takeStorage(w)
	defined := c.screenVariables(w.engine.at("env"), w.set)
	if w.engine.at("envFrom") != nil {
		c.note(w.engine.at("envFrom"), "is kept unseen; see that it sets nothing that the operator owns, and no password")
		defined = func(string) bool { return true }
	}
	w.settings.pull("node.max_local_storage_nodes").drop("a node that found its data locked would start empty beside it")
	certificates := dropCertificates(w.settings)
	c.screen(w.settings, defined)
	c.takePod(w, data, certificates)
}
