package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var dashboardsPath = specPath.Child("dashboards")

var dashboardsRules = []rule{
	{"dashboards", dashboards, firm,
		"Kibana before 7.10. For dashboards: an image with a version of its own, a malformed `url`, TLS without security, " +
			"a request above its limit, less than 256Mi of memory, or a pod template that cannot be read."},
	{"dashboards-settings", dashboardsSettings, firm,
		"In their `config`: a setting that the operator owns, one of the other UI, or a secret; more than 64 KiB."},
}

func dashboards(e *edit) {
	declared := e.spec.Dashboards
	if declared == nil || e.releaseErr != nil {
		return
	}
	if ui := e.release.UI(); !ui.Supported {
		e.refuse(dashboardsPath, "%s %s cannot run on a read-only root; upgrade to 7.10 or later, or run it yourself",
			ui.Name, e.spec.Version)
	}
	image := engine.UIImage(declared.Image, e.release.Version())
	if _, err := reference.ParseNormalizedNamed(image); image != "" && (err != nil || strings.Contains(image, "@")) {
		e.refuse(dashboardsPath.Child("image"), "has to follow the nodes' version; write it without a tag, such as "+
			"registry.example.com/name, or with {version} in it, such as name:{version}-plugins")
	}
	if declared.URL != "" {
		e.checkURL(dashboardsPath.Child("url"), declared.URL, "https", "http")
		e.checkLiteral(dashboardsPath.Child("url"), declared.URL)
	}
	if ptr.Deref(declared.TLS, false) && !e.spec.Security.IsEnabled() {
		e.refuse(dashboardsPath.Child("tls"), "needs spec.security.enabled; remove one of the two")
	}
	if declared.CertificateSecretName != "" && !e.spec.DashboardsTLS() {
		e.refuse(dashboardsPath.Child("certificateSecretName"), "would do nothing without TLS; remove it, or set tls to true")
	}
	e.checkDashboardsResources(&declared.Resources)
	e.checkCompanion(dashboardsPath.Child("podTemplate"), declared.PodTemplate, names.DashboardsContainer)
	for _, container := range readTemplate(dashboardsPath.Child("podTemplate"), declared.PodTemplate).containers() {
		if container.Name == names.DashboardsContainer && container.Image != "" {
			e.refuse(container.path.Child("image"), "would stay behind in an upgrade; put it in spec.dashboards.image")
		}
	}
}

func (e *edit) checkDashboardsResources(resources *corev1.ResourceRequirements) {
	at := dashboardsPath.Child("resources")
	for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
		if request := resources.Requests[name]; request.Cmp(resources.Limits[name]) > 0 {
			e.refuse(at.Child("requests").Key(string(name)), "is above its limit; lower it, or raise the limit")
		}
	}
	if limit, given := resources.Limits[corev1.ResourceMemory]; given && limit.Cmp(resource.MustParse("256Mi")) < 0 {
		e.refuse(at.Child("limits").Key("memory"), "is too little to start with; give at least 256Mi, and better 1Gi")
	}
}

func dashboardsSettings(e *edit) {
	if e.spec.Dashboards == nil || e.spec.Dashboards.Config == nil || e.releaseErr != nil {
		return
	}
	ui, at, config := e.release.UI(), dashboardsPath.Child("config"), e.spec.Dashboards.Config
	if len(config.Raw) > maxConfigBytes {
		e.refuse(at, "has %d bytes, and the limit is %d; keep only what differs from the defaults", len(config.Raw),
			maxConfigBytes)
	}
	flat, _ := engine.Flatten(config) // the schema makes it a map
	for _, one := range flat {
		switch setting := (writtenSetting{key: one.Key, path: at.Key(one.Key), set: "/dashboards",
			value: fmt.Sprint(one.Value)}); {
		case ui.Owns(one.Key):
			e.refuseSetting(setting, "is left to the operator; remove it")
		case ui.Foreign(one.Key):
			e.refuseSetting(setting, "is not a setting of %s, which would not start; remove it", ui.Name)
		case one.Value != nil && isSecret(setting):
			e.refuseSetting(setting, "holds a secret, which everybody who can read the SearchCluster or the pod would see; "+
				"write ${VARIABLE}, and set that from a Secret in podTemplate")
		}
	}
}
