package searchconfig

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Finding is one thing that a rule has to say. Where it is about one object, Field is that object's.
type Finding struct{ Rule, Field, Message string }

// Surroundings is what is known beside the SearchConfig. With the zero value, it is checked by itself.
type Surroundings struct {
	// Cluster is the spec of the SearchCluster that it names. Searched means that there is none, if that is nil.
	Cluster  *v1.SearchClusterSpec
	Searched bool
	// Others is the other SearchConfigs of that cluster.
	Others []*v1.SearchConfig
}

// Rule is a named check. Users see the name in every refusal.
type Rule struct {
	Name, Summary string
	// Refuses is false for a rule that only warns.
	Refuses bool
	check   func(*edit)
}

// Rules lists them in the order in which they run.
var Rules = []Rule{
	{"config-limits", "More than 1000 objects. If this refuses, no other rule runs.", true, withinLimits},
	{"object-names", "A name that could stand for several objects, or for one of the engine's own.", true, objectNames},
	{"object-bodies", "A body that lacks what its kind needs, mixes two formats, is pasted from the reply to a GET, " +
		"or has a policy's unknown phase or state, or an action without a value.", true, objectBodies},
	{"engine-format", "A body in the other engine's format, a kind that this version lacks, or an account in a " +
		"cluster without security.", true, engineFormat},
	{"one-owner", "A name or a user's Secret that another SearchConfig, or the cluster, already declares.", true,
		oneOwner},
	{"template-priority", "Two index templates with one priority, of which one covers a pattern of the other.", true,
		templatePriority},
	{"deletes-data", "A policy or template that newly deletes data, or may delete it sooner.", false, deletesData},
	{"cluster-exists", "A SearchCluster that does not exist yet.", false, clusterExists},
}

// MaxObjects is for one SearchConfig.
const MaxObjects = 1000

// edit is what a rule sees.
type edit struct {
	Surroundings
	config  *v1.SearchConfig
	objects []Object
	// before is the stored objects, and others those of the other SearchConfigs.
	before map[ID]Object
	others map[ID]othersObject
	// usersBefore is the Secrets that the stored spec names.
	usersBefore []v1.SecretSource

	rule  string
	found []Finding
}

type othersObject struct {
	Object
	config string
}

func newEdit(stored, proposed *v1.SearchConfig, around Surroundings) *edit {
	e := &edit{
		Surroundings: around, config: proposed, objects: Objects(&proposed.Spec, around.Cluster),
		before: map[ID]Object{}, others: map[ID]othersObject{},
	}
	if stored != nil && stored.Spec.Cluster == proposed.Spec.Cluster {
		for _, object := range Objects(&stored.Spec, around.Cluster) {
			e.before[object.ID] = object
		}
		e.usersBefore = stored.Spec.Users
	}
	for _, other := range around.Others {
		for _, object := range Objects(&other.Spec, around.Cluster) {
			e.others[object.ID] = othersObject{object, other.Name}
		}
	}
	return e
}

// Check validates the edit from stored, which is nil for a new SearchConfig, to proposed. A fault of an object that
// the edit leaves as it was gives only a warning, so that the others can still be changed.
func Check(stored, proposed *v1.SearchConfig, around Surroundings) (refusals, warnings []Finding) {
	e := newEdit(stored, proposed, around)
	untouched := map[string]bool{}
	for _, object := range e.objects {
		untouched[object.Field] = e.unchanged(object)
	}
	for i, user := range proposed.Spec.Users {
		untouched[UserField(i)] = slices.Contains(e.usersBefore, user)
	}
	for i, rule := range Rules {
		e.rule, e.found = rule.Name, nil
		rule.check(e)
		for _, finding := range e.found {
			switch {
			case !rule.Refuses:
				warnings = append(warnings, finding)
			case untouched[finding.Field]:
				finding.Message += " (admitted, because this fault was there before the edit)"
				warnings = append(warnings, finding)
			default:
				refusals = append(refusals, finding)
			}
		}
		if i == 0 && len(refusals) > 0 {
			break
		}
	}
	return refusals, warnings
}

func (e *edit) unchanged(object Object) bool {
	earlier, existed := e.before[object.ID]
	return existed && reflect.DeepEqual(earlier.Body, object.Body)
}

func (e *edit) say(field, format string, arguments ...any) {
	e.found = append(e.found, Finding{e.rule, field, fmt.Sprintf(format, arguments...)})
}

func withinLimits(e *edit) {
	if count := len(e.objects) + len(e.config.Spec.Users); count > MaxObjects {
		e.say(specPath.String(), "has %d objects, and the limit is %d; split it into several SearchConfigs",
			count, MaxObjects)
	}
}

// plainName has no wildcard, comma or slash. What starts with a dot or an underscore is the engine's.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.@+]{0,127}$`)

func objectNames(e *edit) {
	for _, object := range e.objects {
		template := object.Kind == ComponentTemplate || object.Kind == IndexTemplate || object.Kind == LegacyTemplate
		if !plainName.MatchString(object.Name) {
			e.say(object.Field, "is not a plain name; write at most 128 letters, digits and '-_.@+', and start with a "+
				"letter or a digit")
		} else if template && object.Name != strings.ToLower(object.Name) {
			e.say(object.Field, "has a capital letter, which the engine refuses in a template's name; write it in lower case")
		}
	}
}

func oneOwner(e *edit) {
	for _, object := range e.objects {
		if other, taken := e.others[object.ID]; taken {
			e.say(object.Field, "SearchConfig %s already declares this %s; choose another name, or remove it there first",
				other.config, object.Kind)
		}
		if object.Kind == RoleMapping && mappedByCluster(e.Cluster, object.Name) {
			e.say(object.Field, "the SearchCluster already has this role mapping, through spec.security.groups; "+
				"declare it in one place")
		}
	}
	for i, user := range e.config.Spec.Users {
		if e.Cluster != nil && slices.Contains(e.Cluster.Security.Users, user) {
			e.say(UserField(i), "the SearchCluster already declares the user of Secret %s; remove it in one place",
				user.SecretName)
		}
		for _, other := range e.Others {
			if slices.Contains(other.Spec.Users, user) {
				e.say(UserField(i), "SearchConfig %s already declares the user of Secret %s; remove it there first",
					other.Name, user.SecretName)
			}
		}
	}
}

func mappedByCluster(cluster *v1.SearchClusterSpec, name string) bool {
	release, known := releaseOf(cluster)
	return known && slices.ContainsFunc(release.SignOn(cluster).Accounts, func(account engine.SignOnAccount) bool {
		return account.AccountID == engine.AccountID{Kind: engine.GroupMapping, Name: name}
	})
}

func clusterExists(e *edit) {
	if e.Searched && e.Cluster == nil {
		e.say("spec.cluster", "this namespace has no SearchCluster %s, and nothing is applied until it has; "+
			"create it, or correct the name", e.config.Spec.Cluster)
	}
}
