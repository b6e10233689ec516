package engine

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// DesiredID names one list of desired nodes. The zero value means that the engine has none.
type DesiredID struct {
	History string `json:"history_id"`
	Version int64  `json:"version"`
}

// DesiredNode is a node as the desired nodes API wants it.
type DesiredNode struct {
	Settings   map[string]any `json:"settings"`
	Processors processorRange `json:"processors_range"`
	Memory     string         `json:"memory"`
	Storage    string         `json:"storage"`
	Version    string         `json:"node_version,omitempty"`
}

type processorRange struct {
	Min float64 `json:"min"`
	Max float64 `json:"max,omitempty"`
}

// DesiredNode describes a node of release r to a cluster whose oldest node runs lowest.
func (r Release) DesiredNode(
	name string, roles Roles, resources corev1.ResourceRequirements, storageBytes int64, lowest Version,
) DesiredNode {
	const milli = 1000
	inBytes := func(bytes int64) string { return strconv.FormatInt(bytes, 10) + "b" }
	memory := resources.Limits.Memory()
	most, least := resources.Limits.Cpu().MilliValue(), resources.Requests.Cpu().MilliValue()
	if memory.IsZero() {
		memory = resources.Requests.Memory()
	}
	if least == 0 {
		// Kubernetes reserves the limit, if there is one. Otherwise it reserves nothing, which the engine refuses.
		least = max(most, 1)
	}
	node := DesiredNode{
		Settings: r.roleSettings(roles), Memory: inBytes(memory.Value()), Storage: inBytes(storageBytes),
		Processors: processorRange{Min: float64(least) / milli, Max: float64(most) / milli},
	}
	node.Settings["node.name"] = name
	if r.At(lowest).Has(desiredVersions) {
		node.Version = r.version.String()
	}
	return node
}
