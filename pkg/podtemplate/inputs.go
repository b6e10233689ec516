package podtemplate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Inputs is all that a user has said about one node set's pods, with defaults filled in and
// spellings evened out. Two specs that mean the same pods have the same Inputs.
type Inputs struct {
	cluster, set string
	release      engine.Release
	overlay      overlay
	hashed       hashedInputs

	openSystemIndices bool
}

// hashedInputs decides when pods restart. Its JSON must stay the same in every release for the
// same spec, so a new field has to be omitted at its default.
type hashedInputs struct {
	Engine      v1.Engine           `json:"engine"`
	Version     string              `json:"version"`
	Image       string              `json:"image"`
	Roles       engine.Roles        `json:"roles"`
	Settings    map[string]any      `json:"settings,omitempty"`
	Limits      corev1.ResourceList `json:"limits,omitempty"`
	Requests    corev1.ResourceList `json:"requests,omitempty"`
	Claims      []resourceClaim     `json:"claims,omitempty"`
	HeapBytes   int64               `json:"heap"`
	Ephemeral   bool                `json:"ephemeral,omitempty"`
	DataLimit   int64               `json:"dataLimit,omitempty"`
	PodTemplate map[string]any      `json:"podTemplate,omitempty"`
	Zone        string              `json:"zone,omitempty"`
	ZoneAware   bool                `json:"zoneAware,omitempty"`
	Restart     string              `json:"restart,omitempty"`
	Secured     bool                `json:"secured,omitempty"`
	Plugins     []string            `json:"plugins,omitempty"`
	// SecureSettings is where the keystore's entries come from, and Keystore identifies their values.
	SecureSettings []v1.SecureSettings `json:"secureSettings,omitempty"`
	Keystore       string              `json:"keystore,omitempty"`
	AssignedUser   bool                `json:"assignedUser,omitempty"`
	PlainHTTP      bool                `json:"plainHTTP,omitempty"`
	// Files go into the config directory of a secured node.
	Files         map[string]string `json:"files,omitempty"`
	ServiceLabels map[string]string `json:"serviceLabels,omitempty"`
	// ClaimTemplate is empty for the default name.
	ClaimTemplate string `json:"claimTemplate,omitempty"`
}

type resourceClaim struct {
	Name    string `json:"name"`
	Request string `json:"request,omitempty"`
}

// InputsOf gathers the inputs of one node set. restart is the latest restart request.
func InputsOf(cluster string, spec *v1.SearchClusterSpec, set *v1.NodeSet, restart string) (Inputs, error) {
	release, err := engine.Lookup(spec.Engine, spec.Version)
	if err != nil {
		return Inputs{}, fmt.Errorf("version: %w", err)
	}
	settings, err := engine.MergeSettings(spec.Config, set.Config)
	if err != nil {
		return Inputs{}, fmt.Errorf("config: %w", err)
	}
	overlay, err := parseOverlay(set.PodTemplate)
	if err != nil {
		return Inputs{}, fmt.Errorf("podTemplate: %w", err)
	}
	resources, signOn := engineResources(set, overlay), release.SignOn(spec)
	maps.Copy(settings, signOn.Settings)
	hashed := hashedInputs{
		Engine:         spec.Engine,
		Version:        spec.Version,
		Image:          spec.Image,
		Roles:          engine.RolesOf(spec.Engine, set),
		Settings:       settings,
		Limits:         resources.Limits,
		Requests:       resources.Requests,
		HeapBytes:      heapBytes(set, resources, overlay.javaOptions(release)),
		Ephemeral:      set.Storage.Ephemeral,
		PodTemplate:    overlay.patch,
		Zone:           set.Zone,
		Restart:        restart,
		Secured:        spec.Security.IsEnabled(),
		Plugins:        spec.PluginsOf(set),
		SecureSettings: engine.Keystore(spec, set),
		AssignedUser:   spec.PlatformAssignsUser,
		PlainHTTP:      spec.Security.PlainHTTP(),
		Files:          signOn.Files,
		ServiceLabels:  names.ServiceLabels(spec, set.Name),
	}
	// Only masters place shards, so the others need no restart when awareness begins.
	hashed.ZoneAware = hashed.Roles.Master() && slices.ContainsFunc(spec.NodeSets, func(other v1.NodeSet) bool {
		return other.Zone != "" && engine.RolesOf(spec.Engine, &other).Data()
	})
	if template := names.ClaimTemplate(set); template != names.DataVolume {
		hashed.ClaimTemplate = template
	}
	if hashed.Image == "" {
		hashed.Image = release.Layout().Image
	}
	for _, claim := range resources.Claims {
		hashed.Claims = append(hashed.Claims, resourceClaim(claim))
	}
	if set.Storage.Ephemeral && set.Storage.Size != nil {
		hashed.DataLimit = set.Storage.Size.Value()
	}
	return Inputs{cluster: cluster, set: set.Name, release: release, overlay: overlay, hashed: hashed}, nil
}

// RevisionID is the hash of the inputs. It does not depend on the operator's own template, so a
// new operator restarts nothing.
func (in Inputs) RevisionID() string { return shortHash(mustJSON(in.hashed)) }

// Template renders the pod template alone, without the config files.
func (in Inputs) Template() (Template, error) {
	return cached(mergedTemplates, in.key(), func() (Template, error) { return in.pod(in.RevisionID()) })
}

// HeapBytes is the size of the Java heap.
func (in Inputs) HeapBytes() int64 { return in.hashed.HeapBytes }

// Resources is the engine container's resources.
func (in Inputs) Resources() corev1.ResourceRequirements {
	resources := corev1.ResourceRequirements{Limits: in.hashed.Limits.DeepCopy(), Requests: in.hashed.Requests.DeepCopy()}
	for _, claim := range in.hashed.Claims {
		resources.Claims = append(resources.Claims, corev1.ResourceClaim(claim))
	}
	return resources
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:5])
}

// mustJSON encodes values that came from JSON or from API types, which cannot fail.
func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
