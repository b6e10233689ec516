package sim

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/plan"
	"github.com/shardwarden/shardwarden/pkg/validate"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

func newManifest() *v1.SearchCluster {
	return &v1.SearchCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: clusterName, Annotations: map[string]string{}},
		Spec: v1.SearchClusterSpec{
			Engine: v1.OpenSearch, Version: "2.19.1", Security: v1.Security{Enabled: new(false)},
		},
	}
}

// clusterChanges are the changes that an edit can make to the whole cluster.
var clusterChanges = map[string]func(*v1.SearchCluster, words){
	"engine":        func(c *v1.SearchCluster, a words) { c.Spec.Engine = v1.Engine(a[0]) },
	"version":       func(c *v1.SearchCluster, a words) { c.Spec.Version = a[0] },
	"image":         func(c *v1.SearchCluster, a words) { c.Spec.Image = a.at(0) },
	"paused":        func(c *v1.SearchCluster, a words) { c.Spec.Paused = a[0] == "true" },
	"unavailable":   func(c *v1.SearchCluster, a words) { c.Spec.ChangeBudget.MaxUnavailable = a.count(0) },
	"surge":         func(c *v1.SearchCluster, a words) { c.Spec.ChangeBudget.MaxSurge = a.count(0) },
	"config":        func(c *v1.SearchCluster, a words) { c.Spec.Config = configOf(a) },
	"node-shutdown": func(c *v1.SearchCluster, a words) { c.Spec.Orchestration.NodeShutdown = new(a[0] == "true") },
	"desired-nodes": func(c *v1.SearchCluster, a words) { c.Spec.Orchestration.DesiredNodes = new(a[0] == "true") },
	"annotate":      func(c *v1.SearchCluster, a words) { c.Annotations[names.Prefix+a[0]] = a.at(1) },
	"add": func(c *v1.SearchCluster, a words) {
		if c.Spec.NodeSet(a[0]) == nil {
			c.Spec.NodeSets = append(c.Spec.NodeSets, v1.NodeSet{Name: a[0], Count: *a.count(1), Roles: rolesOf(a[2])})
		}
	},
	"drop": func(c *v1.SearchCluster, a words) {
		c.Spec.NodeSets = slices.DeleteFunc(c.Spec.NodeSets, func(set v1.NodeSet) bool { return set.Name == a[0] })
	},
	"rename": func(c *v1.SearchCluster, a words) {
		if set := c.Spec.NodeSet(a[0]); set != nil && c.Spec.NodeSet(a[1]) == nil {
			set.Name = a[1]
		}
	},
}

// setChanges take the node set's name first.
var setChanges = map[string]func(*v1.NodeSet, words){
	"count":      func(s *v1.NodeSet, a words) { s.Count = *a.count(0) },
	"roles":      func(s *v1.NodeSet, a words) { s.Roles = rolesOf(a[0]) },
	"set-config": func(s *v1.NodeSet, a words) { s.Config = configOf(a) },
	"ephemeral":  func(s *v1.NodeSet, _ words) { s.Storage = v1.Storage{Ephemeral: true} },
	"size":       func(s *v1.NodeSet, a words) { s.Storage.Size = new(resource.MustParse(a[0])) },
	"class":      func(s *v1.NodeSet, a words) { s.Storage.StorageClassName = new(a[0]) },
	"memory": func(s *v1.NodeSet, a words) {
		s.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(a[0])}
	},
}

func rolesOf(list string) []string {
	if list == "none" {
		return []string{}
	}
	return strings.Split(list, ",")
}

func configOf(pairs words) *runtime.RawExtension {
	if len(pairs) == 0 {
		return nil
	}
	settings := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		settings[pair[0]] = pair[1]
	}
	raw, err := json.Marshal(settings)
	utilruntime.Must(err)
	return &runtime.RawExtension{Raw: raw}
}

// edited is the manifest after some changes, with semicolons between them.
func edited(manifest *v1.SearchCluster, changes words) *v1.SearchCluster {
	manifest = manifest.DeepCopy()
	for change := range strings.SplitSeq(strings.Join(changes, " "), ";") {
		switch a := words(strings.Fields(change)); {
		case len(a) == 0:
		case clusterChanges[a[0]] != nil:
			clusterChanges[a[0]](manifest, a[1:])
		case setChanges[a[0]] == nil:
			panic("the script has an unknown change: " + change)
		case manifest.Spec.NodeSet(a[1]) != nil:
			setChanges[a[0]](manifest.Spec.NodeSet(a[1]), a[2:])
		}
	}
	return manifest
}

// admission validates a manifest as the webhook would.
func (w *world) admission(manifest *v1.SearchCluster) validate.Verdict {
	w.namePVCs(manifest)
	stored, proposed := w.stored(), w.overStored(manifest)
	if stored != nil && reflect.DeepEqual(stored.Spec, manifest.Spec) {
		return validate.Verdict{}
	}
	source := observe.Live(w.controller.Live, proposed)
	objects, err := source.Nodes(quietContext)
	utilruntime.Must(err)
	kept, err := source.Record(quietContext)
	utilruntime.Must(err)
	facts := validate.Facts{Live: true, Objects: plan.Objects(objects), LastGoodSpec: kept.LastGoodSpec}
	if stored != nil && !w.on[controllerDown] {
		facts.Engine = stored.Status.Facts
	}
	lookups := validate.LookupsFor(stored, proposed, facts)
	facts.Found, err = observe.LookUp(quietContext, w.controller.Live, w.controller.Client, proposed, lookups, 1)
	utilruntime.Must(err)
	return validate.Check(stored, proposed, facts)
}

// submit applies a manifest for a user who overrides rules wherever that leaves a way back, so that
// the controller's own guards are tried. It returns the refusal.
func (w *world) submit(manifest *v1.SearchCluster) string {
	verdict := w.admission(manifest)
	if len(verdict.Errors) > 0 {
		for _, finding := range verdict.Errors {
			if finding.Rule != "old-indices" {
				manifest.Annotations[v1.AllowAnnotation] += " " + finding.Rule
			}
		}
		verdict = w.admission(manifest)
	}
	if len(verdict.Errors) > 0 {
		w.logf("  refused: %s", verdict.Refusal())
		return verdict.Refusal()
	}
	w.force(manifest)
	return ""
}

// force stores a manifest without admission.
func (w *world) force(manifest *v1.SearchCluster) {
	w.namePVCs(manifest)
	from, to := search.ParseVersion(w.manifest.Spec.Version), search.ParseVersion(manifest.Spec.Version)
	if w.stored() != nil && to < from {
		w.noteRevert(from, to)
	}
	w.restartRequest = cmp.Or(manifest.Annotations[v1.RestartAnnotation], w.restartRequest)
	if w.manifest = manifest; w.stored() == nil {
		w.store.Put(w.overStored(manifest))
		return
	}
	utilruntime.Must(w.store.Update(w.overStored(manifest)))
}

func (w *world) overStored(manifest *v1.SearchCluster) *v1.SearchCluster {
	object := manifest.DeepCopy()
	if stored := kube.Get[*v1.SearchCluster](w.store, clusterName); stored != nil {
		annotations := object.Annotations
		object.ObjectMeta, object.Status = stored.ObjectMeta, stored.Status
		object.Annotations = annotations
	}
	return object
}
