// Package podtemplate renders a node set's pods, and is the only road from a template to an API call.
package podtemplate

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// Template is a pod template that nothing outside this file can change.
//
// An API client decodes each reply over the object that it was given, reusing its arrays. If that
// object shared one with the template, a container that an injector put first in a dry run would
// overwrite ours. So every way in and out clones.
type Template struct {
	spec corev1.PodTemplateSpec
}

// New makes a Template from a copy of spec.
func New(spec *corev1.PodTemplateSpec) Template { return Template{spec: *spec.DeepCopy()} }

// Clone returns a copy that the caller may change.
func (t Template) Clone() corev1.PodTemplateSpec { return *t.spec.DeepCopy() }

// StatefulSet returns a copy of shell that holds the template, ready for an API call.
func (t Template) StatefulSet(shell *appsv1.StatefulSet) *appsv1.StatefulSet {
	set := shell.DeepCopy()
	set.Spec.Template = t.Clone()
	return set
}

// Creator is the part of an API client that a dry run needs.
type Creator interface {
	Create(ctx context.Context, object client.Object, options ...client.CreateOption) error
}

// DryRun sends the pod that a StatefulSet would make through the admission chain, and returns
// the pod that would be stored.
func (t Template) DryRun(ctx context.Context, api Creator, namespace, statefulSet string) (*corev1.Pod, error) {
	spec := t.Clone()
	pod := &corev1.Pod{ObjectMeta: spec.ObjectMeta, Spec: spec.Spec}
	// A real pod's name would be refused as taken.
	pod.Namespace, pod.Name, pod.GenerateName = namespace, "", statefulSet+"-"
	// Policies tell a controller's pods from bare ones. The StatefulSet may not exist yet, and nothing checks the UID.
	pod.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "StatefulSet", Name: statefulSet, UID: "dry-run", Controller: new(true)},
	}
	if data := names.ClaimTemplateOf(pod); volumeNamed(&pod.Spec, data) == nil {
		pvc := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: data + "-" + statefulSet + "-0"}
		pod.Spec.Volumes = append(pod.Spec.Volumes,
			corev1.Volume{Name: data, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: pvc}})
	}
	if err := api.Create(ctx, pod, client.DryRunAll); err != nil {
		return nil, err
	}
	return pod, nil
}
