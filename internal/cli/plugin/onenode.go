package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// target is the node that a command is about. Its pod or its PVC may be nil, but not both.
type target struct {
	cluster *v1.SearchCluster
	set     *v1.NodeSet
	name    string
	pod     *corev1.Pod
	pvc     *corev1.PersistentVolumeClaim
}

// nodeRequest is an annotation that asks the controller for something, and what the user is told of it.
type nodeRequest struct {
	on         client.Object
	key, value string
	// question is asked first. done ends the sentence "SearchCluster NAME ...".
	question, done string
	cautions       []string
}

// refusedError is a request that would do harm.
type refusedError string

func (e refusedError) Error() string { return string(e) }

func requestForNode(
	command *cobra.Command, kube connection, cluster, node string, prepare func(*target) (nodeRequest, error),
) error {
	s, err := kube.open()
	if err != nil {
		return err
	}
	found, err := s.target(command.Context(), cluster, node)
	if err != nil {
		return err
	}
	request, err := prepare(found)
	if refusal, refused := errors.AsType[refusedError](err); refused {
		command.PrintErrln("Error:", refusal)
		return errRefused
	} else if err != nil {
		return err
	}
	dryRun, _ := command.Flags().GetBool("dry-run")
	result := steered{Namespace: found.cluster.Namespace, Name: found.cluster.Name, Changed: true, DryRun: dryRun}
	if wantsData(command) {
		result.Warnings = request.cautions
	}
	// They come before the question, which they bear on.
	for _, caution := range request.cautions {
		command.PrintErrln("Warning:", caution)
	}
	if !dryRun {
		if err := confirm(command, request.question); err != nil {
			return err
		}
		if err := s.annotate(command.Context(), request); err != nil {
			return err
		}
	}
	return steering{done: request.done}.report(command, result)
}

// annotate names the UID, since the name may have gone to a new object while the user was thinking.
func (s *session) annotate(ctx context.Context, request nodeRequest) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{
		"uid": request.on.GetUID(), "annotations": map[string]string{request.key: request.value},
	}})
	if err != nil {
		return err
	}
	return s.api.Patch(ctx, request.on, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(fieldManager))
}

func (s *session) target(ctx context.Context, clusterName, node string) (*target, error) {
	cluster, err := s.cluster(ctx, clusterName)
	if err != nil {
		return nil, err
	}
	found := &target{cluster: cluster, name: strings.TrimPrefix(node, "pod/")}
	ordinal, _ := names.Ordinal(found.name)
	for i := range cluster.Spec.NodeSets {
		if set := &cluster.Spec.NodeSets[i]; names.Pod(cluster.Name, set.Name, ordinal) == found.name {
			found.set = set
		}
	}
	if found.set != nil {
		found.pod, err = ownedBy[corev1.Pod](ctx, s, cluster, found.name)
	}
	if found.set != nil && err == nil {
		found.pvc, err = ownedBy[corev1.PersistentVolumeClaim](ctx, s, cluster, names.PVC(found.set, found.name))
	}
	if err == nil && (found.pod == nil && found.pvc == nil || ordinal >= found.desired()) {
		return nil, &missingError{fmt.Sprintf("%q is not among the nodes that SearchCluster %s keeps; list them with: "+
			"kubectl shardwarden status %[2]s -n %s", node, cluster.Name, cluster.Namespace)}
	}
	return found, err
}

// ownedBy returns nil unless the object exists and has the cluster's label.
func ownedBy[T any, P interface {
	*T
	client.Object
}](ctx context.Context, s *session, cluster *v1.SearchCluster, name string) (P, error) {
	object := P(new(T))
	err := s.api.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: name}, object)
	if err != nil || object.GetLabels()[v1.ClusterLabel] != cluster.Name {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// desired counts the nodes that autoscaling has added too.
func (t *target) desired() int {
	count := t.set.Count
	for _, scale := range t.cluster.Status.Autoscaling {
		if scale.Name == t.set.Name {
			count = max(count, scale.Count)
		}
	}
	return int(count)
}

func restartOfNode(node *target) (nodeRequest, error) {
	if node.pod == nil {
		return nodeRequest{}, refusedError("node " + node.name + " has no pod to restart; its status says why")
	}
	refusals, cautions := validateRestartOf(node.cluster, func(set string) bool { return set == node.set.Name })
	if len(refusals) > 0 {
		return nodeRequest{}, refusedError(fmt.Sprint(refusals[0]))
	}
	return nodeRequest{
		on: node.pod, key: v1.RestartAnnotation, value: time.Now().UTC().Format(time.RFC3339), cautions: cautions,
		question: "Restart node " + node.name + "?", done: "will restart " + node.name,
	}, nil
}
