package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/annotations"
	"github.com/shardwarden/shardwarden/internal/shared/podstate"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

func replaceCommand(kube connection) *cobra.Command {
	var loseData bool
	command := &cobra.Command{
		Use:   "replace NAME POD",
		Short: "Give one node a new, empty volume",
		Long: "Replace deletes a node's pod and its PVC, through the same gates as an upgrade.\n" +
			"A node that is in the cluster is drained first. One that is not keeps its volume while that may have\n" +
			"the last copy of a shard, unless --lose-data is given.",
		Example:           "  kubectl shardwarden replace logs logs-data-2",
		ValidArgsFunction: kube.completePods,
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) != 2 {
				return errors.New("name a cluster and one of its pods, as in: kubectl shardwarden replace logs logs-data-2")
			}
			return requestForNode(command, kube, arguments[0], arguments[1], func(node *target) (nodeRequest, error) {
				return replacementOf(node, loseData)
			})
		},
	}
	command.Flags().BoolVar(&loseData, "lose-data", false, "give up the data that only this node has, if it is down")
	command.Flags().Bool("dry-run", false, "say what would be lost, and change nothing")
	addYesFlag(command)
	return command
}

func replacementOf(node *target, loseData bool) (nodeRequest, error) {
	request := nodeRequest{on: node.pvc, key: v1.ReplaceAnnotation, value: annotations.Replace}
	if node.pvc == nil {
		request.on = node.pod
	}
	if refusal := node.irreplaceable(); refusal != "" {
		return request, refusedError(refusal)
	}
	if node.cluster.Spec.Paused || node.cluster.Spec.Hibernate {
		request.cautions = append(request.cautions, "nothing is replaced while the cluster is paused or hibernated")
	}
	request.done = "will replace " + node.name
	request.question = "Drain node " + node.name + ", and delete its volume?"
	if !node.down() {
		// The request could wait for long, and must not turn harmful if the node fails meanwhile.
		return request, nil
	}
	request.question = "Delete the volume of node " + node.name + ", which is down?"
	if podstate.HostLost(node.pod) {
		// A consent to lose data must not lie in wait for the host.
		const advice = "host %s is not ready, and may still run the node; if it is off for good, run " +
			"kubectl delete node %[1]s"
		if loseData {
			return request, refusedError(fmt.Sprintf(advice+" first", node.pod.Spec.NodeName))
		}
		request.cautions = append(request.cautions, fmt.Sprintf(advice, node.pod.Spec.NodeName))
	}
	switch facts := node.cluster.Status.Facts; {
	case facts == nil && loseData:
		return request, refusedError("the engine does not answer, so what would be lost is not known; fix that first")
	case facts == nil:
		request.cautions = append(request.cautions, "the engine does not answer, and nothing is replaced until it does")
	case len(facts.UnavailableIndices) == 0 || !engine.RolesOf(node.cluster.Spec.Engine, node.set).Data():
		request.question = "Every shard has a copy elsewhere, so nothing is lost. " + request.question
	case !loseData:
		return request, refusedError(node.atStake() + "; bring the node back, or add --lose-data to give that up")
	default:
		request.value = annotations.ReplaceLosingData
		request.cautions = append(request.cautions, node.atStake()+", and that is lost for good")
	}
	return request, nil
}

func (t *target) irreplaceable() string {
	masters := 0
	for i := range t.cluster.Spec.NodeSets {
		if set := &t.cluster.Spec.NodeSets[i]; engine.RolesOf(t.cluster.Spec.Engine, set).Electable() {
			masters += int(set.Count)
		}
	}
	switch {
	case masters == 1 && engine.RolesOf(t.cluster.Spec.Engine, t.set).Electable():
		return t.name + " is the only master, so replacing it would lose the cluster; add masters first"
	case t.pvc != nil && record.Borrowed(t.pvc):
		return "PVC " + t.pvc.Name + " was made by somebody else, so the operator never deletes it; to let it: " +
			record.ReplaceBorrowed(t.cluster.Namespace, t.pvc.Name)
	}
	return ""
}

// down goes by the status, which gives a version only for a node that is in the cluster.
func (t *target) down() bool {
	return !podstate.Running(t.pod) || slices.ContainsFunc(t.cluster.Status.PendingNodes, func(n v1.PendingNode) bool {
		return n.Name == t.name && n.Version == ""
	})
}

// indicesInFacts is where the status cuts its list short.
const indicesInFacts = 20

func (t *target) atStake() string {
	indices := t.cluster.Status.Facts.UnavailableIndices
	named := strings.Join(indices, ", ")
	if len(indices) >= indicesInFacts {
		named += " and perhaps more"
	}
	return fmt.Sprintf("%s is down, and may have the only copy of data in: %s", t.name, named)
}
