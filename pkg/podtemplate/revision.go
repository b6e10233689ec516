package podtemplate

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// templateRevision counts changes to what this package renders for the same inputs.
const templateRevision = 5

const (
	templateFile = "template.json"

	inputsAnnotation           = names.Prefix + "input-hash"
	imageAnnotation            = names.Prefix + "image"
	renderedAnnotation         = names.Prefix + "rendered-hash"
	templateRevisionAnnotation = names.Prefix + "template-revision"
)

// Revision is one node set's pod template with the config files that go with it. It is rendered
// once and then kept in an immutable ConfigMap. So a pod always restarts with the config of its own
// version, and a newer operator goes on using what an older one rendered until the inputs change.
type Revision struct {
	stored *corev1.ConfigMap
}

// Render makes the revision for these inputs.
func (in Inputs) Render() (Revision, error) {
	return cached(renderedRevisions, in.key(), in.render)
}

// key is the whole input: its short hash could be made to collide with another tenant's.
func (in Inputs) key() [5]string {
	return [5]string{
		in.cluster, in.set, in.pulledImage(), string(mustJSON(in.hashed)), strconv.FormatBool(in.openSystemIndices),
	}
}

func (in Inputs) render() (Revision, error) {
	id := in.RevisionID()
	template, err := in.pod(id)
	if err != nil {
		return Revision{}, fmt.Errorf("podTemplate: %w", err)
	}
	files, err := in.files()
	if err != nil {
		return Revision{}, fmt.Errorf("config: %w", err)
	}
	files[templateFile] = string(mustJSON(template.spec))
	stored := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name:   names.RevisionConfigMap(in.cluster, in.set, id),
			Labels: in.labels(id),
			Annotations: map[string]string{
				names.RolesAnnotation:      strings.Join(in.hashed.Roles, ","),
				imageAnnotation:            in.hashed.Image,
				renderedAnnotation:         shortHash(mustJSON(files)),
				templateRevisionAnnotation: strconv.Itoa(templateRevision),
			},
		},
		Immutable: new(true),
		Data:      files,
	}
	if in.hashed.Keystore != "" {
		stored.Annotations[names.KeystoreAnnotation] = in.hashed.Keystore
	}
	in.markSystemIndices(stored.Annotations)
	return Revision{stored}, nil
}

// StoredRevision reads a revision back from its ConfigMap. It reports false for any other ConfigMap.
func StoredRevision(configMap *corev1.ConfigMap) (Revision, bool) {
	if configMap.Labels[names.RevisionLabel] == "" || configMap.Data[templateFile] == "" {
		return Revision{}, false
	}
	return Revision{storable(configMap)}, true
}

func storable(configMap *corev1.ConfigMap) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name: configMap.Name, Labels: maps.Clone(configMap.Labels), Annotations: maps.Clone(configMap.Annotations),
		},
		Immutable: new(true),
		Data:      maps.Clone(configMap.Data),
	}
}

// ConfigMap is the revision's stored form, without a namespace or an owner.
func (r Revision) ConfigMap() *corev1.ConfigMap { return storable(r.stored) }

// Name is the name of the revision's ConfigMap.
func (r Revision) Name() string { return r.stored.Name }

// Exists is false for the zero Revision.
func (r Revision) Exists() bool { return r.stored != nil }

// ID is the hash of the revision's inputs, which its pods carry as a label.
func (r Revision) ID() string { return r.stored.Labels[names.RevisionLabel] }

// Version is the engine version that the revision declares.
func (r Revision) Version() engine.Version { return VersionOf(r.stored) }

// Image is the image as the user named it. A pod's may have been rewritten by an injector.
func (r Revision) Image() string { return r.stored.Annotations[imageAnnotation] }

// PulledImage is the image that the revision's pods ask for, which may be a mirror's copy of Image.
func (r Revision) PulledImage() string {
	if template, err := r.Template(); err == nil {
		if container := ContainerNamed(template.spec.Spec.Containers, names.EngineContainer); container != nil {
			return container.Image
		}
	}
	return r.Image()
}

// Roles is the roles of the revision's nodes.
func (r Revision) Roles() engine.Roles { return RolesOf(r.stored) }

// Template is the revision's pod template.
func (r Revision) Template() (Template, error) {
	return cached(decodedTemplates, [2]string{r.stored.Name, r.stored.Data[templateFile]}, r.decode)
}

func (r Revision) decode() (Template, error) {
	var spec corev1.PodTemplateSpec
	if err := json.Unmarshal([]byte(r.stored.Data[templateFile]), &spec); err != nil {
		return Template{}, fmt.Errorf("the template in ConfigMap %s is damaged; "+
			"delete the ConfigMap to have it made again: %w", r.stored.Name, err)
	}
	return New(&spec), nil
}

// Stamp is the annotations of a StatefulSet that holds this revision's template.
func (r Revision) Stamp() map[string]string {
	return map[string]string{
		inputsAnnotation:           r.ID(),
		renderedAnnotation:         r.stored.Annotations[renderedAnnotation],
		templateRevisionAnnotation: r.stored.Annotations[templateRevisionAnnotation],
	}
}

// StampedID is the ID of the revision that a StatefulSet was last given.
func StampedID(set metav1.Object) string { return set.GetAnnotations()[inputsAnnotation] }

// VersionOf is the engine version that a pod or revision declares.
func VersionOf(object metav1.Object) engine.Version {
	return engine.VersionOf(object.GetLabels()[names.VersionLabel])
}

// RolesOf is the roles of a pod or revision.
func RolesOf(object metav1.Object) engine.Roles {
	return strings.FieldsFunc(object.GetAnnotations()[names.RolesAnnotation], func(r rune) bool { return r == ',' })
}
