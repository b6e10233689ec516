package convert

import (
	"cmp"
	"path"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// workload is a StatefulSet that runs an engine, by a chart or by anybody's own making.
type workload struct {
	root, template, pod *node
	// engine is its container, and product is empty if no container looks like one.
	engine  *node
	product v1.Engine
	// settings starts as those of its config file.
	settings       settings
	readConfigFile bool
	security, tls  protection
	// set is the node set that it becomes.
	set object
	// selected is the names of the Services that lead to it, and httpPort what they may call its HTTP port.
	selected map[string]bool
	httpPort []any
}

func workloadOf(root *node, beside []*node) *workload {
	w := &workload{root: root, template: root.at("spec", "template"), settings: settings{}, set: object{}}
	w.pod = w.template.at("spec")
	for _, container := range slices.Backward(w.pod.at("containers").items()) {
		if product := productOf(container); product != "" || w.product == "" {
			w.engine, w.product = container, product
		}
	}
	w.noteServices(beside)
	for _, other := range beside {
		if file := w.configFileIn(other); file != nil {
			w.settings.collect("", parsed(file))
			w.readConfigFile = file.dropped == ""
		}
	}
	return w
}

func program(product v1.Engine) string { return strings.ToLower(string(product)) }

// productOf goes by the image's name, the container's, or where it keeps its data.
func productOf(container *node) v1.Engine {
	image, _, _ := strings.Cut(path.Base(container.at("image").text()), ":")
	image = strings.TrimSuffix(strings.TrimSuffix(image, "@sha256"), "-oss")
	mountsData := func(name string) bool {
		return slices.ContainsFunc(container.at("volumeMounts").items(), func(mount *node) bool {
			return strings.HasSuffix(path.Clean(mount.at("mountPath").text()), "/"+name+"/data")
		})
	}
	for _, sign := range []func(string) bool{
		func(name string) bool { return strings.HasSuffix(image, name) },
		mountsData,
		func(name string) bool { return container.at("name").text() == name },
	} {
		for _, p := range peers {
			if sign(program(p.engine)) {
				return p.engine
			}
		}
	}
	return ""
}

func (w *workload) name() string { return w.root.at("metadata", "name").text() }

func named(list *node, name string) *node {
	items := list.items()
	if i := slices.IndexFunc(items, func(item *node) bool { return item.at("name").text() == name }); i >= 0 {
		return items[i]
	}
	return nil
}

// variable is the value that the engine's container gives one.
func (w *workload) variable(name string) *node { return named(w.engine.at("env"), name).at("value") }

// peek reads a setting before the release is known, and leaves it where it is. It is empty if it cannot tell.
func (w *workload) peek(key string) string {
	name := strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
	text, _ := resolve(w.engine, cmp.Or(w.variable(key), w.variable("ES_SETTING_"+name), w.bitnami(name), w.settings[key]))
	return text
}

func (w *workload) selectedBy(service *node) bool {
	selector := service.at("spec", "selector").all()
	return service.at("kind").text() == "Service" && len(selector) > 0 &&
		!slices.ContainsFunc(selector, func(label *node) bool {
			return w.template.at("metadata", "labels", label.key).text() != label.text()
		})
}

// containerThatMentions finds the engine's container, or an init container, whose command has one of the words.
func (w *workload) containerThatMentions(words ...string) *node {
	containers := []*node{w.engine}
	if before := w.pod.at("initContainers"); before != nil {
		containers = append(containers, before.children...) // also those that were dropped
	}
	for _, container := range containers {
		if slices.ContainsFunc(words, func(word string) bool { return commandMentions(container, word) }) {
			return container
		}
	}
	return nil
}
