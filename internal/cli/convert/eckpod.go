package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const eckEngine, eckInternal = "elasticsearch", "elastic-internal"

// ourVolumes is our names for the volumes that ECK gives every pod.
var ourVolumes = map[string]string{eckDataVolume: names.DataVolume, "elasticsearch-logs": "shardwarden-logs"}

// eckPod carries a pod template over, and returns a test for the variables that its engine will have.
func (c *conversion) eckPod(template *node, set object) func(string) bool {
	spec := template.at("spec")
	dropForeignKeys(template.at("metadata"))
	c.relabel(spec, template.at("metadata", "labels"))
	var volumes []string
	for _, volume := range spec.at("volumes").items() {
		if name := volume.at("name").text(); strings.HasPrefix(name, eckInternal) {
			volume.drop("it is ECK's own")
		} else if !volume.detached {
			volumes = append(volumes, name)
			c.noteSharedVolume(volume)
		}
	}
	for _, container := range spec.at("initContainers").items() {
		allowRoot(container)
		c.eckInitContainer(container, set)
	}
	defined := func(string) bool { return false }
	for _, container := range slices.Concat(spec.at("initContainers").items(), spec.at("containers").items()) {
		isEngine := container.at("name").text() == eckEngine
		eckMounts(container, volumes, isEngine)
		if isEngine {
			defined = c.eckEngine(container, set)
		}
	}
	set.take("podTemplate", template)
	return defined
}

func eckMounts(container *node, volumes []string, isEngine bool) {
	for _, mount := range container.at("volumeMounts").items() {
		switch name := mount.at("name"); {
		case slices.Contains(volumes, name.text()):
		case ourVolumes[name.text()] == "":
			mount.drop("the new pods have no such volume")
		case isEngine:
			mount.drop("the operator mounts it")
		default:
			name.value = ourVolumes[name.text()]
		}
	}
}

func (c *conversion) eckEngine(container *node, set object) func(string) bool {
	set.take("resources", container.at("resources").detach())
	container.at("image").drop("an image for all node sets goes in spec.image")
	for _, part := range container.all() {
		part.walk(func(n *node) {
			if strings.Contains(n.text(), "/mnt/"+eckInternal) {
				part.drop("it uses ECK's own scripts")
			}
		})
	}
	defined := c.screenVariables(container.at("env"), set)
	c.noteECKVariables(container)
	renameContainer(container, names.EngineContainer)
	if container.at("envFrom") != nil {
		return func(string) bool { return true }
	}
	return defined
}

func (c *conversion) eckInitContainer(container *node, set object) {
	script := commandOf(container)
	switch plugins := pluginsInstalledBy(script); {
	case strings.HasPrefix(container.at("name").text(), eckInternal):
		container.drop("it is ECK's own")
	case len(plugins) > 0:
		set.add("plugins", listOf(plugins)...)
		container.detach()
		container.at("command").carry()
		container.at("args").carry()
		container.at("name").drop("the node set's plugins take this container's place")
	case strings.Contains(script, "elasticsearch-plugin") || strings.Contains(script, "elasticsearch-keystore"):
		container.drop("the engine would not see what it installs; use plugins and secureSettings")
	case container.isMap():
		c.note(container, "ECK gave it the engine's mounts and the pod's name and address as variables; "+
			"it now has only its own. The data is in the volume "+names.DataVolume)
		if container.at("image") == nil {
			image, named := c.spec["image"].(string)
			if !named {
				image = c.release.Layout().Image
			}
			container.supply("image", image)
			c.note(container, "inherited the engine's image; it now names that image, which no upgrade changes")
		}
	}
}

var (
	shellCall     = regexp.MustCompile(`^(?:/usr)?(?:/bin/)?(?:ba)?sh -e?c `)
	commandEnd    = regexp.MustCompile(`&&|[;\n]`)
	pluginCommand = regexp.MustCompile(`^(?:\S*/)?elasticsearch-plugin (install|remove)((?: +[-\w.:/+~%]+)+)$`)
)

// pluginsInstalledBy finds nothing in a script that does anything else.
func pluginsInstalledBy(script string) []string {
	var plugins []string
	for _, command := range commandEnd.Split(shellCall.ReplaceAllString(script, ""), -1) {
		match := pluginCommand.FindStringSubmatch(strings.TrimSpace(command))
		if match == nil && strings.TrimSpace(command) != "" {
			return nil
		}
		if match != nil && match[1] == "install" {
			plugins = append(plugins, slices.DeleteFunc(strings.Fields(match[2]), isFlag)...)
		}
	}
	return plugins
}
