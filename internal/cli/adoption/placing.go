package adoption

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

const copyInstead = "move this cluster by snapshot instead"

func (l *look) rolesOf(m *member) engine.Roles {
	return engine.RolesOf(l.product, &v1.NodeSet{Roles: append([]string{}, m.Roles...)})
}

// findVolumes goes from each node's data directory to its PVC.
func (l *look) findVolumes(ctx context.Context) error {
	holders := map[string]string{}
	for _, g := range l.groups {
		for _, m := range g.members {
			claim, err := l.claimOf(m)
			if err != nil {
				return err
			} else if claim == "" {
				continue
			}
			if other := holders[claim]; other != "" {
				return refuse("pods %s and %s share the PVC %s, and each node needs its own; "+copyInstead, other, m.pod.Name,
					claim)
			}
			holders[claim] = m.pod.Name
			if m.pvc, err = find[corev1.PersistentVolumeClaim](ctx, l.API, claim); err != nil {
				return err
			} else if m.pvc == nil || m.pvc.DeletionTimestamp != nil || m.pvc.Status.Phase != corev1.ClaimBound {
				return refuse("PVC %s has been deleted or lost, so its data would go with pod %s; move that data to "+
					"another node first", claim, m.pod.Name)
			}
			if m.volume, err = find[corev1.PersistentVolume](ctx, l.API, m.pvc.Spec.VolumeName); err != nil {
				return err
			} else if m.volume == nil || m.volume.DeletionTimestamp != nil {
				return refuse("the volume of PVC %s has been deleted; move its data to another node first", claim)
			}
		}
	}
	return nil
}

// claimOf is empty for a node that needs no volume, and has none.
func (l *look) claimOf(m *member) (string, error) {
	directory := cmp.Or(m.setting("path.data"), m.setting("path.home")+"/data")
	if !path.IsAbs(directory) {
		directory = path.Join(m.setting("path.home"), directory)
	}
	mount := mountOf(m.pod, path.Clean(directory))
	var claim string
	for _, volume := range m.pod.Spec.Volumes {
		if volume.Name == mount.Name && volume.PersistentVolumeClaim != nil {
			claim = volume.PersistentVolumeClaim.ClaimName
		}
	}
	roles := l.rolesOf(m)
	switch {
	case strings.Contains(directory, ","):
		return "", refuse("node %s has several data directories, and can have only one; "+copyInstead, m.pod.Name)
	case claim == "" && (roles.Master() || roles.Data()):
		return "", refuse("pod %s does not keep %.200s in a PVC, so a stop would lose it; "+copyInstead, m.pod.Name,
			directory)
	case claim != "" && (path.Clean(mount.MountPath) != path.Clean(directory) || mount.SubPath+mount.SubPathExpr != ""):
		return "", refuse("pod %s keeps its data in a directory of PVC %s, and the new node would look at the volume's "+
			"root; "+copyInstead, m.pod.Name, claim)
	}
	return claim, nil
}

// mountOf finds the innermost mount that holds a directory, in the first container that has one.
func mountOf(pod *corev1.Pod, directory string) corev1.VolumeMount {
	for _, container := range pod.Spec.Containers {
		holders := slices.DeleteFunc(slices.Clone(container.VolumeMounts), func(mount corev1.VolumeMount) bool {
			return !strings.HasPrefix(directory+"/", path.Clean(mount.MountPath)+"/")
		})
		if len(holders) > 0 {
			return slices.MaxFunc(holders, func(a, b corev1.VolumeMount) int { return len(a.MountPath) - len(b.MountPath) })
		}
	}
	return corev1.VolumeMount{}
}

// userOf is the user that a pod's files belong to, and group the one that Kubernetes gave its volume to.
func userOf(pod *corev1.PodSpec, byDefault int64) (user, group int64) {
	user, group = byDefault, -1
	if context := pod.SecurityContext; context != nil {
		user, group = ptr.Deref(context.RunAsUser, user), ptr.Deref(context.FSGroup, group)
	}
	if context := pod.Containers[0].SecurityContext; context != nil {
		user = ptr.Deref(context.RunAsUser, user)
	}
	// An entry point that starts as root goes on as the image's user.
	return cmp.Or(user, byDefault), group
}

// takesGroup reports whether the kubelet gives a volume's files to the pod's fsGroup.
func (l *look) takesGroup(ctx context.Context, volume *corev1.PersistentVolume) bool {
	source := volume.Spec.CSI
	if source == nil {
		return volume.Spec.HostPath == nil && volume.Spec.NFS == nil
	}
	policy := storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy
	if driver, _ := find[storagev1.CSIDriver](ctx, l.API, source.Driver); driver != nil { // without it, the default holds
		policy = ptr.Deref(driver.Spec.FSGroupPolicy, policy)
	}
	return policy == storagev1.FileFSGroupPolicy || policy != storagev1.NoneFSGroupPolicy && source.FSType != "" &&
		slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteOnce)
}
