package adoption

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kinds of what can be adopted.
const (
	eckKind         = "Elasticsearch"
	openSearchKind  = "OpenSearchCluster"
	statefulSetKind = "StatefulSet"
)

// Target is what the user has named.
type Target struct{ Kind, Name string }

// ParseTarget reads KIND/NAME, as kubectl spells it.
func ParseTarget(text string) (Target, error) {
	kind, name, _ := strings.Cut(text, "/")
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	for known, short := range map[string]string{eckKind: "es", openSearchKind: "os", statefulSetKind: "sts"} {
		full := strings.ToLower(known)
		if name != "" && slices.Contains([]string{full, full + "s", full + "es", short}, kind) {
			return Target{known, name}, nil
		}
	}
	return Target{}, fmt.Errorf("%.200q names nothing to adopt; write statefulset/NAME, elasticsearch/NAME or "+
		"opensearchcluster/NAME", text)
}

func (t Target) isStatefulSet() bool { return t.Kind == statefulSetKind }

func (t Target) String() string { return strings.ToLower(t.Kind) + "/" + t.Name }

// owner is another operator's resource. It is empty for plain StatefulSets.
type owner struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid"`
	// Managed is the value that eckManaged had.
	Managed *string `json:"managed,omitempty"`
}

const eckManaged = "eck.k8s.elastic.co/managed"

func (o owner) isECK() bool { return o.Kind == eckKind }

// read returns nil once the resource is gone.
func (o owner) read(ctx context.Context, api client.Reader) (*unstructured.Unstructured, error) {
	resource := &unstructured.Unstructured{}
	resource.SetAPIVersion(o.APIVersion)
	resource.SetKind(o.Kind)
	err := api.Get(ctx, client.ObjectKey{Name: o.Name}, resource)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) ||
		err == nil && (resource.GetUID() != o.UID || resource.GetDeletionTimestamp() != nil) {
		return nil, nil
	}
	return resource, err
}

func (a *Adoption) pause(ctx context.Context) error { return a.setManaged(ctx, new("false")) }

func (a *Adoption) setManaged(ctx context.Context, value *string) error {
	resource, err := a.Owner.read(ctx, a.API)
	if resource == nil || err != nil {
		return err
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]any{eckManaged: value}}})
	return a.API.Patch(ctx, resource, client.RawPatch(types.MergePatchType, patch))
}

// checkOperatorStopped is for the OpenSearch operator, which cannot be told to leave one cluster alone. It returns
// false if it cannot tell.
func (a *Adoption) checkOperatorStopped(ctx context.Context) (seen bool, err error) {
	if a.Owner.Kind != openSearchKind {
		return true, nil
	}
	var deployments appsv1.DeploymentList
	if err := a.Everywhere.List(ctx, &deployments); apierrors.IsForbidden(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	for i := range deployments.Items {
		deployment := &deployments.Items[i]
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if strings.Contains(container.Image, "opensearch-operator") && deployment.Status.Replicas > 0 {
				return true, refuse("the OpenSearch operator runs, and would make the old StatefulSets again; stop it until "+
					"%s is deleted, which leaves its other clusters running: kubectl scale deployment %s -n %s --replicas=0",
					a.Owner.Name, deployment.Name, deployment.Namespace)
			}
		}
	}
	return true, nil
}

// Retirement says how to get rid of the old owner without harm.
func (a *Adoption) Retirement() (lines []string) {
	kubectl, resource := a.kubectl()+" ", Target{a.Owner.Kind, a.Owner.Name}.String()
	switch a.Owner.Kind {
	case openSearchKind:
		lines = append(lines, "Delete the old resource before you start its operator again. It no longer owns any data:",
			"  "+kubectl+"patch "+resource+` --type=merge -p '{"metadata":{"finalizers":null}}'`)
		lines = append(lines, "  "+kubectl+"delete "+resource)
	case eckKind:
		lines = append(lines, "Delete the old resource, and until then leave its annotation "+eckManaged+
			" as it is. It no longer owns any data:", "  "+kubectl+"delete "+resource)
	}
	var releases []string
	for i := range a.StatefulSets {
		if release := a.StatefulSets[i].Annotations["meta.helm.sh/release-name"]; release != "" {
			releases = append(releases, release)
		}
	}
	for _, release := range slices.Compact(slices.Sorted(slices.Values(releases))) {
		lines = append(lines, "Never upgrade or uninstall the Helm release "+release+": Helm would change or delete the new "+
			"StatefulSets and Services, which have its names. Make it forget the release:",
			"  "+kubectl+"delete secret -l owner=helm,name="+release)
	}
	return append(lines, "When you no longer need --undo, which ends with the first upgrade:",
		"  "+kubectl+"delete secret "+journalName(a.Name()))
}
