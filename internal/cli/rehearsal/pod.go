package rehearsal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var (
	// keptLabels start the labels by which a pod gets a sidecar, or a cloud's credentials for the repository. Any other
	// may be what one of the user's Services or budgets selects the real nodes by.
	keptLabels = []string{"azure.workload.identity/", "aadpodidbinding", "sidecar.istio.io/", "istio.io/"}
	// addressAnnotations start those that give a pod a fixed address or name, or register it as a service.
	addressAnnotations = []string{
		"cni.projectcalico.org/", "k8s.v1.cni.cncf.io/", "ovn.kubernetes.io/", "external-dns.", "consul.hashicorp.com/",
	}
	// privateVolumes are the sources that no other pod shares, or that no pod can write.
	privateVolumes = []string{"emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI"}
)

// isolatePod changes a partial pod template in place. It works on the tree, since the type would add empty fields.
func isolatePod(template map[string]any) {
	metadata, spec := mapAt(template, "metadata"), mapAt(template, "spec")
	maps.DeleteFunc(mapAt(metadata, "labels"), func(key string, _ any) bool { return !startsWith(key, keptLabels) })
	maps.DeleteFunc(mapAt(metadata, "annotations"), func(key string, _ any) bool {
		return startsWith(key, addressAnnotations)
	})
	delete(spec, "hostNetwork")

	shared := map[string]bool{}
	for _, volume := range mapsAt(spec, "volumes") {
		private := slices.ContainsFunc(privateVolumes, func(source string) bool { return volume[source] != nil })
		shared[fmt.Sprint(volume["name"])] = !private && len(volume) > 1
	}
	for _, container := range slices.Concat(mapsAt(spec, "initContainers"), mapsAt(spec, "containers")) {
		for _, port := range mapsAt(container, "ports") {
			delete(port, "hostPort")
		}
		for _, mount := range mapsAt(container, "volumeMounts") {
			if shared[fmt.Sprint(mount["name"])] {
				mount["readOnly"] = true
			}
		}
	}
}

func startsWith(key string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func mapAt(fields map[string]any, key string) map[string]any {
	found, _ := fields[key].(map[string]any)
	return found
}

func mapsAt(fields map[string]any, key string) (found []map[string]any) {
	items, _ := fields[key].([]any)
	for _, item := range items {
		if itemFields, isMap := item.(map[string]any); isMap {
			found = append(found, itemFields)
		}
	}
	return found
}
