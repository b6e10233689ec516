package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// versionLadders list, for each product, versions that can be climbed one at a time.
var versionLadders = map[v1.Engine][]string{
	v1.OpenSearch:    {"1.3.1", "2.2.0", "2.2.1", "2.19.1", "3.0.0", "3.5.0"},
	v1.Elasticsearch: {"7.7.1", "7.16.3", "7.17.9", "8.1.0", "8.19.2", "9.1.0"},
}

// otherLadders take the place of Elasticsearch's in some runs. All ladders have the same length.
var otherLadders = [][]string{
	{"6.2.4", "6.3.0", "6.8.22", "6.8.23", "7.7.1", "7.17.9"},
	{"6.8.23", "7.17.9", "8.3.3", "8.12.2", "8.19.2", "9.1.0"},
}

var topologies = []string{
	"add a 1 master,data",
	"add a 2 master,data",
	"add a 3 master,data",
	"add a 3 master,data",
	"add m 1 master; add d 2 data",
	"add m 3 master; add d 2 data",
	"add m 2 master; add d 3 data",
	"add m 4 master; add d 1 data",
	"add m 3 master; ephemeral m; add d 1 data",
	"add m 1 master; add d 2 data; ephemeral d",
	"add a 3 master,data; ephemeral a",
	"add a 1 master,data; add b 1 master,data; add e 1 master,data",
	"add m 1 master; add d 5 data",
	"add a 1 master,data; add d 2 data; class d offline; add i 1 ingest",
}

// generator writes a random script. It follows the spec as if every edit were admitted.
type generator struct {
	*rand.Rand
	manifest *v1.SearchCluster
	ladder   []string
	rung     int
	serial   int
	lines    script
	indices  []string
	// sized means that the size of the data matters, to a limit or to autoscaling.
	sized bool
}

func generate(seed uint64) script {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), manifest: newManifest()}
	kinds := []string{"crashes", "lost-replies", "stale-caches", "engine-errors", "races", "slow", "late-passes"}
	omitted := func(kind string) bool { return g.IntN(2) == 0 || kind == "slow" && g.IntN(2) == 0 }
	g.add("noise %s", strings.Join(slices.DeleteFunc(kinds, omitted), " "))
	if g.IntN(10) == 0 {
		g.add("on injector")
	}
	if g.IntN(5) == 0 {
		g.add("on %s", oddPVCNames)
	}
	product := g.pickEngine()
	topology := pick(g, topologies...)
	g.edit("try", "engine %s; version %s; %s%s%s", product, g.ladder[g.rung], topology,
		pick(g, "", "", "", "; unavailable 2", "; surge 1", "; surge 0"), g.features(topology))
	if g.IntN(8) > 0 {
		g.add("settle")
		for range 1 + g.IntN(2) {
			g.index()
		}
		if g.IntN(2) == 0 {
			// Some rules go by a pod's age.
			g.add("settle")
			g.add("skip 1h")
		}
	}
	for range 1 + g.IntN(5) {
		g.add("%s", pick(g, "wait 1", "wait 2", "wait 3", "wait 5", "wait 8", "wait 13", "settle"))
		if product == v1.Elasticsearch {
			g.orchestrate()
		}
		g.useFeature()
		switch g.IntN(8) {
		case 0, 1, 2, 3:
			g.change()
		case 4, 5:
			g.fault()
		default:
			pick(g, mishaps...)(g)
		}
	}
	g.add("%s", pick(g, "wait 10", "settle", "settle"))
	return g.lines
}

// pickEngine also picks the versions that the script climbs, and what the image brings along.
func (g *generator) pickEngine() v1.Engine {
	product := pick(g, v1.OpenSearch, v1.OpenSearch, v1.Elasticsearch)
	g.ladder = versionLadders[product]
	if product == v1.Elasticsearch {
		if other := g.IntN(len(otherLadders) + 1); other < len(otherLadders) {
			g.ladder = otherLadders[other]
		}
		if g.IntN(3) == 0 {
			g.add("on %s", minimalBuild)
		}
	}
	g.rung = g.IntN(len(g.ladder) - 1)
	if product == v1.OpenSearch && g.IntN(2) == 0 {
		g.add("vendor-plugins")
	}
	return product
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) add(format string, arguments ...any) {
	g.lines = append(g.lines, strings.TrimSpace(fmt.Sprintf(format, arguments...)))
}

func (g *generator) edit(verb, format string, arguments ...any) {
	changes := fmt.Sprintf(format, arguments...)
	if manifest := edited(g.manifest, strings.Fields(changes)); len(manifest.Spec.NodeSets) > 0 {
		g.manifest = manifest
		g.add("%s %s", verb, changes)
	}
}

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s%c", prefix, 'a'+g.serial%26)
}

func (g *generator) set() v1.NodeSet { return pick(g, g.manifest.Spec.NodeSets...) }

func (g *generator) index() {
	name := g.name("logs-")
	g.indices = append(g.indices, name)
	if g.sized {
		g.add("index %s %d %d size=%d", name, 2+g.IntN(3), pick(g, 0, 0, 1), 1+g.IntN(2))
		return
	}
	g.add("index %s %d %d %s", name, 1+g.IntN(2), pick(g, 0, 0, 1, 1, 1, 2),
		pick(g, "", "", "", "", "", "", "size=4", "per-node=1", "expand=0-all", "require=c-"+g.set().Name+"-*"))
}

func (g *generator) orchestrate() {
	switch pod, on := g.IntN(12), g.IntN(3) == 0; g.IntN(24) {
	case 0, 1:
		g.edit("try", "node-shutdown %t", on)
	case 2:
		g.edit("try", "desired-nodes %t", on)
	case 3:
		g.add("shutdown %d restart", pod)
	case 4:
		g.add("shutdown %d remove", pod)
	case 5:
		g.add("on %s", desiredRefused)
	case 6, 7, 8, 9:
		g.add("task all")
	}
}

func (g *generator) change() {
	verb, set := pick(g, "try", "try", "try", "try", "try", "mid-pass try", "force"), g.set()
	switch g.IntN(20) {
	case 0, 1, 2, 3:
		g.rung = min(g.rung+pick(g, 1, 1, 1, 2), len(g.ladder)-1)
		g.edit(verb, "version %s", g.ladder[g.rung])
	case 4:
		g.rung = max(g.rung-1, 0)
		g.edit(verb, "version %s", g.ladder[g.rung])
	case 5, 6, 7, 8:
		g.edit(verb, "count %s %d", set.Name, max(0, set.Count+pick[int32](g, -2, -1, -1, 1, 2)))
	case 9, 10:
		g.edit(verb, "rename %s %s", set.Name, g.name("r"))
	case 11:
		g.edit(verb, "add %s %d %s", g.name("n"), 1+g.IntN(2), pick(g, "data", "master", "master,data", "none"))
	case 12:
		g.edit(verb, "drop %s", set.Name)
	case 13:
		g.changeMasterRole(verb, set)
	case 14, 15:
		g.edit(verb, "%s", pick(g,
			"config thread_pool.write.queue_size "+fmt.Sprint(100+g.IntN(2)),
			"annotate restart "+g.name("r")))
	case 16, 17:
		g.breakAndFix(verb, set)
	case 18:
		g.serial++
		size := 10 + g.serial
		if set.Storage.Ephemeral {
			size = pick(g, 2, 4, size)
		}
		g.edit(verb, "size %s %dGi", set.Name, size)
	default:
		g.edit(verb, "%s", pick(g, "paused true", "paused true", "unavailable 2", "unavailable 3", "surge 1"))
	}
}

func (g *generator) changeMasterRole(verb string, set v1.NodeSet) {
	roles := slices.DeleteFunc(slices.Clone(set.Roles), func(role string) bool { return role == "master" })
	switch {
	case !isMasterSet(&set):
		g.edit(verb, "roles %s %s", set.Name, strings.Join(append(roles, "master"), ","))
	case len(roles) == 0:
		g.edit(verb, "roles %s none; add %s 1 master", set.Name, g.name("n"))
	default:
		g.edit(verb, "roles %s %s; add %s %d master", set.Name, strings.Join(roles, ","), g.name("n"), pick(g, 1, 3))
	}
}

func (g *generator) breakAndFix(verb string, set v1.NodeSet) {
	version := g.ladder[g.rung]
	pair := pick(g,
		[2]string{"config no.such.setting 1", "config"},
		[2]string{"set-config " + set.Name + " no.such.setting 1", "set-config " + set.Name},
		[2]string{"memory " + set.Name + " 100Gi", "memory " + set.Name + " 2Gi"},
		[2]string{"version " + version[:strings.LastIndexByte(version, '.')] + unpublishedPatch, "version " + version})
	g.edit(verb, "%s", pair[0])
	if g.IntN(2) == 0 {
		g.add("%s", pick(g, "wait 2", "wait 5", "settle"))
		g.edit("try", "%s", pair[1])
	}
}

func (g *generator) fault() {
	when := g.when()
	switch g.IntN(17) {
	case 0, 1, 2, 3:
		g.add("%s evict %s", when, g.anyPod())
	case 4:
		g.add("%s evict all", when)
	case 5, 6:
		g.add("%s %s %d", when, pick(g, "kill", "kill", "vanish"), g.IntN(12))
	case 7, 8:
		g.index()
	case 9:
		g.add("delete %s", pick(g, "", "", "orphan"))
		g.add("wait %d", pick(g, 0, 1, 3, 10))
		g.add("try")
	case 10, 11:
		how := pick(g, "status", "service", "template", "revision", "orphan", "delete", "record")
		g.add("tamper %s %s", how, g.set().Name)
	case 12, 13, 14:
		pod := fmt.Sprintf("c-%s-%d", g.set().Name, g.IntN(2))
		condition := pick(g, unreachable, controllerDown, setsLag, pvcsLinger, held+pod, held+pod, lingers+pod)
		g.add("on %s", condition)
		if strings.HasSuffix(condition, pod) && g.IntN(2) == 0 {
			g.add("evict %s", pod)
		}
		g.change()
		g.add("%s", pick(g, "wait 3", "wait 10", "settle"))
		if g.IntN(2) == 0 {
			g.change()
			g.add("wait 3")
		}
		g.add("off %s", condition)
	case 15:
		g.add("%s", pick(g,
			fmt.Sprint("wipe ", g.IntN(12)),
			"setting persistent "+enableSetting+" "+pick(g, "all", "primaries")))
	default:
		if g.manifest.Spec.Engine == v1.OpenSearch {
			g.add("setting persistent cluster.routing.allocation.exclude._name c-%s-0", g.set().Name)
		}
	}
}
