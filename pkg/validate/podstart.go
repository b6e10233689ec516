package validate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// startsEngine matches a command line that names a launcher or an entry point.
var startsEngine = regexp.MustCompile(`(?:^|[\s/"';&|])` +
	`(?:(?:open|elastic)search|eswrapper|[-\w]*entrypoint(?:\.sh)?)(?:$|[\s"';&|])`)

var endless = regexp.MustCompile(`\b(?:sleep inf(?:inity)?|tail -[fF] \S+)\s*$`)

func podStart(e *edit) {
	for _, n := range e.engineNodes() {
		e.checkPodGates(n)
		e.checkInitContainersEnd(n)
		e.checkPostStart(n)
		e.checkEntryPoint(n)
	}
}

func (e *edit) checkPodGates(n *node) {
	template := n.template()
	if len(template.Spec.ReadinessGates) > 0 {
		e.warn(template.path.Child("spec", "readinessGates"),
			"keeps each pod unready, and so every restart waiting, until something else sets the condition; "+
				"remove it unless a controller does")
	}
	if len(template.Spec.SchedulingGates) > 0 {
		e.warn(template.path.Child("spec", "schedulingGates"), "keeps each new pod Pending until something else "+
			"takes the gate away; remove it unless a controller does")
	}
}

func (e *edit) checkInitContainersEnd(n *node) {
	for _, container := range n.template().containers() {
		if !container.init {
			continue
		}
		sidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		if container.ours() && sidecar {
			e.refuse(container.path.Child("restartPolicy"), "makes %s a sidecar, "+
				"so the engine would not wait for its configuration; remove it", container.Name).
				about(n.Name, "restartPolicy")
		}
		command := commandLine(&container.Container)
		if container.RestartPolicy == nil && (localURL.MatchString(command) || endless.MatchString(command)) {
			e.warn(container.path, "seems to run for ever or to call the engine, which starts only once every "+
				"init container has ended; move it to containers")
		}
	}
}

func (e *edit) checkPostStart(n *node) {
	written := n.template().engine()
	hooks := written.Lifecycle
	if hooks == nil || hooks.PostStart == nil || hooks.PostStart.HTTPGet == nil {
		return
	}
	if get := hooks.PostStart.HTTPGet; get.Host == "" && slices.Contains([]string{"9200", "http"}, get.Port.String()) {
		e.refuse(written.path.Child("lifecycle", "postStart"), "is called before the engine has opened its "+
			"port, and its failure kills the container; remove it").
			about(n.Name, "postStart")
	}
}

func (e *edit) checkEntryPoint(n *node) {
	written := n.template().engine()
	relative, passesOptions := e.release.EntryPoint()
	home := e.release.Layout().Home
	if written.WorkingDir != "" && path.Clean(written.WorkingDir) != home && relative && len(written.Command) == 0 {
		e.refuse(written.path.Child("workingDir"),
			"the image looks for its entry point in %s, so the container would not start; remove it", home).
			about(n.Name, "workingDir")
	}
	switch {
	case startsEngine.MatchString(n.command), !e.usesVendorsImage():
	case len(written.Command) > 0:
		e.warn(written.path.Child("command"), "takes the place of the image's entry point, "+
			"and does not seem to start the engine; remove it, or end it with exec of the entry point")
	case len(written.Args) > 0 && (!passesOptions || !strings.HasPrefix(written.Args[0], "-")):
		e.warn(written.path.Child("args"),
			"is run by the image's entry point in place of the engine; remove it, and put settings in config")
	}
	if slices.Contains(written.Args, "-d") || slices.Contains(written.Args, "--daemonize") {
		e.refuse(written.path.Child("args"), "sends the engine to the background, which ends the container; "+
			"remove that option").about(n.Name, "daemon")
	}
}
