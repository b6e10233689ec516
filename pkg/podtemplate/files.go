package podtemplate

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// The files of a revision. prepare.sh reads them by these names.
const (
	scriptFile      = "prepare.sh"
	settingsFile    = "settings.yml"
	jvmOptionsFile  = "jvm.options"
	securityOffFile = "security-off.yml"
	noMmapFile      = "no-mmap.yml"
)

// BootstrapKey is the key of the bootstrap ConfigMap that holds the initial master nodes, as a JSON list.
const BootstrapKey = "masters"

//go:embed prepare.sh
var prepareScript string

func (in Inputs) files() (map[string]string, error) {
	settings := map[string]any{}
	maps.Copy(settings, in.hashed.Settings)
	maps.Copy(settings, in.release.NodeSettings(engine.Identity{
		Cluster:  in.cluster,
		Name:     "${" + podNameVariable + "}",
		PodUID:   "${" + podUIDVariable + "}",
		Address:  "${" + podIPVariable + "}",
		SeedHost: names.DiscoveryService(in.cluster),
		Host:     "${" + names.HostVariable + "}",
		Zone:     in.hashed.Zone,
		Quorum:   "${" + quorumVariable + "}",
		Roles:    in.hashed.Roles,
	}))
	if in.hashed.ZoneAware {
		engine.AddZoneAwareness(settings)
	}
	// prepare.sh appends to the settings, and a key that stands twice is fatal.
	securityOff := in.release.SecurityOffSettings()
	for key := range securityOff {
		delete(settings, key)
	}
	delete(settings, in.release.BootstrapSetting())
	documents := map[string]map[string]any{settingsFile: settings}
	files, options := map[string]string{scriptFile: prepareScript}, in.release.JVMOptions(in.hashed.HeapBytes)
	if in.hashed.Secured {
		in.release.Secure(settings)
		if in.hashed.PlainHTTP {
			maps.Copy(settings, in.release.PlainHTTP())
		}
		in.protectSystemIndices(settings)
		in.addSecurityFiles(files)
		options = append(options, in.release.SecurityJVMOptions()...)
	} else {
		documents[securityOffFile] = securityOff
	}
	if mmap := in.release.MmapSetting(); mmap != "" && !in.chooses(mmap) {
		documents[noMmapFile] = map[string]any{mmap: "false"}
	}

	in.addExtensionFiles(files)
	files[jvmOptionsFile] = strings.Join(options, "\n") + "\n"
	for name, document := range documents {
		text, err := yaml.Marshal(document)
		if err != nil {
			return nil, err
		}
		files[name] = string(text)
	}
	return files, nil
}

func (in Inputs) chooses(setting string) bool {
	_, inConfig := in.hashed.Settings[setting]
	return inConfig || slices.ContainsFunc(in.overlay.container().Env, func(variable corev1.EnvVar) bool {
		return variable.Name == setting
	})
}

// prepareArguments holds no text of the user's.
func (in Inputs) prepareArguments(root string) []string {
	layout, bootstrapSetting := in.release.Layout(), ""
	if in.hashed.Roles.Master() && in.release.Has(engine.Voting) {
		bootstrapSetting = in.release.BootstrapSetting()
	}
	return []string{
		root, layout.Home, layout.ConfigFile, layout.SecurityModule, bootstrapSetting, strconv.Itoa(engine.MinMapCount),
	}
}
