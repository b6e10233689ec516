package plugin

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/warnings"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// steering is a command that sets one field of a cluster.
type steering struct {
	field []string
	// edit returns false if there is nothing to do.
	edit func(*v1.SearchCluster) bool
	// done and needless end the sentence "SearchCluster NAME ...".
	done, needless string
	validate       func(*v1.SearchCluster) (refusals []finding, cautions []string)
}

var restarting = steering{
	field: restartField,
	edit: func(cluster *v1.SearchCluster) bool {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, v1.RestartAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
		return true
	},
	done: "will restart", validate: validateRestart,
}

func restartCommand(kube connection) *cobra.Command {
	command := restarting.command(kube, "restart", "Restart every node, or one, through the same gates as an upgrade")
	command.Example += "\n  kubectl shardwarden restart logs --node logs-data-2"
	node := command.Flags().String("node", "", "restart only this pod; it asks first")
	_ = command.RegisterFlagCompletionFunc("node", kube.completePods)
	addYesFlag(command)
	restartAll := command.RunE
	command.RunE = func(command *cobra.Command, arguments []string) error {
		// An empty name, as from a variable that is not set, must not restart every node.
		if !command.Flags().Changed("node") || len(arguments) != 1 {
			return restartAll(command, arguments)
		}
		return requestForNode(command, kube, arguments[0], *node, restartOfNode)
	}
	return command
}

func pauseCommand(kube connection) *cobra.Command {
	return steering{field: pausedField, edit: setPaused(true), done: "is paused", needless: "is already paused"}.
		command(kube, "pause", "Stop restarting, draining and removing nodes")
}

func resumeCommand(kube connection) *cobra.Command {
	return steering{field: pausedField, edit: setPaused(false), done: "is resumed", needless: "is not paused"}.
		command(kube, "resume", "Go on after a pause")
}

func setPaused(paused bool) func(*v1.SearchCluster) bool {
	return func(cluster *v1.SearchCluster) bool {
		was := cluster.Spec.Paused
		cluster.Spec.Paused = paused
		return was != paused
	}
}

// validateRestart asks the rules about an edit that restarts every node, since the annotation passes no webhook.
func validateRestart(cluster *v1.SearchCluster) (refusals []finding, cautions []string) {
	return validateRestartOf(cluster, func(string) bool { return true })
}

func validateRestartOf(
	cluster *v1.SearchCluster, restarts func(set string) bool,
) (refusals []finding, cautions []string) {
	edited := cluster.DeepCopy()
	for i := range edited.Spec.NodeSets {
		if set := &edited.Spec.NodeSets[i]; restarts(set.Name) {
			set.Config = &runtime.RawExtension{Raw: []byte(`{"node.attr.shardwarden_restart": "asked"}`)}
		}
	}
	checked := validate.Check(cluster, edited, validate.Facts{Engine: cluster.Status.Facts})
	reworded := strings.NewReplacer("this edit", "this", "make the edit", "restart")
	for _, found := range checked.Errors {
		if isAboutRestart(found) {
			refusals = append(refusals, finding{Rule: found.Rule, Field: found.Field, Message: reworded.Replace(found.Message)})
		}
	}
	for _, found := range checked.Warnings {
		if isAboutRestart(found) {
			cause, _, _ := strings.Cut(found.Message, ";")
			cautions = append(cautions, reworded.Replace(cause))
		}
	}
	if cluster.Spec.Paused {
		cautions = append(cautions, "the cluster is paused, so nothing restarts until: "+
			"kubectl shardwarden resume "+cluster.Name+" -n "+cluster.Namespace)
	}
	return refusals, cautions
}

func isAboutRestart(found validate.Finding) bool {
	return found.Rule == "downtime" || found.Rule == "sole-copies" || strings.HasSuffix(found.Rule, "-restart")
}

type steered struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Changed   bool     `json:"changed"`
	DryRun    bool     `json:"dryRun,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (st steering) command(kube connection, verb, short string) *cobra.Command {
	var force, dryRun bool
	command := &cobra.Command{
		Use:   verb + " NAME",
		Short: short,
		Long: short + ".\nIt sets " + st.fieldName() +
			" and leaves that field without an owner, so that no later apply meets a conflict.\n" +
			"It refuses if the applied manifest has the field, since the next apply or sync would undo it.",
		Example:           "  kubectl shardwarden " + verb + " logs",
		ValidArgsFunction: kube.completeClusters,
		RunE: func(command *cobra.Command, arguments []string) error {
			s, err := kube.openForOneCluster(command, arguments)
			if err != nil {
				return err
			}
			result, err := st.apply(command, s, arguments[0], force, dryRun)
			if err != nil {
				return err
			}
			return st.report(command, result)
		},
	}
	command.Flags().BoolVar(&force, "force", false, "do it even though the applied manifest has the field")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "give the warnings, and change nothing")
	return command
}

func (st steering) fieldName() string {
	if last := st.field[len(st.field)-1]; strings.Contains(last, "/") {
		return "the annotation " + last
	}
	return strings.Join(st.field, ".")
}

func (st steering) apply(command *cobra.Command, s *session, name string, force, dryRun bool) (steered, error) {
	ctx, warned := warnings.Collect(command.Context())
	stored, err := s.cluster(ctx, name)
	if err != nil {
		return steered{}, err
	}
	edited := stored.DeepCopy()
	result := steered{Namespace: stored.Namespace, Name: stored.Name, DryRun: dryRun, Changed: st.edit(edited)}
	if !result.Changed {
		return result, nil
	}
	if tools := declarers(stored, st.field); len(tools) > 0 {
		caution := fmt.Sprintf("the manifest applied by %s sets %s, so its next apply or sync will set it back",
			strings.Join(tools, " and "), st.fieldName())
		if !force {
			command.PrintErrln("Error:", caution+"; change it in that manifest, or suspend the sync and add --force")
			return result, errRefused
		}
		result.Warnings = append(result.Warnings, caution)
	}
	if st.validate != nil {
		refusals, cautions := st.validate(stored)
		if len(refusals) > 0 {
			return result, refuse(command, refusals)
		}
		result.Warnings = append(result.Warnings, cautions...)
	}
	options := []client.PatchOption{client.FieldOwner(fieldManager)}
	if dryRun {
		options = append(options, client.DryRunAll)
	}
	if err := s.api.Patch(ctx, edited, client.MergeFrom(stored), options...); err != nil {
		if refusals := refusalsIn(err); len(refusals) > 0 {
			err = refuse(command, refusals)
		}
		return result, err
	}
	result.Warnings = append(result.Warnings, *warned...)
	if dryRun {
		return result, nil
	}
	if err := s.disown(ctx, stored); err != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf(
			"%s still owns %s, so a server-side apply that sets it will need --force-conflicts: %v",
			fieldManager, st.fieldName(), err))
	}
	return result, nil
}

func refuse(command *cobra.Command, refusals []finding) error {
	for _, refusal := range refusals {
		command.PrintErrln("Error:", refusal)
	}
	return errRefused
}

func (st steering) report(command *cobra.Command, result steered) error {
	if wantsData(command) {
		return printData(command, result)
	}
	for _, warning := range result.Warnings {
		command.PrintErrln("Warning:", warning)
	}
	outcome := st.done
	if !result.Changed {
		outcome = st.needless
	} else if result.DryRun {
		outcome += " (dry run)"
	}
	command.Println(verdict{Namespace: result.Namespace, Name: result.Name}.title(), outcome)
	return nil
}
