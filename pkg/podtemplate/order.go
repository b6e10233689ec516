package podtemplate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/names"
)

// Order is a node set's ordering constraints. Each chain lists init containers that must run in that order.
type Order [][]string

// OrderOf works out a node set's constraints: `prepare` before each init container that uses what it
// prepares, the user's own in written order, and the user's initOrder.
func OrderOf(set *v1.NodeSet) (Order, error) {
	overlay, err := parseOverlay(set.PodTemplate)
	if err != nil {
		return nil, err
	}
	order := afterPrepare(overlay.typed.Spec.InitContainers)
	for _, chain := range [][]string{containerNames(overlay.typed.Spec.InitContainers), slices.Clone(set.InitOrder)} {
		if len(chain) > 0 && !slices.ContainsFunc(order, func(other []string) bool { return slices.Equal(chain, other) }) {
			order = append(order, chain)
		}
	}
	return order, nil
}

func afterPrepare(containers []corev1.Container) Order {
	var order Order
	for i := range containers {
		usesConfig := slices.ContainsFunc(containers[i].VolumeMounts, func(mount corev1.VolumeMount) bool {
			return mount.Name == configVolume
		})
		if usesConfig && containers[i].Name != names.PrepareContainer {
			order = append(order, []string{names.PrepareContainer, containers[i].Name})
		}
	}
	if order == nil {
		return Order{{names.PrepareContainer}}
	}
	return order
}

func containerNames(containers []corev1.Container) []string {
	list := make([]string, len(containers))
	for i := range containers {
		list[i] = containers[i].Name
	}
	return list
}
