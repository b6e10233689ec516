package podtemplate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// Report is what `prepare` found when a pod started.
type Report struct {
	// Bootstrap is the list of initial master nodes that the node was given, if any.
	Bootstrap string
	// LowMapCount is the host's vm.max_map_count, if it made the node start without mmap.
	LowMapCount string
}

// ReportOf reads the report from a pod's status.
func ReportOf(pod *corev1.Pod) Report {
	var report Report
	for i := range pod.Status.InitContainerStatuses {
		status := &pod.Status.InitContainerStatuses[i]
		if ended := status.State.Terminated; status.Name == names.PrepareContainer && ended != nil && ended.ExitCode == 0 {
			for line := range strings.Lines(ended.Message) {
				switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
				case "bootstrap":
					report.Bootstrap = value
				case "no-mmap":
					report.LowMapCount = value
				}
			}
		}
	}
	return report
}
