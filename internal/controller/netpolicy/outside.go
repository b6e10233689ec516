package netpolicy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/feature"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var (
	// address matches a URL's scheme and port.
	address      = regexp.MustCompile(`\b(https?|ldaps?)://(?:\[[^\]]*\]|[^/:"\s]+)(?::(\d{1,5}))?`)
	defaultPorts = map[string]string{"http": "80", "https": "443", "ldap": "389", "ldaps": "636"}
)

// portsIn lists the ports of the URLs in some parts of a spec.
func portsIn(parts ...any) []int32 {
	text, _ := json.Marshal(parts) // it came from JSON
	found := sets.New[int32]()
	for _, match := range address.FindAllStringSubmatch(string(text), -1) {
		if port, err := strconv.ParseUint(cmp.Or(match[2], defaultPorts[match[1]]), 10, 16); err == nil && port > 0 {
			found.Insert(int32(port))
		}
	}
	return sets.List(found)
}

// outsidePorts is those of the servers that a spec has its nodes call.
func outsidePorts(spec *v1.SearchClusterSpec) []int32 {
	const vendorsServer = "https://vendor"
	parts := []any{spec.Security.OIDC, spec.Security.LDAP, spec.Security.Realms}
	for _, repository := range cmp.Or(spec.Snapshots, &v1.Snapshots{}).Repositories {
		settings, _ := engine.MergeSettings(repository.Settings) // the rules have read them
		parts = append(parts, repository.Settings, serversIn(settings))
		if repository.Type != "fs" && repository.Type != "url" {
			parts = append(parts, vendorsServer)
		}
	}
	for i := range spec.NodeSets {
		settings, _ := engine.MergeSettings(spec.Config, spec.NodeSets[i].Config) // the rules have read them
		parts = append(parts, serversIn(settings))
		for _, plugin := range spec.PluginsOf(&spec.NodeSets[i]) {
			if parts = append(parts, plugin); !strings.Contains(plugin, "/") {
				parts = append(parts, vendorsServer)
			}
		}
	}
	return portsIn(parts...)
}

// serversIn gives the endpoints and proxies of storage clients as URLs. An endpoint is mostly written without a scheme.
func serversIn(settings map[string]any) (urls []string) {
	for key, value := range settings {
		text := fmt.Sprint(value)
		switch client, isEndpoint := strings.CutSuffix(key, "endpoint"); {
		case isEndpoint && strings.Contains(text, "://"):
			urls = append(urls, text)
		case isEndpoint:
			protocol, _ := settings[client+"protocol"].(string)
			urls = append(urls, cmp.Or(protocol, "https")+"://"+text)
		case strings.HasSuffix(key, "proxy.port"):
			urls = append(urls, "http://proxy:"+text)
		}
	}
	return urls
}

// someNodeLags reports whether a node may run an earlier spec. A canary or a window can keep it on that for days.
func someNodeLags(cluster *v1.SearchCluster) bool {
	return cluster.Status.ObservedGeneration != cluster.Generation ||
		slices.ContainsFunc(cluster.Status.NodeSets, func(set v1.NodeSetStatus) bool {
			return set.Updated < set.Desired || set.Available > set.Desired
		})
}

// outsideAnnotation lists the outside ports of a policy. Its rules cannot tell them from the user's own.
const outsideAnnotation = names.Prefix + "outside-ports"

// keepEarlierPorts leaves open the ports that such a node may still call, for its snapshots or its plugins.
func keepEarlierPorts(policy *networkingv1.NetworkPolicy, cluster *feature.Cluster) {
	open := sets.New(outsidePorts(cluster.InForce)...)
	var earlier []int32
	_ = json.Unmarshal([]byte(policy.Annotations[outsideAnnotation]), &earlier) // a new policy has none
	if dropped := sets.New(earlier...).Difference(open); len(dropped) > 0 && someNodeLags(cluster.SearchCluster) {
		policy.Spec.Egress = append(policy.Spec.Egress, egress{Ports: tcp(sets.List(dropped)...)})
		open = open.Union(dropped)
	}
	text, _ := json.Marshal(sets.List(open)) // numbers cannot fail
	policy.Annotations = step.With(policy.Annotations, map[string]string{outsideAnnotation: string(text)})
}
