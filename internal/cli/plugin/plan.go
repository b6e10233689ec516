package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/cli/warnings"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

func planCommand(kube connection) *cobra.Command {
	var files []string
	command := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Say what applying a manifest would do to the running cluster",
		Long: "Plan sends each SearchCluster and SearchConfig in FILE through admission as a dry run, " +
			"which changes nothing.\n" +
			"It exits with 0 if all are admitted, 1 if any is refused, and 2 if it cannot tell.",
		Example: "  kubectl shardwarden plan -f logs.yaml",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			proposed, err := readProposed(command, files)
			if err != nil {
				return err
			}
			s, err := kube.open()
			if err != nil {
				return err
			}
			verdicts := make([]verdict, len(proposed))
			for i, cluster := range proposed {
				if verdicts[i], err = s.plan(command.Context(), cluster); err != nil {
					return fmt.Errorf("%s: %w", title(cluster), err)
				}
			}
			return reportVerdicts(command, verdicts)
		},
	}
	addFilesFlag(command, &files)
	return command
}

func (s *session) plan(ctx context.Context, proposed *manifest.Object) (verdict, error) {
	namespace := cmp.Or(proposed.GetNamespace(), s.namespace)
	if s.explicit && namespace != s.namespace {
		return verdict{}, fmt.Errorf("its namespace is not %s, which -n names; leave out -n", s.namespace)
	}
	result := verdict{Kind: otherKind(proposed), Namespace: namespace, Name: proposed.GetName()}
	mistyped := proposed.GroupVersionKind() != v1.GroupVersion.WithKind(cmp.Or(result.Kind, v1.Kind))
	// No server could be asked about these, or would notice them.
	if proposed.GetName() == "" || mistyped || len(proposed.Repeated) > 0 {
		checked, err := checkOffline(ctx, nil, proposed, nil)
		result.Errors = findingsOf(checked.Errors)
		return result, err
	}

	ctx, warned := warnings.Collect(ctx)
	var stored, admitted *unstructured.Unstructured
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		stored, admitted, err = s.dryRun(ctx, namespace, proposed)
		return err
	})
	for _, warning := range *warned {
		if step, isStep := strings.CutPrefix(warning, names.PreviewPrefix); isStep {
			result.Steps = append(result.Steps, step)
		} else {
			result.Warnings = append(result.Warnings, findingIn(warning))
		}
	}
	if result.Errors = refusalsIn(err); err != nil {
		if len(result.Errors) > 0 {
			err = nil
		}
		return result, err
	}
	result.Admitted = true
	result.addWhatAdmissionMisses(stored, admitted)
	return result, nil
}

// dryRun replaces the whole spec. A patch or an apply would keep what the manifest leaves out, unless
// it came from whichever tool owns the fields. stored is nil for a new cluster.
func (s *session) dryRun(
	ctx context.Context, namespace string, proposed *manifest.Object,
) (stored, sent *unstructured.Unstructured, err error) {
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	sent = proposed.DeepCopy()
	sent.SetNamespace(namespace)
	stored = &unstructured.Unstructured{}
	stored.SetGroupVersionKind(sent.GroupVersionKind())
	if err := s.api.Get(ctx, client.ObjectKeyFromObject(sent), stored); apierrors.IsNotFound(err) {
		sent.SetResourceVersion("")
		return nil, sent, s.api.Create(ctx, sent, client.DryRunAll, strict)
	} else if err != nil {
		return nil, nil, err
	}
	sent.SetUID(stored.GetUID())
	sent.SetResourceVersion(stored.GetResourceVersion())
	sent.SetLabels(labels.Merge(stored.GetLabels(), sent.GetLabels()))
	sent.SetAnnotations(labels.Merge(stored.GetAnnotations(), sent.GetAnnotations()))
	// A pause from the command line outlasts an apply that does not name the field.
	paused, _, _ := unstructured.NestedBool(stored.Object, pausedField...)
	if paused && len(declarers(stored, pausedField)) == 0 {
		if spec, isMap := sent.Object["spec"].(map[string]any); isMap && spec["paused"] == nil {
			spec["paused"] = true
		}
	}
	return stored, sent, s.api.Update(ctx, sent, client.DryRunAll, strict)
}

var deniedByAdmission = regexp.MustCompile(`denied (the )?request`)

// refusalsIn is empty for an error that says nothing against the manifest.
func refusalsIn(err error) []finding {
	var failure *apierrors.StatusError
	if !errors.As(err, &failure) {
		return nil
	}
	// A missing right is 403 too, but only admission says that it has denied a request.
	denied := apierrors.IsForbidden(err) && deniedByAdmission.MatchString(failure.ErrStatus.Message)
	if !denied && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		return nil
	}
	var refusals []finding
	for _, cause := range cmp.Or(failure.ErrStatus.Details, &metav1.StatusDetails{}).Causes {
		refusal := findingIn(cause.Message)
		if cause.Field != "<nil>" && cause.Field != "" {
			refusal.Field = cause.Field
		}
		refusals = append(refusals, refusal)
	}
	if len(refusals) == 0 {
		return []finding{{Message: failure.ErrStatus.Message}}
	}
	return refusals
}

// addWhatAdmissionMisses covers the edits that never reach the webhook, and a webhook that is not there.
func (v *verdict) addWhatAdmissionMisses(stored, admitted *unstructured.Unstructured) {
	switch {
	case len(v.Steps) > 0:
	case stored == nil || admitted.GetGeneration() != stored.GetGeneration():
		v.Warnings = append(v.Warnings, finding{
			Message: "no preview came back, so the webhook may not have validated this; run: kubectl shardwarden doctor",
		})
	default:
		v.Steps = []string{"the spec does not change"}
		if waiting, _, _ := unstructured.NestedString(stored.Object, "status", "waitingFor"); waiting != "" {
			v.Steps = append(v.Steps, "earlier work goes on, and now waits: "+waiting)
		}
	}
	if v.Kind == "" && stored != nil && admitted.GetAnnotations()[v1.RestartAnnotation] != "" &&
		admitted.GetAnnotations()[v1.RestartAnnotation] != stored.GetAnnotations()[v1.RestartAnnotation] {
		v.Steps = append(slices.DeleteFunc(v.Steps, func(step string) bool { return step == "nothing restarts" }),
			"restarts every node, as the annotation "+v1.RestartAnnotation+" is new")
		var cluster v1.SearchCluster
		if runtime.DefaultUnstructuredConverter.FromUnstructured(admitted.Object, &cluster) == nil {
			// Admission does not see the annotation, so the restart would be taken, and then held.
			refusals, _ := validateRestart(&cluster)
			v.Warnings = append(v.Warnings, refusals...)
		}
	}
}
