package searchconfig

import (
	"fmt"
	"slices"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/shared/list"
)

const maxNamed = 10

// Preview says what an edit will do in the engine. stored is nil for a new SearchConfig.
func Preview(stored, proposed *v1.SearchConfig, cluster *v1.SearchClusterSpec) (lines []string) {
	e := newEdit(stored, proposed, Surroundings{Cluster: cluster})
	var added, changed []string
	for _, object := range e.objects {
		if _, existed := e.before[object.ID]; !existed {
			added = append(added, object.String())
		} else if !e.unchanged(object) {
			changed = append(changed, object.String())
		}
	}
	for _, user := range proposed.Spec.Users {
		if !slices.Contains(e.usersBefore, user) {
			added = append(added, userOf(user))
		}
	}
	deleted, left := e.removed(stored)
	say := func(format string, objects []string) {
		if len(objects) > 0 {
			lines = append(lines, fmt.Sprintf(format, list.Abridge(objects, maxNamed)))
		}
	}
	say("deletes %s", deleted)
	say("leaves %s in the engine, no longer kept up", left)
	say("creates %s", added)
	say("changes %s", changed)
	if stored != nil && stored.Spec.WhenRemoved != v1.DeleteObjects && proposed.Spec.WhenRemoved == v1.DeleteObjects {
		lines = append(lines, "from now on, what is removed from it is deleted in the engine")
	}
	if len(lines) == 0 {
		return []string{"nothing changes in the engine"}
	}
	return lines
}

func (e *edit) removed(stored *v1.SearchConfig) (deleted, left []string) {
	if stored == nil {
		return nil, nil
	}
	// What stays behind in another cluster goes by the policy that it had there.
	policy, kept, users := stored.Spec.WhenRemoved, map[ID]bool{}, []v1.SecretSource(nil)
	if stored.Spec.Cluster == e.config.Spec.Cluster {
		policy, users = e.config.Spec.WhenRemoved, e.config.Spec.Users
		for _, object := range e.objects {
			kept[object.ID] = true
		}
	}
	for _, object := range Objects(&stored.Spec, e.Cluster) {
		switch {
		case kept[object.ID]:
		case object.Kind.Account() || policy == v1.DeleteObjects:
			deleted = append(deleted, object.String())
		default:
			left = append(left, object.String())
		}
	}
	for _, user := range stored.Spec.Users {
		if !slices.Contains(users, user) {
			deleted = append(deleted, userOf(user))
		}
	}
	return deleted, left
}

func userOf(source v1.SecretSource) string { return "the user of Secret " + string(source.SecretName) }
