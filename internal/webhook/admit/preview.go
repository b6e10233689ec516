package admit

import (
	"fmt"
	"strings"
	"time"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/planner/input"
	"github.com/shardwarden/shardwarden/internal/planner/preview"
	"github.com/shardwarden/shardwarden/internal/record"
	"github.com/shardwarden/shardwarden/internal/shared/inforce"
	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// previewOf says what the controller's planner would do with the edit.
func previewOf(stored, proposed *v1.SearchCluster, live liveState) []string {
	observed := &input.Observation{Now: time.Now(), Cluster: proposed, Objects: live.objects, Facts: live.facts.Engine}
	err := live.objectsErr
	if err == nil {
		observed.Record, err = record.Read(observed.ConfigMap(names.RecordConfigMap(proposed.Name)))
	}
	if err != nil {
		return []string{fmt.Sprintf(names.PreviewPrefix+"not available (%v)", err)}
	}
	observed.Record.LastGoodSpec = inforce.Spec(observed.Record.LastGoodSpec, stored)
	return asPreview(preview.Lines(observed))
}

func asPreview(lines []string) []string {
	for i, line := range lines {
		lines[i] = names.PreviewPrefix + line
	}
	return lines
}

// withPreview adds as much as fits. Past 4,096 characters the API server cuts every warning to 256, and a rule's
// advice with it.
func withPreview(warnings, preview []string) []string {
	const cut = names.PreviewPrefix + "and more"
	room := 4096 - len(cut) - len(strings.Join(warnings, ""))
	for _, line := range preview {
		room -= len(line)
		if room < 0 {
			return append(warnings, cut)
		}
		warnings = append(warnings, line)
	}
	return warnings
}
