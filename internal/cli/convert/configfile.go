package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardwarden/shardwarden/internal/cli/manifest"
)

// configFileIn finds the engine's config file in a ConfigMap of the pod's. Charts copy it into place, or merge it.
func (w *workload) configFileIn(configMap *node) *node {
	if configMap.at("kind").text() != "ConfigMap" {
		return nil
	}
	for _, volume := range w.pod.at("volumes").items() {
		for _, source := range append(volume.at("projected", "sources").items(), volume) {
			if source.at("configMap", "name").text() != configMap.at("metadata", "name").text() {
				continue
			}
			for _, key := range w.configFileKeys(volume, source.at("configMap", "items")) {
				if found := configMap.at("data", key); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// configFileKeys is what a volume's ConfigMap may call the file, since a mount and an item can each rename it.
func (w *workload) configFileKeys(volume, items *node) []string {
	file := program(w.product) + ".yml"
	keys := []string{file, "my_" + file}
	for _, mount := range w.engine.at("volumeMounts").items() {
		if mount.at("name").text() == volume.at("name").text() && w.mountsConfigFile(mount) && mount.at("subPath") != nil {
			keys = []string{mount.at("subPath").text()}
		}
	}
	for _, item := range items.items() {
		if i := slices.Index(keys, item.at("path").text()); i >= 0 {
			keys[i] = item.at("key").text()
		}
	}
	return keys
}

func (w *workload) mountsConfigFile(mount *node) bool {
	return strings.TrimPrefix(path.Base(mount.at("mountPath").text()), "my_") == program(w.product)+".yml"
}

// sawConfigFile reports whether the settings behind a mount were read.
func (w *workload) sawConfigFile(mount *node) bool {
	return w.readConfigFile && named(w.pod.at("volumes"), mount.at("name").text()).at("secret") == nil
}

// unreadConfigFile finds the sign of a config file that is not the image's own, and was not read.
func (c *conversion) unreadConfigFile(w *workload) *node {
	for _, mount := range w.engine.at("volumeMounts").items() {
		// Bitnami's image gets an empty directory, and writes the file from its variables.
		scratch := w.runsBitnami() && named(w.pod.at("volumes"), mount.at("name").text()).at("emptyDir") != nil
		directory := strings.HasSuffix(path.Clean(mount.at("mountPath").text()), "/"+program(w.product)+"/config")
		if (w.mountsConfigFile(mount) || directory && !scratch) && !w.sawConfigFile(mount) {
			return mount
		}
	}
	if w.readConfigFile {
		return nil
	}
	if elsewhere := named(w.engine.at("env"), c.release.ConfigDirectoryVariable()); elsewhere != nil {
		return elsewhere
	}
	return w.containerThatMentions(c.release.Layout().ConfigFile)
}

var blankYAML = regexp.MustCompile(`^(\s*(#.*)?\n?)*$`)

// parsed turns a file's text into the tree that it spells, so that each setting is accounted for.
func parsed(file *node) *node {
	if file.isMap() {
		return file // another StatefulSet has read it
	}
	tree, err := manifest.ReadValue(file.text())
	if _, isMap := tree.(map[string]any); err != nil || !isMap {
		if blankYAML.MatchString(file.text()) {
			file.carry()
		}
		file.explain("it is not a map of settings in YAML")
		return nil
	}
	*file = *withoutSecrets(newNode(file.path, file.key, tree))
	return file
}
