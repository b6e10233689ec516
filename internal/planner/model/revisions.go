package model

import (
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

// revisionFor prefers the stored revision, which an older operator may have rendered differently.
func (m *Model) revisionFor(
	set *NodeSet, spec *v1.SearchClusterSpec, setSpec *v1.NodeSet,
) (podtemplate.Revision, error) {
	inputs, err := podtemplate.InputsOf(m.Name(), spec, setSpec, m.restart)
	if err != nil {
		return podtemplate.Revision{}, err
	}
	inputs = m.withExtensions(inputs, set, spec)
	if stored, ok := set.stored[inputs.RevisionID()]; ok {
		return stored, nil
	}
	return inputs.Render()
}

// withExtensions completes the inputs of a set that is rendered from spec.
func (m *Model) withExtensions(inputs podtemplate.Inputs, set *NodeSet, spec *v1.SearchClusterSpec) podtemplate.Inputs {
	if m.observed.Security.OpenSystemIndices {
		inputs = inputs.WithOpenSystemIndices()
	}
	// A set that a hold keeps on the earlier version would not start with the plugins of the next.
	if spec.Version != m.spec.Version || set.spec == nil {
		if set.statefulSet != nil {
			return inputs.WithExtensionsOf(&set.statefulSet.Spec.Template)
		}
		if set.current.Exists() {
			template, _ := set.current.Template() // a damaged one is reported where it is used
			return inputs.WithExtensionsOf(new(template.Clone()))
		}
	}
	if id, read := m.observed.Security.Keystores[set.name]; read {
		return inputs.WithKeystore(id)
	}
	// In a preview, and while a Secret cannot be read, the entries stay as they are.
	return inputs.WithKeystore(m.observed.KeystoreOf(set.name))
}

// RenderAs renders the set's spec with another version and other roles. If that cannot be done, the revision
// does not exist.
func (s *NodeSet) RenderAs(version engine.Version, image string, roles engine.Roles) podtemplate.Revision {
	spec := *s.model.spec
	spec.Version, spec.Image = version.String(), image
	kept := v1.NodeSet{Name: s.name, Storage: v1.Storage{Ephemeral: s.Ephemeral()}}
	if s.spec != nil {
		kept = *s.spec
	} else if container := s.engineContainer(); container != nil {
		kept.Resources = container.Resources
	}
	kept.Roles = append([]string{}, roles...)
	revision, _ := s.model.revisionFor(s, &spec, &kept)
	return revision
}

func (s *NodeSet) engineContainer() *corev1.Container {
	return podtemplate.ContainerNamed(s.statefulSet.Spec.Template.Spec.Containers, names.EngineContainer)
}

// lostRevision stands in for a StatefulSet's revision whose ConfigMap was deleted. Without one, no
// hold could keep the set on its version and roles, and none of its pods could start.
func (s *NodeSet) lostRevision() podtemplate.Revision {
	if s.target.Exists() && podtemplate.StampedID(s.statefulSet) == s.target.ID() {
		return s.target
	}
	template, container := &s.statefulSet.Spec.Template, s.engineContainer()
	if container == nil {
		return podtemplate.Revision{}
	}
	return s.RenderAs(podtemplate.VersionOf(template), container.Image, podtemplate.RolesOf(template))
}
