package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var (
	setsKernel = regexp.MustCompile(`\bsysctl\s[^;&|\n]*(\b(vm|fs|kernel)[./][\w./]+=|-p\b|--system)|` +
		`(>\s*|\btee\s+)/proc/sys/`)
	changesUser = regexp.MustCompile(`(^|[\s/;&|])chown\s`)
	// branches matches a script that may skip a step, or go on after it fails.
	branches = regexp.MustCompile(`\|\||\bthen\s`)
)

func privileged(container *corev1.Container) bool {
	return container.SecurityContext != nil && ptr.Deref(container.SecurityContext.Privileged, false)
}

// runsAs is the identity that a container ends up with.
type runsAs struct {
	// user is nil if the image or the platform chooses.
	user    *int64
	nonRoot bool
	// path is the field that gives the user.
	path *field.Path
}

func (n *node) identityOf(container *corev1.Container, written *field.Path) runsAs {
	pod := cmp.Or(n.pod().Spec.SecurityContext, &corev1.PodSecurityContext{})
	own := cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	if own.RunAsUser == nil {
		written = n.template().path.Child("spec")
	}
	return runsAs{
		user:    cmp.Or(own.RunAsUser, pod.RunAsUser),
		nonRoot: ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false),
		path:    written.Child("securityContext", "runAsUser"),
	}
}

func podUser(e *edit) {
	for _, n := range e.engineNodes() {
		as := n.identityOf(n.container, n.template().engine().path)
		if as.user != nil && *as.user == 0 {
			// A command of the user's may change to another user first.
			e.refuse(as.path, "the engine refuses to run as root; remove it. To run one init container as root, "+
				"give runAsUser to that one").about(n.Name, "root").advice = len(n.container.Command) > 0 && !as.nonRoot
			continue
		}
		e.checkHome(n, as)
		e.checkContainerUsers(n, as)
		e.checkSysctls(n)
	}
}

func (e *edit) checkContainerUsers(n *node, engineRunsAs runsAs) {
	spec := &n.pod().Spec
	for _, written := range n.template().containers() {
		container := podtemplate.ContainerNamed(slices.Concat(spec.InitContainers, spec.Containers), written.Name)
		if container == nil {
			continue // another rule refuses its name
		}
		e.checkRights(n, container, written.path)
		own := n.identityOf(container, written.path)
		if written.ours() && written.init && own.path.String() != engineRunsAs.path.String() {
			e.checkHome(n, own)
		}
	}
}

func (e *edit) checkSysctls(n *node) {
	spec := &n.pod().Spec
	if spec.SecurityContext == nil {
		return
	}
	for i, sysctl := range spec.SecurityContext.Sysctls {
		if strings.HasPrefix(sysctl.Name, "vm.") || sysctl.Name == "fs.file-max" {
			e.refuse(n.template().path.Child("spec", "securityContext", "sysctls").Index(i),
				"belongs to the whole host, so the kubelet refuses the pod; "+
					"remove it: where vm.max_map_count is too low, %s turns mmap off", names.PrepareContainer).
				about(n.Name, sysctl.Name)
		}
	}
}

// checkHome counts root among the others, since our containers drop the capability that would let it in.
func (e *edit) checkHome(n *node, as runsAs) {
	if owner := e.release.Layout().User; as.user != nil && *as.user != owner && e.release.Container().PrivateHome {
		found := e.refuse(as.path, "only user %d can enter the home directory of the vendor's image, "+
			"so the node would not start; remove it", owner)
		found.about(n.Name, "user").advice = !e.usesVendorsImage()
	}
}

func (e *edit) checkRights(n *node, container *corev1.Container, written *field.Path) {
	as, at := n.identityOf(container, written), written.Child("securityContext")
	root := as.user != nil && *as.user == 0 || as.user == nil && !as.nonRoot
	command := commandLine(container)
	refuse := func(path *field.Path, topic, message string) {
		e.refuse(path, "%s", message).about(n.Name, container.Name, topic).
			advice = topic == "sysctl" && branches.MatchString(command)
	}
	switch {
	case root && as.nonRoot:
		refuse(as.path, "root", "is root while runAsNonRoot is true, so the kubelet does not start the container; "+
			"set runAsNonRoot to false on it")
	case privileged(container) && !ptr.Deref(container.SecurityContext.AllowPrivilegeEscalation, true):
		refuse(at, "escalation", "is privileged while allowPrivilegeEscalation is false, which Kubernetes refuses; "+
			"remove privileged, or set that to true")
	case setsKernel.MatchString(command) && !privileged(container):
		refuse(at, "sysctl", "the container changes a kernel setting, which needs privileged: true and runAsUser: 0; "+
			"add them, or remove the container")
	case setsKernel.MatchString(command) && !root:
		refuse(at, "sysctl", "the container changes a kernel setting, which needs user 0, "+
			"and it inherits the pod's non-root user; add runAsUser: 0")
	case privileged(container) && !root:
		e.warn(at, "the container is privileged, but runs as a non-root user, who gains no rights by that; "+
			"if it needs user 0, add runAsUser: 0")
	case changesUser.MatchString(command) && !root:
		e.warn(at, "the container runs chown, which needs user 0; add runAsUser: 0, "+
			"or remove it: fsGroup already makes the volumes writable")
	}
}
