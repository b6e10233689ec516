package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/test/sim/kube"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

// unpublishedPatch ends the versions that have no image.
const unpublishedPatch = ".99"

// releaseOf says what an image holds, and whether it can be pulled.
func releaseOf(image string) (release search.Release, published bool) {
	repository, tag, _ := strings.Cut(image, ":")
	release = search.Release{OpenSearch: strings.Contains(repository, "opensearch"), Version: search.ParseVersion(tag)}
	return release, !strings.HasSuffix(tag, unpublishedPatch) && !strings.HasPrefix(repository, "missing/")
}

// config is the outcome of `prepare`.
type config struct {
	settings search.Settings
	report   string
}

// prepare does what prepare.sh does, from the pod's own volumes and arguments.
func (w *world) prepare(pod *corev1.Pod) *config {
	files := map[string]string{}
	for _, volume := range pod.Spec.Volumes {
		if volume.ConfigMap != nil {
			if mounted := kube.Get[*corev1.ConfigMap](w.store, volume.ConfigMap.Name); mounted != nil {
				maps.Copy(files, mounted.Data)
			}
		}
	}
	prepared := &config{settings: maps.Clone(parseSettings(files["settings.yml"] + files["security-off.yml"]))}
	for key, values := range prepared.settings {
		for _, variable := range engineContainer(&pod.Spec).Env {
			fromField := variable.ValueFrom != nil && variable.ValueFrom.FieldRef != nil
			referenced := len(values) == 1 && strings.HasPrefix(values[0], "${") && values[0] == "${"+variable.Name+"}"
			if fromField && referenced {
				fields := map[string]string{
					"metadata.name": pod.Name, "metadata.uid": string(pod.UID), "spec.nodeName": pod.Spec.NodeName,
				}
				prepared.settings[key] = []string{fields[variable.ValueFrom.FieldRef.FieldPath]}
			}
		}
	}
	isPrepare := func(c corev1.Container) bool { return c.Name == names.PrepareContainer }
	script := pod.Spec.InitContainers[slices.IndexFunc(pod.Spec.InitContainers, isPrepare)]
	const bootstrapArgument = 6
	if setting, list := script.Command[bootstrapArgument], files["masters"]; setting != "" && list != "" {
		var masters []string
		utilruntime.Must(json.Unmarshal([]byte(list), &masters))
		prepared.settings[setting], prepared.report = masters, "bootstrap="+list+"\n"
	}
	return prepared
}

// withEnvironment fills in what the kubelet reads from ConfigMaps at each start of the container. It
// returns nil if one is missing.
func (w *world) withEnvironment(pod *corev1.Pod, settings search.Settings) search.Settings {
	for _, variable := range engineContainer(&pod.Spec).Env {
		if variable.ValueFrom == nil || variable.ValueFrom.ConfigMapKeyRef == nil {
			continue
		}
		source := kube.Get[*corev1.ConfigMap](w.store, variable.ValueFrom.ConfigMapKeyRef.Name)
		if source == nil {
			return nil
		}
		settings = maps.Clone(settings)
		for key, values := range settings {
			if slices.Equal(values, []string{"${" + variable.Name + "}"}) {
				settings[key] = []string{source.Data[variable.ValueFrom.ConfigMapKeyRef.Key]}
			}
		}
	}
	return settings
}

// parsedSettings spares the YAML parser the few texts that all runs share.
var parsedSettings sync.Map

func parseSettings(text string) search.Settings {
	if known, ok := parsedSettings.Load(text); ok {
		return known.(search.Settings)
	}
	var document map[string]any
	utilruntime.Must(yaml.UnmarshalStrict([]byte(text), &document))
	settings := search.Settings{}
	for key, value := range document {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		settings[key] = make([]string, len(items))
		for i, item := range items {
			settings[key][i] = fmt.Sprint(item)
		}
	}
	parsedSettings.Store(text, settings)
	return settings
}
