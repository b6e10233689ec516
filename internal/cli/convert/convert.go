// Package convert turns the manifests of ECK and of the OpenSearch operator into SearchClusters.
package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
}

type peer struct {
	kind    string
	groups  []string
	engine  v1.Engine
	version []string
	convert func(*conversion)
}

const eckKind = "Elasticsearch"

var peers = []peer{
	{
		kind: eckKind, groups: []string{"elasticsearch.k8s.elastic.co"},
		engine: v1.Elasticsearch, version: []string{"spec", "version"}, convert: (*conversion).fromECK,
	},
	{
		kind: "OpenSearchCluster", groups: []string{"opensearch.opster.io", "opensearch.org"},
		engine: v1.OpenSearch, version: []string{"spec", "general", "version"}, convert: (*conversion).fromOpenSearch,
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

// Knows reports whether an object is one that Convert takes.
func Knows(source *manifest.Object) bool { return peerOf(source) != nil }

type conversion struct {
	// root is the object that is converted, and beside the others that belong to it.
	root   *node
	beside []*node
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

// Belongs reports whether an object is a part of the cluster that source describes.
func Belongs(other, source *manifest.Object) bool {
	reference, _, _ := unstructured.NestedStringMap(other.Object, "spec", "elasticsearchRef")
	return other.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "kibana.k8s.elastic.co", Kind: "Kibana"} &&
		source.GetKind() == eckKind && reference["name"] == source.GetName() &&
		cmp.Or(reference["namespace"], other.GetNamespace(), source.GetNamespace()) == source.GetNamespace()
}

// Convert takes an object that Knows accepts, and those that belong to it.
func Convert(source *manifest.Object, beside ...*manifest.Object) (Result, error) {
	p, root := peerOf(source), newNode(nil, "", source.Object)
	version := root.at(p.version...)
	release, err := engine.Lookup(p.engine, version.text())
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", strings.Join(p.version, "."), err)
	}
	hideSecrets(root)
	spec := object{"engine": string(p.engine), "version": version.carry()}
	c := &conversion{root: root, source: root.at("spec"), spec: spec, name: source.GetName(), release: release}
	for _, other := range beside {
		c.beside = append(c.beside, newNode(field.NewPath(other.GetKind()+"/"+other.GetName()), "", other.Object))
		hideSecrets(c.beside[len(c.beside)-1])
	}
	root.at("apiVersion").carry()
	root.at("kind").carry()
	root.at("status").explain("the operator writes it")
	metadata := metadataOf(root.at("metadata"))
	converted := object{"apiVersion": v1.GroupVersion.String(), "kind": v1.Kind, "metadata": metadata, "spec": c.spec}
	p.convert(c)

	result := Result{Manifest: plain(converted).(map[string]any), Dropped: root.leftBehind(), Notes: c.notes}
	for _, other := range c.beside {
		result.Dropped = append(result.Dropped, other.leftBehind()...)
	}
	quantity.QuoteFractions(result.Manifest) // the source takes `cpu: 0.5`, and our schema does not
	for _, path := range source.Repeated {
		result.Dropped = append(result.Dropped,
			Remark{validate.ShownPath(path), "given twice; only the last counts, as with kubectl"})
	}
	return result, nil
}

func (c *conversion) note(about *node, message string) {
	if remark := about.remark(message); !slices.Contains(c.notes, remark) {
		c.notes = append(c.notes, remark)
	}
}

const ofOldObject = "it belongs to the old object"

var (
	peerKey = regexp.MustCompile(`(^|\.)(k8s\.elastic\.co|opster\.io|opensearch\.org)/`)
	// deployerKey would make a tool take the new object for the one that it deployed.
	deployerKey = regexp.MustCompile(`^(kubectl\.kubernetes\.io/|meta\.helm\.sh/|helm\.sh/chart$|` +
		`(kustomize|helm)\.toolkit\.fluxcd\.io/name|` +
		`argocd\.argoproj\.io/(tracking-id|instance)$|app\.kubernetes\.io/managed-by$)`)
)

// takeIdentity accounts for what only says which object this is.
func takeIdentity(root *node) {
	for _, part := range []*node{
		root.at("apiVersion"), root.at("kind"), root.at("status"), root.at("metadata", "name"), root.at("metadata", "namespace"),
	} {
		part.carry()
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
		if peerKey.MatchString(entry.key) {
			entry.drop("only the other operator reads it")
		} else if deployerKey.MatchString(entry.key) {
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
