// Package convert turns the manifests of ECK and of the OpenSearch operator, and plain StatefulSets, into
// SearchClusters.
package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/manifest"
	"github.com/shardwarden/shardwarden/internal/shared/quantity"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

// Remark is something to know about a field of the source. It never holds a value.
type Remark struct{ Field, Message string }

func (r Remark) String() string { return r.Field + ": " + r.Message }

// Result is one converted manifest.
type Result struct {
	Manifest map[string]any
	// Dropped is every field that was not carried over.
	Dropped []Remark
	// Notes is what was carried over, but works differently.
	Notes []Remark
	// Sets names the node set that each StatefulSet of the source has become.
	Sets map[string]string
}

// Known is what a running cluster tells better than its manifests do. The zero value knows nothing.
type Known struct {
	// InPlace means that the new cluster replaces the old one, and never runs beside it.
	InPlace bool
	Release *engine.Release
	// Name is the cluster's, where its StatefulSets do not say it.
	Name string
}

type peer struct {
	kind    string
	groups  []string
	engine  v1.Engine
	version []string
	convert func(*conversion)
	// derived matches the names that only this operator makes. %s is the cluster's name.
	derived string
}

const eckKind = "Elasticsearch"

var peers = []peer{
	{
		kind: eckKind, groups: []string{"elasticsearch.k8s.elastic.co"},
		engine: v1.Elasticsearch, version: []string{"spec", "version"}, convert: (*conversion).fromECK,
		derived: eckNames,
	},
	{
		kind: "OpenSearchCluster", groups: []string{"opensearch.opster.io", "opensearch.org"},
		engine: v1.OpenSearch, version: []string{"spec", "general", "version"}, convert: (*conversion).fromOpenSearch,
		derived: openSearchNames,
	},
}

func peerOf(source *manifest.Object) *peer {
	for i, p := range peers {
		if kind := source.GroupVersionKind(); kind.Kind == p.kind && slices.Contains(p.groups, kind.Group) {
			return &peers[i]
		}
	}
	return nil
}

type conversion struct {
	known Known
	// root is the resource that is converted, if there is one, and beside the other objects.
	root   *node
	beside []*node
	sets   map[string]string
	// source and spec are the spec before and after.
	source    *node
	spec      object
	name      string
	release   engine.Release
	unsecured bool
	notes     []Remark
	// lost is the settings that a node set had, and no longer has.
	lost []string
}

// Convert makes one SearchCluster.
func Convert(source Source, known Known) (Result, error) {
	known.Name = cmp.Or(known.Name, source.name)
	c := &conversion{known: known}
	convert, others := c.fromStatefulSets, slices.Concat(source.Objects, source.Beside)
	if peerOf(source.Objects[0]) != nil {
		convert, others = c.fromResource, source.Beside
	}
	for _, other := range others {
		c.beside = append(c.beside, rootOf(other))
	}
	metadata, err := convert(source.Objects[0])
	if err != nil {
		return Result{}, err
	}
	for _, set := range c.spec.list("nodeSets") {
		prepareAfterSysctl(set.(object))
	}

	converted := object{"apiVersion": v1.GroupVersion.String(), "kind": v1.Kind, "metadata": metadata, "spec": c.spec}
	result := Result{Manifest: plain(converted).(map[string]any), Notes: c.notes, Sets: c.sets}
	quantity.QuoteFractions(result.Manifest) // the source takes `cpu: 0.5`, and our schema does not
	for _, root := range append([]*node{c.root}, c.beside...) {
		result.Dropped = append(result.Dropped, root.leftBehind()...)
	}
	for _, converted := range source.Objects {
		for _, path := range converted.Repeated {
			result.Dropped = append(result.Dropped,
				Remark{validate.ShownPath(path), "given twice; only the last counts, as with kubectl"})
		}
	}
	return result, nil
}

// rootOf is for one of several objects, whose fields are told apart by its name.
func rootOf(source *manifest.Object) *node {
	return withoutSecrets(newNode(field.NewPath(source.GetKind()+"/"+source.GetName()), "", source.Object))
}

func (c *conversion) fromResource(source *manifest.Object) (metadata object, err error) {
	p := peerOf(source)
	c.root = withoutSecrets(newNode(nil, "", source.Object))
	c.source, c.name = c.root.at("spec"), source.GetName()
	version := c.root.at(p.version...)
	if version.text() == "" && c.known.Release == nil {
		return nil, fmt.Errorf("%s: %s; write the three numbers of the version that runs, which GET / shows",
			strings.Join(p.version, "."), whyNoVersion(version))
	}
	if err := c.begin(p.engine, version.text()); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(p.version, "."), err)
	}
	version.carry()
	c.root.at("apiVersion").carry()
	c.root.at("kind").carry()
	c.root.at("status").explain("the operator writes it")
	metadata = metadataOf(c.root.at("metadata"))
	p.convert(c)
	c.noteDerivedNames(p.derived)
	return metadata, nil
}

func whyNoVersion(version *node) string {
	switch version.raw().(type) {
	case int64, float64:
		return "YAML reads it as a number, in which 8.10 is 8.1"
	}
	return "it is missing, or is not text"
}

var partialVersion = regexp.MustCompile(`^\d+(\.\d+)?$`)

// begin takes a version that lacks its last numbers too, and leaves it to `check` to ask for them.
func (c *conversion) begin(name v1.Engine, version string) (err error) {
	if known := c.known.Release; known != nil {
		c.release, c.spec = *known, object{"engine": string(name), "version": known.Version().String()}
		return nil
	}
	c.spec = object{"engine": string(name), "version": version}
	if partialVersion.MatchString(version) {
		version += strings.Repeat(".0", 2-strings.Count(version, "."))
	}
	c.release, err = engine.Lookup(name, version)
	return err
}

func (c *conversion) note(about *node, message string) {
	if about == nil {
		return
	}
	if remark := about.remark(message); !slices.Contains(c.notes, remark) {
		c.notes = append(c.notes, remark)
	}
}

const ofOldObject = "it belongs to the old object"

var (
	peerKey = regexp.MustCompile(`(^|\.)(elastic\.co|opster\.io|opensearch\.org)/`)
	// deployerKey would make a tool take the new object for the one that it deployed.
	deployerKey = regexp.MustCompile(`^(kubectl\.kubernetes\.io/|meta\.helm\.sh/|helm\.sh/chart$|` +
		`(kustomize|helm)\.toolkit\.fluxcd\.io/name|` +
		`argocd\.argoproj\.io/(tracking-id|instance)$|app\.kubernetes\.io/managed-by$)`)
)

// takeIdentity accounts for what only says which object this is.
func takeIdentity(root *node) {
	for _, key := range []string{"apiVersion", "kind", "status"} {
		root.at(key).carry()
	}
	for _, key := range []string{
		"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences",
	} {
		root.at("metadata", key).carry()
	}
	for _, rest := range root.at("metadata").all() {
		rest.explain(ofOldObject)
	}
}

func metadataOf(source *node) object {
	metadata := object{}
	dropForeignKeys(source)
	metadata.copyFrom(source, "", "name", "namespace", "labels", "annotations")
	for _, rest := range source.all() {
		rest.explain(ofOldObject)
	}
	return metadata
}

func dropForeignKeys(metadata *node) {
	for _, entry := range slices.Concat(metadata.at("labels").all(), metadata.at("annotations").all()) {
		switch {
		case strings.HasSuffix(entry.key, "elastic.co/autoscaling-spec"):
			entry.drop("give each node set its bounds in count, storage.size and autoscaling")
		case peerKey.MatchString(entry.key):
			entry.drop("only the other operator reads it")
		case deployerKey.MatchString(entry.key):
			entry.drop(ofOldObject)
		}
	}
}

// plain gives a value the types that JSON is read into.
func plain(value any) any {
	switch typed := value.(type) {
	case object:
		fields := make(map[string]any, len(typed))
		for key, below := range typed {
			fields[key] = plain(below)
		}
		return fields
	case []any:
		items := make([]any, len(typed))
		for i := range typed {
			items[i] = plain(typed[i])
		}
		return items
	}
	return value
}
