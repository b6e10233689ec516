package engine

import (
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

//go:embed catalogue/types.txt
var typeCatalogue string

var cataloguedTypes = sync.OnceValue(func() map[string]string { return readPairs(typeCatalogue) })

func readPairs(catalogue string) map[string]string {
	pairs := map[string]string{}
	for line := range strings.Lines(catalogue) {
		if key, name, _ := strings.Cut(strings.TrimSpace(line), " "); key != "#" {
			pairs[key] = name
		}
	}
	return pairs
}

// valueType is what the engine can parse for a setting.
type valueType struct {
	takes func(value string) bool
	// expected completes "write ...".
	expected string
}

var (
	byteSize       = regexp.MustCompile(`^(?i)([0-9]+(?:\.[0-9]+)?)\s*([kmgtp]b?|b)$`)
	timeValue      = regexp.MustCompile(`^(-0*1|0+|(-1|\+?[0-9]+)\s*(m|(?i:nanos|micros|ms|s|h|d)))$`)
	wholeNumber    = regexp.MustCompile(`^[-+]?[0-9]+$`)
	decimalNumber  = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?[fFdD]?$`)
	kubernetesSize = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?[KMGTPE]i[Bb]?$`)
)

// bytesOf reads a size with a unit.
func bytesOf(value string) (float64, bool) {
	match := byteSize.FindStringSubmatch(value)
	if match == nil {
		return 0, false
	}
	number, _ := strconv.ParseFloat(match[1], 64) // too large a number gives infinity, which compares well enough
	return number * math.Pow(1024, float64(strings.IndexByte("bkmgtp", strings.ToLower(match[2])[0]))), true
}

// shareOf reads a percentage or a ratio.
func shareOf(value string) (float64, bool) {
	digits, percent := strings.CutSuffix(value, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		share /= 100
	}
	return share, err == nil && share >= 0 && share <= 1
}

func isSize(value string) bool {
	return value == "0" || value == "-1" || strings.EqualFold(value, "-1b") || byteSize.MatchString(value)
}

func isShare(value string) bool {
	_, valid := shareOf(value)
	return valid
}

func oneOf(words ...string) valueType {
	return valueType{
		func(value string) bool { return slices.Contains(words, strings.ToLower(value)) },
		"one of " + strings.Join(words, ", "),
	}
}

var valueTypes = map[string]valueType{
	"boolean": {func(value string) bool { return value == "true" || value == "false" }, "true or false"},
	"integer": {wholeNumber.MatchString, "a whole number without a unit"},
	"number":  {decimalNumber.MatchString, "a number without a unit"},
	"time":    {timeValue.MatchString, "a whole number and one of ms, s, m, h or d, such as 90s"},
	"bytes":   {isSize, "a size in the engine's units, such as 512mb or 2gb"},
	"memory": {
		func(value string) bool { return isSize(value) || strings.HasSuffix(value, "%") && isShare(value) },
		"a size in the engine's units, such as 512mb or 2gb, or a percentage of the heap",
	},
}

// positive narrows a type of numbers.
func positive(name string) valueType {
	kind := valueTypes[name]
	return valueType{func(value string) bool {
		number, _ := strconv.ParseFloat(strings.TrimRight(value, "fFdD"), 64) // what it cannot read, kind does not take
		return kind.takes(value) && number > 0
	}, kind.expected + ", above 0"}
}

var diskAmount = valueType{
	func(value string) bool { return isSize(value) || isShare(value) },
	"a percentage, such as 85%, or a size in the engine's units, such as 20gb",
}

// namedTypes adds the choices, and the settings whose type the catalogue cannot tell.
var namedTypes = map[string]valueType{
	AllocationSetting:                            oneOf("all", "primaries", "new_primaries", "none"),
	"cluster.routing.rebalance.enable":           oneOf("all", "primaries", "replicas", "none"),
	"cluster.routing.allocation.allow_rebalance": oneOf("always", "indices_primaries_active", "indices_all_active"),
	"cluster.persistent_tasks.allocation.enable": oneOf("all", "none"),
	"indices.breaker.type":                       oneOf("hierarchy", "none"),
	"xpack.license.self_generated.type":          oneOf("basic", "trial"),
	"node.processors":                            positive("number"),
	"processors":                                 positive("number"),
	"cluster.max_shards_per_node":                positive("integer"),
	LowWatermarkSetting:                          diskAmount,
	highWatermarkSetting:                         diskAmount,
	floodWatermarkSetting:                        diskAmount,
	fileCacheSetting:                             diskAmount,
	sharedCacheSetting:                           diskAmount,
}

// groupTypes covers the groups of settings that are registered apart from the built-in ones.
var groupTypes = []struct {
	keys *regexp.Regexp
	valueType
}{
	{regexp.MustCompile(`^logger\.`), oneOf("off", "fatal", "error", "warn", "info", "debug", "trace", "all")},
	{regexp.MustCompile(`^thread_pool\.\w+\.(queue_size|core)$`), valueTypes["integer"]},
	{regexp.MustCompile(`^thread_pool\.\w+\.(size|max)$`), positive("integer")},
	{regexp.MustCompile(`^thread_pool\.\w+\.keep_alive$`), valueTypes["time"]},
	{regexp.MustCompile(`^s3\.client\.[-\w]+\.(read|request|connection)_timeout$`), valueTypes["time"]},
	{regexp.MustCompile(`^s3\.client\.[-\w]+\.protocol$`), oneOf("http", "https")},
	{regexp.MustCompile(`^s3\.client\.[-\w]+\.path_style_access$`), valueTypes["boolean"]},
	{regexp.MustCompile(`^(xpack|plugins)\.[.\w]+\.enabled$`), valueTypes["boolean"]},
}

func typeOf(key string) (valueType, bool) {
	if named, ok := namedTypes[key]; ok {
		return named, true
	}
	if listed, ok := valueTypes[cataloguedTypes()[key]]; ok {
		return listed, true
	}
	for _, group := range groupTypes {
		if group.keys.MatchString(key) {
			return group.valueType, true
		}
	}
	return valueType{}, false
}

// freeName is what the engine takes after the prefix of a freely named setting.
var freeName = regexp.MustCompile(`^[-\w.]+$`)

// engineAttributes is the node attributes that a module sets, and refuses to find set.
var engineAttributes = []string{"xpack.installed", "transform.node", "ml.machine_memory", "ml.max_open_jobs"}

// UnreadableSetting says why the engine cannot read a setting, and what to write. It is empty if the
// engine can, or if the value is empty or has a placeholder. It never quotes the value.
func (r Release) UnreadableSetting(key, value string) string {
	attribute, isAttribute := strings.CutPrefix(key, "node.attr.")
	kind, typed := typeOf(key)
	switch {
	case FreelyNamed(key) && !freeName.MatchString(key):
		return "has a character that the engine allows in no name; use letters, digits, '-', '_' and '.'"
	case key == "node.attr":
		return "names no attribute; write node.attr, a dot and a name, such as node.attr.rack"
	case isAttribute && r.product.name == v1.Elasticsearch && slices.Contains(engineAttributes, attribute):
		return "is an attribute that the engine sets itself; remove it"
	case value == "" || unresolved(value):
	case isAttribute && value != strings.TrimSpace(value):
		return "has white space around its value, which the engine refuses; remove that"
	case typed && !kind.takes(strings.TrimSpace(value)):
		return "has a value that the engine cannot read; write " + kind.expected
	case !FreelyNamed(key) && kubernetesSize.MatchString(value):
		return "has a unit of Kubernetes, which the engine cannot read; write " + valueTypes["bytes"].expected
	}
	return ""
}

func unresolved(value string) bool { return strings.Contains(value, "${") }
