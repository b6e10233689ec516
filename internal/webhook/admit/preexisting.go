package admit

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/parallel"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// These lookups lead only to warnings, so the controller does without them. stored is nil for a new cluster.

// unlabelledPVCs lists the namespace's PVCs that are not the cluster's, if the edit adds a node that needs one.
func (v validator) unlabelledPVCs(ctx context.Context, stored, proposed *v1.SearchCluster) ([]string, error) {
	addsVolumes := slices.ContainsFunc(proposed.Spec.NodeSets, func(set v1.NodeSet) bool {
		had := int32(0)
		if stored != nil && stored.Spec.NodeSet(set.Name) != nil {
			had = stored.Spec.NodeSet(set.Name).Count
		}
		return !set.Storage.Ephemeral && set.Count > had
	})
	notOurs, invalidName := labels.NewRequirement(v1.ClusterLabel, selection.NotEquals, []string{proposed.Name})
	if !addsVolumes || invalidName != nil {
		return nil, nil //nolint:nilerr // a rule refuses such a name
	}
	var pvcs metav1.PartialObjectMetadataList
	pvcs.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaimList"))
	selector := client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*notOurs)}
	if err := v.api.List(ctx, &pvcs, client.InNamespace(proposed.Namespace), selector); err != nil {
		return nil, fmt.Errorf("looking for PVCs that were made beforehand: %w", err)
	}
	found := make([]string, len(pvcs.Items))
	for i := range pvcs.Items {
		found[i] = pvcs.Items[i].Name
	}
	return found, nil
}

// existingSecrets lists those of the Secrets that the cluster is about to need which exist already.
// It dry-runs their creation, since RBAC cannot grant a Secret's metadata without its data.
func (v validator) existingSecrets(ctx context.Context, stored, proposed *v1.SearchCluster) []string {
	needed := secretsOf(proposed)
	if stored != nil {
		had := secretsOf(stored)
		needed = slices.DeleteFunc(needed, func(name string) bool { return slices.Contains(had, name) })
	}
	jobs := make([]func(), len(needed))
	for i, name := range needed {
		jobs[i] = func() {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: proposed.Namespace, Name: name}}
			// A quota or a policy may refuse the dry run for reasons of its own, which tells nothing.
			if err := v.api.Create(ctx, secret, client.DryRunAll); !apierrors.IsAlreadyExists(err) {
				needed[i] = ""
			}
		}
	}
	parallel.Run(requestsAtOnce, jobs)
	return slices.DeleteFunc(needed, func(name string) bool { return name == "" })
}

func secretsOf(cluster *v1.SearchCluster) []string {
	if !cluster.Spec.Security.IsEnabled() {
		return nil
	}
	name := cluster.Name
	secrets := []string{names.AuthoritySecret(name), names.CASecret(name), names.NodeSecret(name)}
	if cluster.Spec.Security.AdminSecretName == "" {
		secrets = slices.Insert(secrets, 0, names.AdminSecret(name))
	}
	if cluster.Spec.Security.HTTPCertificate.IssuerRef != nil {
		secrets = append(secrets, names.IssuedSecret(name))
	}
	return secrets
}
