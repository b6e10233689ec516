package rehearsal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// OfLabel holds the real cluster's name on a throwaway one.
const OfLabel = names.Prefix + "rehearsal-of"

// Repository finds the one that a spec's snapshots go to, unless one is named.
func Repository(spec *v1.SearchClusterSpec, name string) (*v1.Repository, error) {
	snapshots := cmp.Or(spec.Snapshots, &v1.Snapshots{})
	var declared []string
	for _, repository := range snapshots.Repositories {
		declared = append(declared, repository.Name)
	}
	switch {
	case len(declared) == 0:
		return nil, errors.New("the cluster has no repository; declare one in spec.snapshots.repositories")
	case name != "":
	case len(snapshots.Schedules) > 0:
		name = snapshots.Schedules[0].Repository
	case snapshots.BeforeUpgrade != nil:
		name = snapshots.BeforeUpgrade.Repository
	case len(declared) == 1:
		name = declared[0]
	}
	if found := snapshots.Repository(name); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("give --repository one of the cluster's: %s", strings.Join(declared, ", "))
}

// copyOf is a spec that runs the same nodes, and can neither take the real cluster's traffic nor write to its storage.
// scales is the sizes that autoscaling has chosen.
func copyOf(
	original *v1.SearchClusterSpec, scales []v1.AutoscalingStatus, repository *v1.Repository, snapshot string,
) (*v1.SearchClusterSpec, error) {
	spec := original.DeepCopy()
	spec.Service, spec.Security.HTTPCertificate = v1.Service{}, v1.HTTPCertificate{}
	spec.Services, spec.Monitoring = nil, v1.Monitoring{}
	spec.NetworkPolicy = v1.NetworkPolicy{Enabled: spec.NetworkPolicy.Enabled, Egress: spec.NetworkPolicy.Egress}
	if spec.Dashboards != nil {
		// Its tasks would send the real cluster's alerts. A realm still needs its address.
		spec.Dashboards = &v1.Dashboards{Count: new(int32(0)), URL: spec.Dashboards.URL}
	}
	spec.Security.Groups, spec.Security.Users = nil, nil // their roles may come from a SearchConfig, which the copy lacks
	spec.Hibernate, spec.Paused, spec.DeletionProtection = false, false, false
	spec.Rollout.PauseAfter, spec.Rollout.Windows = nil, nil
	spec.VolumeClaimPolicy = v1.VolumeClaimPolicy{WhenScaled: v1.DeleteClaim, WhenDeleted: v1.DeleteClaim}

	settings, err := engine.MergeSettings(repository.Settings)
	if err != nil {
		return nil, fmt.Errorf("the settings of repository %s %w", repository.Name, err)
	}
	if repository.Type != "url" { // which has no such setting, and is never written
		settings["readonly"] = "true"
	}
	// Without the global state, no policy of the real cluster's can take or delete a snapshot from here.
	spec.Snapshots = &v1.Snapshots{
		Repositories: []v1.Repository{{Name: repository.Name, Type: repository.Type, Settings: rawOf(settings)}},
		Restore:      &v1.Restore{Repository: repository.Name, Snapshot: snapshot, Latest: snapshot == ""},
	}
	for i := range spec.NodeSets {
		if err := isolateSet(spec, &spec.NodeSets[i], scales); err != nil {
			return nil, fmt.Errorf("node set %s: %w", spec.NodeSets[i].Name, err)
		}
	}
	return spec, nil
}

func rawOf(value any) *runtime.RawExtension {
	data, _ := json.Marshal(value) // it came from JSON
	return &runtime.RawExtension{Raw: data}
}

func isolateSet(spec *v1.SearchClusterSpec, set *v1.NodeSet, scales []v1.AutoscalingStatus) error {
	for _, scale := range scales {
		if scale.Name == set.Name && set.Autoscaling != nil {
			set.Count, set.Storage.Size = set.BoundCount(scale.Count), new(set.BoundSize(scale.Size))
		}
	}
	// Backup tools and provisioners go by a PVC's labels and annotations.
	set.Autoscaling, set.Storage.Labels, set.Storage.Annotations = nil, nil, nil

	var template map[string]any
	if set.PodTemplate != nil {
		if err := utiljson.Unmarshal(set.PodTemplate.Raw, &template); err != nil {
			return errors.New("its podTemplate is not a map")
		}
		isolatePod(template)
		set.PodTemplate = rawOf(template)
	}
	settings, _ := engine.MergeSettings(spec.Config, set.Config) // the rules have read them
	if bytes.Contains(rawOf([]any{settings, template}).Raw, []byte("node.attr.remote_store")) {
		return errors.New("it keeps its shards in a remote store, which a copy would write to; rehearse a manifest " +
			"without node.attr.remote_store under another name")
	}
	return nil
}
