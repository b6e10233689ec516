package validate

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
)

var vendorImageRules = sparingRunningNodes([]rule{
	{"assigned-user", assignedUser, overridable,
		"OpenSearch's own image with a user that the platform assigns. Any other image of OpenSearch gives a warning."},
	{"stop-signal", stopSignal, advisory,
		"A `preStop` hook that replaces ours, on a version whose entry point does not pass SIGTERM on."},
	{"second-jvm", secondJVM, advisory,
		"Little memory beside the heap, on a version whose image always starts the Performance Analyzer's agent."},
	{"restored-ml-key", restoredModelKey, advisory,
		"A restore of OpenSearch's global state, whose ML connectors the new cluster cannot decrypt."},
})

// roomForTwoJVMs is the memory beside the heap below which secondJVM warns.
const roomForTwoJVMs = 768 * mebibyte

func (e *edit) usesVendorsImage() bool {
	return e.spec.Image == "" || e.release.VendorsImage(e.spec.Image)
}

func assignedUser(e *edit) {
	if e.releaseErr != nil || !e.release.Container().PrivateHome {
		return
	}
	const cause = "leaves the user to the platform, but only user %d can enter the home directory of the vendor's image"
	const wayOut = "remove it, and on OpenShift let the pods' service account use the nonroot-v2 constraint"
	user, said := e.release.Layout().User, map[string]bool{}
	for _, set := range e.sets {
		if set.pod() == nil || !leavesUserOpen(&set.pod().Spec) {
			continue
		}
		at := set.template().path.Child("spec", "securityContext", "runAsUser")
		if e.spec.PlatformAssignsUser {
			at = specPath.Child("platformAssignsUser")
		}
		switch {
		case said[at.String()]:
		case e.usesVendorsImage():
			e.refuse(at, cause+", so no node would start; "+wayOut+", or name an image that any user can run", user)
		default:
			e.warn(at, cause+"; if spec.image is built on that one, open the directory to group 0, or "+wayOut, user)
		}
		said[at.String()] = true
	}
}

// leavesUserOpen reports whether one of our containers runs as a user that the pod does not name.
func leavesUserOpen(pod *corev1.PodSpec) bool {
	open := func(container *corev1.Container) bool {
		return container != nil && (container.SecurityContext == nil || container.SecurityContext.RunAsUser == nil)
	}
	if pod.SecurityContext != nil && pod.SecurityContext.RunAsUser != nil {
		return false
	}
	return open(podtemplate.ContainerNamed(pod.Containers, names.EngineContainer)) ||
		open(podtemplate.ContainerNamed(pod.InitContainers, names.PrepareContainer))
}

func stopSignal(e *edit) {
	if e.releaseErr != nil || e.release.Container().UnsignalledClass == "" {
		return
	}
	for _, set := range e.sets {
		container := set.template().engine()
		if container.Lifecycle != nil && container.Lifecycle.PreStop != nil && len(container.Command) == 0 {
			e.warn(container.path.Child("lifecycle", "preStop"),
				"replaces the hook that stops the engine; the vendor's image of %s does not pass SIGTERM on, so each stop would "+
					"last the whole grace period and end in SIGKILL; remove it, or end it by sending SIGTERM to the Java process",
				e.release)
		}
	}
}

func secondJVM(e *edit) {
	if e.releaseErr != nil || !e.release.Container().SecondJVM || !e.usesVendorsImage() {
		return
	}
	for _, set := range e.sets {
		found, ok := e.memoryOf(set)
		if spare := found.total - found.heap; ok && found.limited && spare > 0 && spare < roomForTwoJVMs {
			e.warn(found.totalPath,
				"leaves %dMi beside the heap, and the vendor's image of %s always starts a second JVM "+
					"for the Performance Analyzer, so the node may be killed for lack of memory; leave %dMi, or use a later version",
				spare/mebibyte, e.release, roomForTwoJVMs/mebibyte)
		}
	}
}

func restoredModelKey(e *edit) {
	restore, earlier := snapshotsOf(e.spec).Restore, snapshotsOf(e.before).Restore
	asksForState := restore != nil && restore.GlobalState && (earlier == nil || *earlier != *restore)
	if asksForState && e.releaseErr == nil && e.release.KeepsModelKey() && e.restoredFrom() == "" {
		e.warn(restorePath.Child("globalState"),
			"a new cluster makes its own key in .plugins-ml-config, and the snapshot's is not restored over it, "+
				"so restored ML connectors cannot decrypt their credentials; "+
				"if you use any, set their credentials again afterwards")
	}
}
