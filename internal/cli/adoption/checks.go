package adoption

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/warnings"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// checkManifest sees that it starts each node on its volume as it was, whoever wrote it, and notes those nodes.
func (l *look) checkManifest(ctx context.Context) error {
	spec := &l.Cluster.Spec
	switch {
	case spec.Engine != l.product || spec.Version != l.running.Version().String():
		return refuse("spec.version: the nodes run %s; adopt them as they are, and upgrade afterwards", l.running)
	case len(spec.NodeSets) != len(l.groups):
		return refuse("spec.nodeSets: the cluster has %d; add or remove node sets afterwards", len(l.groups))
	case spec.Paused || spec.Hibernate:
		return refuse("spec.paused, spec.hibernate: no node would start; set them afterwards")
	case spec.Security.IsEnabled() && l.Door.User == "", !spec.Security.IsEnabled() && l.Door.User != "":
		return refuse("spec.security.enabled: it has to stay as it is, or no client would get in")
	case l.imageMayMove(spec.Image):
		return refuse("spec.image: its tag may have moved on to a newer version, from which there is no way back; "+
			"give a tag that names %s, or a digest, with -f", spec.Version)
	case spec.Snapshots != nil && spec.Snapshots.Restore != nil:
		return refuse("spec.snapshots.restore: the cluster has its data; remove it")
	}
	for _, g := range l.groups {
		if err := l.placeNodes(ctx, g, spec.NodeSet(g.set)); err != nil {
			return err
		}
	}
	return cmp.Or(l.checkSecrets(ctx), l.checkAllocation(ctx))
}

func (l *look) imageMayMove(image string) bool {
	fit, _ := l.running.FitOf(image) // admission refuses a malformed name
	_, tag, _ := strings.Cut(path.Base(image), ":")
	return image != "" && (fit == engine.ImageFloats || tag == "" || tag == "latest")
}

func (l *look) placeNodes(ctx context.Context, g *group, set *v1.NodeSet) error {
	if set == nil || int(set.Count) != len(g.members) || set.Autoscaling != nil {
		return refuse("spec.nodeSets: StatefulSet %s needs the node set %s, with a count of %d and no autoscaling; "+
			"scale it afterwards", g.statefulSet.Name, g.set, len(g.members))
	}
	pod, podErr := l.newPod(set)
	for i, m := range g.members {
		before, after := l.rolesOf(m), engine.RolesOf(l.product, set)
		if before.Master() != after.Master() || before.Data() != after.Data() || (m.pvc == nil) != set.Storage.Ephemeral {
			return refuse("node set %s: its roles or its kind of storage are not those of pod %s; make a StatefulSet's "+
				"pods alike first, and change a node set afterwards", set.Name, m.pod.Name)
		}
		placed := l.place(g, set, i)
		l.Nodes = append(l.Nodes, placed)
		if m.pvc != nil && podErr == nil { // admission reports that error
			if err := l.checkVolume(ctx, m, placed, &pod.Spec); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *look) place(g *group, set *v1.NodeSet, ordinal int) node {
	m := g.members[ordinal]
	placed := node{Pod: m.pod.Name, Host: m.pod.Spec.NodeName, StatefulSet: g.statefulSet.Name, Set: set.Name}
	if m.pvc != nil {
		placed.PVC, placed.Volume = m.pvc.Name, m.volume.Name
		placed.NewPVC = names.PVC(set, names.Pod(l.name, set.Name, ordinal))
	}
	for _, volume := range m.pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName != placed.PVC {
			placed.OtherPVCs = append(placed.OtherPVCs, claim.ClaimName)
		}
	}
	for _, plugin := range m.Plugins {
		if plugin.Name != "prometheus-exporter" || !l.Cluster.Spec.Monitoring.Enabled { // which takes its place
			placed.Plugins = append(placed.Plugins, plugin.Name)
		}
	}
	return placed
}

func (l *look) checkVolume(ctx context.Context, m *member, placed node, pod *corev1.PodSpec) error {
	oldUser, _ := userOf(&m.pod.Spec, l.running.Layout().User)
	if user, _ := userOf(pod, oldUser); user != oldUser && !l.takesGroup(ctx, m.volume) {
		return refuse("the files in PVC %s belong to user %d, the new node runs as %d, and Kubernetes does not apply "+
			"fsGroup to that volume; give the files to group %[3]d and let it write them, then adopt with an image that "+
			"runs as %[2]d, or "+copyInstead, placed.PVC, oldUser, user)
	}
	if cluster := m.pvc.Labels[v1.ClusterLabel]; cluster != "" && cluster != l.name {
		return refuse("PVC %s has the label %s of another cluster", placed.PVC, v1.ClusterLabel)
	}
	if placed.NewPVC == placed.PVC {
		return nil
	}
	taken, err := find[corev1.PersistentVolumeClaim](ctx, l.API, placed.NewPVC)
	if taken != nil {
		return refuse("the volume of %s needs a PVC named %s, and there is one already; delete that, or choose another "+
			"storage.claimTemplateName with -f", m.pod.Name, placed.NewPVC)
	}
	return err
}

// checkSecrets finds one that the new nodes would wait for while the old ones are stopped.
func (l *look) checkSecrets(ctx context.Context) error {
	spec := &l.Cluster.Spec
	needed := []v1.SecretName{spec.Security.AdminSecretName, spec.Security.HTTPCertificate.SecretName}
	var keystore []v1.SecureSettings
	for i := range spec.NodeSets {
		keystore = append(keystore, engine.Keystore(spec, &spec.NodeSets[i])...)
	}
	for _, source := range keystore {
		needed = append(needed, source.SecretName)
	}
	made := cmp.Or(l.loginSecret(), &corev1.Secret{}).Name
	if l.Door.User == elasticUser && !slices.Contains(needed, v1.SecretName(made)) {
		return refuse("spec.secureSettings: keep the Secret %s in it, or the user elastic loses its password", made)
	}
	for _, name := range needed {
		if name == "" || string(name) == made {
			continue
		}
		secret, err := find[corev1.Secret](ctx, l.API, string(name))
		if secret == nil {
			return cmp.Or(err, refuse("the manifest names the Secret %s, which does not exist; create it first", name))
		}
		for _, source := range keystore {
			if source.SecretName == name {
				err = cmp.Or(err, checkKeys(source, secret))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkKeys(source v1.SecureSettings, secret *corev1.Secret) error {
	for _, entry := range source.Entries {
		if secret.Data[entry.Key] == nil {
			return refuse("secureSettings: the Secret %s has no key %s; add it, or edit the manifest", secret.Name, entry.Key)
		}
	}
	for key := range secret.Data {
		if len(source.Entries) == 0 && !engine.KeystoreSetting(key) {
			return refuse("secureSettings: the key %s of the Secret %s is no setting's name; list its entries with -f",
				key, secret.Name)
		}
	}
	return nil
}

func (l *look) checkAllocation(ctx context.Context) error {
	var indices map[string]struct{ Settings map[string]string }
	if err := l.withOld(ctx, func(api *searchapi.Client) error {
		query := url.Values{"flat_settings": {"true"}, "expand_wildcards": {"all"}}
		return api.Call(ctx, http.MethodGet, "/_all/_settings/index.routing.allocation.*", query, nil, &indices)
	}); err != nil {
		return err
	}
	lost := l.lostAttributes()
	err := checkStoredSettings("the cluster", l.state.Persistent, lost)
	for i := range l.Cluster.Spec.NodeSets {
		set := &l.Cluster.Spec.NodeSets[i]
		settings, _ := engine.MergeSettings(l.Cluster.Spec.Config, set.Config) // admission says what is wrong with them
		awareness := map[string]string{engine.AwarenessSetting: textOf(settings[engine.AwarenessSetting])}
		err = cmp.Or(err, checkStoredSettings("node set "+set.Name, awareness, lost))
	}
	for _, name := range slices.Sorted(maps.Keys(indices)) {
		err = cmp.Or(err, checkStoredSettings("index "+name, indices[name].Settings, lost))
	}
	return err
}

func (l *look) checkAdmission(ctx context.Context) error {
	ctx, collected := warnings.Collect(ctx)
	err := l.tryAdmission(ctx)
	for _, warning := range *collected {
		// The preview is of a new cluster, and the PVCs have yet to get their records.
		if !strings.HasPrefix(warning, names.PreviewPrefix) && !strings.HasSuffix(warning, "[made-beforehand]") {
			l.Warnings = append(l.Warnings, warning)
		}
	}
	return err
}

// tryAdmission overlooks only the names that the old objects are going to give up.
func (a *Adoption) tryAdmission(ctx context.Context) error {
	err := a.API.Create(ctx, a.Cluster.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	if apierrors.IsAlreadyExists(err) {
		return refuse("a SearchCluster named %s exists already", a.Name())
	}
	causes := causesOf(err)
	if len(causes) == 0 {
		return err
	}
	var freed, lines []string
	for i := range a.StatefulSets {
		freed = append(freed, "StatefulSet "+a.StatefulSets[i].Name)
	}
	for i := range a.Services {
		freed = append(freed, "Service "+a.Services[i].Name)
	}
	for i := range a.Aside {
		freed = append(freed, a.Aside[i].GetKind()+" "+a.Aside[i].GetName())
	}
	for _, cause := range causes {
		if !slices.ContainsFunc(freed, func(holder string) bool {
			return strings.Contains(cause.Message,
				"taken by "+holder+";")
		}) {
			lines = append(lines, fmt.Sprintf("\n* %s: %s", cause.Field, cause.Message))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return refuse("admission would refuse the manifest; save it, edit it, and pass it with -f:%s", strings.Join(lines, ""))
}

func causesOf(err error) []metav1.StatusCause {
	if status, is := errors.AsType[*apierrors.StatusError](err); is && status.ErrStatus.Details != nil {
		return status.ErrStatus.Details.Causes
	}
	return nil
}
