package adoption

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/convert"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// makeManifest converts the old objects, and corrects the result by what runs.
func (l *look) makeManifest(ctx context.Context) (err error) {
	if l.Cluster, err = l.convert(ctx); err != nil {
		return err
	}
	spec := &l.Cluster.Spec
	// Repositories stay registered in the engine, and the old UI keeps its names. No undo may delete a PVC.
	spec.Snapshots, spec.Dashboards, spec.VolumeClaimPolicy = nil, nil, v1.VolumeClaimPolicy{}
	spec.Security.Enabled, spec.Security.HTTPTLS = nil, nil
	if l.Door.User == "" {
		spec.Security = v1.Security{Enabled: new(false)}
	} else if !l.Door.TLS {
		spec.Security.HTTPTLS, spec.Security.HTTPCertificate = new(false), v1.HTTPCertificate{}
	}
	l.keepLogin(spec)
	spec.PlatformAssignsUser = l.groups[0].members[0].pod.Annotations["openshift.io/scc"] != "" &&
		ptr.Deref(l.groups[0].statefulSet.Spec.Template.Spec.SecurityContext, corev1.PodSecurityContext{}).RunAsUser == nil
	spec.NodeSets = slices.DeleteFunc(spec.NodeSets, func(set v1.NodeSet) bool {
		return !slices.ContainsFunc(l.groups, func(g *group) bool { return g.set == set.Name })
	})
	for _, g := range l.groups {
		set := spec.NodeSet(g.set)
		if set == nil {
			return refuse("StatefulSet %s is not in the spec of %s; wait until its operator has removed it", g.statefulSet.Name,
				l.Owner.Name)
		}
		l.describeNodes(g, set)
		l.describeStorage(g, set)
		l.carrySettings(ctx, g, set)
		l.openVolumes(g, set)
	}
	l.trimAwareness()
	if fit, _ := l.running.FitOf(spec.Image); fit == engine.ImageFloats {
		repository, _, _ := strings.Cut(path.Base(spec.Image), ":")
		spec.Image = path.Join(path.Dir(spec.Image), repository) + ":" + spec.Version
	}
	if own := l.options.Manifest; own != nil {
		if own.Name != l.name || cmp.Or(own.Namespace, l.Namespace) != l.Namespace {
			return refuse("-f has to keep the name %s and the namespace %s; for another name, pass --name", l.name, l.Namespace)
		}
		l.Cluster = own
	}
	l.Cluster.Namespace = l.Namespace
	l.Manifest, err = runtime.DefaultUnstructuredConverter.ToUnstructured(l.Cluster)
	return err
}

func (l *look) convert(ctx context.Context) (*v1.SearchCluster, error) {
	var services corev1.ServiceList
	var configMaps corev1.ConfigMapList
	if err := cmp.Or(l.API.List(ctx, &services), l.API.List(ctx, &configMaps)); err != nil {
		return nil, err
	}
	var statefulSets, others []*manifest.Object
	for _, g := range l.groups {
		statefulSets = append(statefulSets, l.asManifest(g.statefulSet))
	}
	for i := range services.Items {
		others = append(others, l.asManifest(&services.Items[i]))
	}
	for i := range configMaps.Items {
		others = append(others, l.asManifest(&configMaps.Items[i]))
	}
	known := convert.Known{InPlace: true, Release: &l.running, Name: cmp.Or(l.Owner.Name, l.options.Name)}
	if known.Name != cmp.Or(l.options.Name, known.Name) {
		return nil, refuse("--name: the cluster keeps the name of the %s", l.Owner.Kind)
	}
	plain, err := convert.Convert(convert.OfStatefulSets(statefulSets, others), known)
	if err != nil {
		return nil, err
	}
	for _, g := range l.groups {
		g.set = plain.Sets[g.statefulSet.Name]
	}
	result := plain
	if l.resource != nil {
		if result, err = l.convertResource(plain, known); err != nil {
			return nil, err
		}
	}
	for _, remark := range result.Dropped {
		l.Dropped = append(l.Dropped, remark.String())
	}
	for _, remark := range result.Notes {
		l.Warnings = append(l.Warnings, remark.String())
	}
	text, _ := json.Marshal(result.Manifest) // it came from JSON
	cluster, err := validate.Decode(text)
	if err != nil {
		return nil, refuse("what `convert` makes of it cannot be read: %w", err)
	}
	l.name = cluster.Name
	return cluster, nil
}

// convertResource takes the node sets' names and the Services from the StatefulSets, and all else from the resource.
func (l *look) convertResource(plain convert.Result, known convert.Known) (convert.Result, error) {
	source := l.resource.DeepCopy()
	fresh := &unstructured.Unstructured{Object: map[string]any{"spec": source.Object["spec"]}}
	fresh.SetGroupVersionKind(source.GroupVersionKind())
	fresh.SetName(source.GetName())
	fresh.SetLabels(source.GetLabels())
	fresh.SetAnnotations(source.GetAnnotations())
	result, err := convert.Convert(convert.Source{Objects: []*manifest.Object{{Unstructured: *fresh}}}, known)
	if err != nil {
		return result, err
	}
	spec, plainSpec := result.Manifest["spec"].(map[string]any), plain.Manifest["spec"].(map[string]any)
	spec["service"], spec["services"] = plainSpec["service"], plainSpec["services"]
	sets, _ := spec["nodeSets"].([]any)
	for _, set := range sets {
		if set := set.(map[string]any); l.Owner.isECK() {
			set["name"] = fmt.Sprint("es-", set["name"])
		}
	}
	for _, remark := range plain.Dropped {
		if strings.HasPrefix(remark.Field, "Service/") {
			result.Dropped = append(result.Dropped, remark)
		}
	}
	return result, nil
}

func (w World) asManifest(object client.Object) *manifest.Object {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // it came from JSON
	kind, _ := w.API.GroupVersionKindFor(object)                             // it was read by its kind
	converted := &manifest.Object{Unstructured: unstructured.Unstructured{Object: fields}}
	converted.SetGroupVersionKind(kind)
	return converted
}

// officialPlugin is one that the plugin tool installs by its name. One that the image has already is passed over.
var officialPlugin = regexp.MustCompile(`^(analysis-(icu|kuromoji|nori|phonetic|smartcn|stempel|ukrainian)|` +
	`repository-(azure|gcs|hdfs|s3)|mapper-(annotated-text|murmur3|size)|ingest-attachment|store-smb)$`)

func (l *look) describeNodes(g *group, set *v1.NodeSet) {
	first := g.members[0]
	set.Count = int32(len(g.members))
	// The engine lists every tier for a node with the plain data role.
	set.Roles = slices.DeleteFunc(append([]string{}, first.Roles...), func(role string) bool {
		return !slices.Contains(l.running.RoleNames(), role) || strings.HasPrefix(role, "data_") &&
			slices.Contains(first.Roles, "data")
	})
	if set.Heap == nil {
		const mebibyte = 1 << 20
		heap := max(first.JVM.Mem.Initial, first.JVM.Mem.Maximum)
		set.Heap = resource.NewQuantity(heap/mebibyte*mebibyte, resource.BinarySI)
	}
	for _, plugin := range first.Plugins {
		if officialPlugin.MatchString(plugin.Name) && !slices.Contains(l.Cluster.Spec.PluginsOf(set), plugin.Name) {
			set.Plugins = append(set.Plugins, plugin.Name)
		}
	}
}

func (l *look) describeStorage(g *group, set *v1.NodeSet) {
	first := g.members[0]
	if first.pvc == nil {
		if !set.Storage.Ephemeral {
			set.Storage = v1.Storage{Ephemeral: true}
		}
		return
	}
	storage := &set.Storage
	storage.Ephemeral, storage.Size, storage.ClaimTemplateName = false, nil, ""
	storage.StorageClassName = new(ptr.Deref(first.pvc.Spec.StorageClassName, ""))
	for _, m := range g.members {
		// A PVC that was grown by hand may be larger than the spec says, and none may be smaller.
		if m.pvc != nil && (storage.Size == nil || m.pvc.Spec.Resources.Requests.Storage().Cmp(*storage.Size) < 0) {
			storage.Size = m.pvc.Spec.Resources.Requests.Storage()
		}
	}
	if template, fits := strings.CutSuffix(first.pvc.Name, "-"+names.Pod(l.name, set.Name, 0)); fits &&
		template != names.DataVolume {
		storage.ClaimTemplateName = template
	}
}

// openVolumes is for files of another user. By default the kubelet looks only at the group of a volume's root.
func (l *look) openVolumes(g *group, set *v1.NodeSet) {
	pod, err := l.newPod(set)
	if err != nil || g.members[0].pvc == nil {
		return // admission says what is wrong
	}
	oldUser, oldGroup := userOf(&g.members[0].pod.Spec, l.running.Layout().User)
	if user, group := userOf(&pod.Spec, oldUser); user != oldUser && group == oldGroup {
		template := map[string]any{}
		_ = json.Unmarshal(ptr.Deref(set.PodTemplate, runtime.RawExtension{}).Raw, &template) // newPod has read it
		_ = unstructured.SetNestedField(template, string(corev1.FSGroupChangeAlways), "spec", "securityContext",
			"fsGroupChangePolicy")
		set.PodTemplate = rawOf(template)
	}
}

func (a *Adoption) newTemplate(set *v1.NodeSet) (podtemplate.Template, error) {
	inputs, err := podtemplate.InputsOf(a.Name(), &a.Cluster.Spec, set, "")
	if err != nil {
		return podtemplate.Template{}, err
	}
	return inputs.Template()
}

func (l *look) newPod(set *v1.NodeSet) (corev1.PodTemplateSpec, error) {
	template, err := l.newTemplate(set)
	return template.Clone(), err
}

func rawOf(value any) *runtime.RawExtension {
	data, _ := json.Marshal(value) // it came from JSON
	return &runtime.RawExtension{Raw: data}
}
