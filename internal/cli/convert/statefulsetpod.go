package convert

import (
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shardwarden/shardwarden/internal/shared/list"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// takePod carries the pod template over. Its labels stay, since affinities and network policies select by them.
// data names the data volume, and certificates is the paths of those that the old nodes had.
func (c *conversion) takePod(w *workload, data string, certificates []string) {
	dropForeignKeys(w.template.at("metadata"))
	for _, annotation := range w.template.at("metadata", "annotations").all() {
		if strings.Contains(strings.ToLower(annotation.key), "checksum") {
			annotation.drop("it made the chart restart the pods")
		}
	}
	omitDefaults(w.pod, map[string]any{
		"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
		"serviceAccount": w.pod.at("serviceAccountName").raw(), "serviceAccountName": "default",
	})
	w.pod.at("terminationGracePeriodSeconds").drop("the operator gives a node the time that it needs to stop")
	c.takeUser(w, w.pod.at("securityContext"))

	abandoned := c.takeEngineContainer(w, certificates)
	for _, container := range w.pod.at("initContainers").items() {
		c.takeInitContainer(w, container, abandoned)
	}
	for _, container := range w.containers() {
		omitDefaults(container, map[string]any{
			"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
			"imagePullPolicy": "IfNotPresent",
		})
		if container != w.engine && bitnamiImage.MatchString(container.at("image").text()) {
			c.note(container, "has an image of Bitnami's, which may no longer be pulled")
		}
	}
	c.takeVolumes(w, data)
	for _, part := range []*node{w.template.at("metadata"), w.pod.at("securityContext"), w.engine.at("securityContext")} {
		if part != nil && part.hollow() {
			part.detach()
		}
	}
	renameContainer(w.engine, names.EngineContainer)
	w.set.take("podTemplate", w.template)
}

// containers includes the init containers.
func (w *workload) containers() []*node {
	return slices.Concat(w.pod.at("initContainers").items(), w.pod.at("containers").items())
}

// takeVolumes keeps the volumes and mounts that still have each other, and gives the data volume our name.
func (c *conversion) takeVolumes(w *workload, data string) {
	mounted := sets.New[string]()
	for _, container := range w.containers() {
		for _, mount := range container.at("volumeMounts").items() {
			switch name := mount.at("name"); {
			case data != "" && name.text() == data:
				name.value = names.DataVolume
			case named(w.pod.at("volumes"), name.text()) == nil:
				mount.drop("the new pods have no such volume")
			default:
				mounted.Insert(name.text())
			}
		}
	}
	for _, volume := range w.pod.at("volumes").items() {
		if !volume.detached && !mounted.Has(volume.at("name").text()) {
			volume.drop("no container of the new pods mounts it")
		} else if !volume.detached {
			c.noteSharedVolume(volume)
		}
	}
}

// omitDefaults leaves out what the API server fills in by itself.
func omitDefaults(holder *node, defaults map[string]any) {
	for key, value := range defaults {
		if field := holder.at(key); field.implied(value) {
			field.detach()
		}
	}
}

// takeUser keeps a user that came with an image of the user's own.
func (c *conversion) takeUser(w *workload, context *node) {
	layout := c.release.Layout()
	omitDefaults(context, map[string]any{"runAsUser": layout.User, "fsGroup": layout.User, "runAsNonRoot": true})
	for _, key := range []string{"runAsUser", "runAsGroup", "fsGroup", "fsGroupChangePolicy"} {
		if field := context.at(key); w.runsBitnami() || key == "runAsUser" && field.raw() == int64(0) {
			field.explain(fmt.Sprintf("the vendor's image runs as user %d, and its group gets the volume", layout.User))
		}
	}
}

// takeEngineContainer returns the volumes that the engine no longer mounts.
func (c *conversion) takeEngineContainer(w *workload, certificates []string) (abandoned sets.Set[string]) {
	w.set.take("resources", w.engine.at("resources").detach())
	if w.set["resources"] == nil {
		c.note(w.engine, noResources)
	}
	c.takeUser(w, w.engine.at("securityContext"))
	takePlugins(w, w.engine)
	for _, key := range []string{"command", "args"} {
		c.noteSettingOptions(w.engine.at(key))
		w.engine.at(key).explain("the image's own entry point runs; plugins that this installs are in plugins")
	}
	for _, key := range []string{"startupProbe", "readinessProbe", "livenessProbe", "lifecycle"} {
		w.engine.at(key).explain("the operator has its own probe, and its own way to stop a node")
	}
	for _, port := range w.engine.at("ports").items() {
		number := port.at("containerPort").raw()
		if port.at("hostPort") == nil && (number == int64(names.HTTPPort) || number == int64(names.TransportPort)) {
			port.detach().carry()
		} else if name := port.at("name").text(); name == "http" || name == "transport" {
			port.drop(fmt.Sprintf("nodes listen on the ports %d and %d of their pods", names.HTTPPort, names.TransportPort))
		}
	}

	abandoned, kept := sets.New[string](), sets.New[string]()
	for _, mount := range w.engine.at("volumeMounts").items() {
		if mount.detached {
			continue
		}
		if why := c.whyMountGoes(w, mount, certificates); why != "" {
			abandoned.Insert(mount.at("name").text())
			mount.drop(why)
		} else {
			kept.Insert(mount.at("name").text())
		}
	}
	return abandoned.Difference(kept)
}

func (c *conversion) noteSettingOptions(words *node) {
	if keys := engine.SettingsOfArguments(wordsOf(words)); len(keys) > 0 {
		c.noteUnlessInPlace(words, "its -E options are lost; put what you need of these in config or roles: "+
			list.Abridge(keys, 10))
	}
}

// whyMountGoes is empty for a mount that stays, which it moves from Bitnami's home to the vendor's.
func (c *conversion) whyMountGoes(w *workload, mount *node, certificates []string) string {
	layout, at := c.release.Layout(), path.Clean(mount.at("mountPath").text())
	if below, inHome := strings.CutPrefix(at, "/opt/bitnami/"+layout.Launcher+"/"); inHome {
		at = layout.Home + "/" + below
		mount.at("mountPath").value = at
	}
	inConfig, _ := strings.CutPrefix(at, layout.Home+"/config/")
	names := func(value string) bool { return strings.Contains(value, inConfig) }
	var settings []string
	for _, setting := range w.settings {
		settings = append(settings, fmt.Sprint(setting.value))
	}
	switch {
	case at == "/tmp", strings.HasPrefix(at, "/bitnami/"+layout.Launcher), inConfig == layout.Launcher+".keystore",
		path.Dir(at) == layout.Home && slices.Contains([]string{"config", "logs", "tmp", "plugins", "extensions"},
			path.Base(at)):
		return "the operator provides it"
	case strings.TrimPrefix(inConfig, "my_") == layout.ConfigFile:
		if !w.sawConfigFile(mount) {
			return "its settings were not seen, so add them to config; a ConfigMap is read if it is in the input"
		}
		return "its settings are in config"
	case strings.Contains(at, "/opensearch-security"):
		return "it only started the security index; declare users and roles in spec.security or in a SearchConfig"
	case slices.ContainsFunc(certificates, names) && !slices.ContainsFunc(settings, names), w.runsBitnami() &&
		inConfig == "certs":
		return "the operator makes the certificates"
	}
	return ""
}

var installCommand = regexp.MustCompile(`-plugin +install((?: +[-\w.:/+~%]+)+)`)

// takePlugins reports whether a container installs any.
func takePlugins(w *workload, container *node) bool {
	commands := installCommand.FindAllStringSubmatch(commandOf(container), -1)
	for _, command := range commands {
		w.set.add("plugins", listOf(slices.DeleteFunc(strings.Fields(command[1]), isFlag))...)
	}
	return len(commands) > 0
}

func isFlag(word string) bool { return word[0] == '-' }

func (c *conversion) takeInitContainer(w *workload, container *node, abandoned sets.Set[string]) {
	mounts, script := container.at("volumeMounts").items(), commandOf(container)
	fillsAbandoned := slices.ContainsFunc(mounts, func(mount *node) bool {
		name := mount.at("name").text()
		return abandoned.Has(name) && named(w.pod.at("volumes"), name).at("emptyDir") != nil
	})
	switch {
	case strings.Contains(script, "-keystore "):
		for _, mount := range mounts {
			c.addSecureSettings(named(w.pod.at("volumes"), mount.at("name").text()).at("secret"))
		}
		container.drop("the operator makes the keystore, of the Secrets that this mounts; check secureSettings")
	case takePlugins(w, container):
		container.drop("the node set's plugins take its place")
	case strings.Contains(script, "chown "):
		container.drop("the pod's fsGroup opens the volume to the engine")
	case fillsAbandoned:
		container.drop("it fills a volume that the engine no longer mounts")
	default:
		allowRoot(container)
	}
}

// addSecureSettings takes a volume's Secret, each of whose files is a setting.
func (c *conversion) addSecureSettings(secret *node) {
	source := object{"secretName": secret.at("secretName").text()}
	for _, item := range secret.at("items").items() {
		source.add("entries", object{"key": item.at("key").text(), "setting": item.at("path").text()})
	}
	listed := slices.ContainsFunc(c.spec.list("secureSettings"),
		func(other any) bool { return reflect.DeepEqual(other, source) })
	if source["secretName"] != "" && !listed {
		c.spec.add("secureSettings", source)
	}
}
