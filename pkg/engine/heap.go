package engine

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var heapOption = regexp.MustCompile(`^(-Xmx|-XX:MaxHeapSize=|-Xms|-XX:InitialHeapSize=)([0-9]+)([kKmMgGtT]?)$`)

// HeapOptions finds the initial and the maximum heap size in Java options, in bytes.
// Each is 0 where it is not given. As in the JVM, the last mention wins.
func HeapOptions(options string) (initial, maximum int64) {
	for option := range strings.FieldsSeq(options) {
		match := heapOption.FindStringSubmatch(option)
		if match == nil {
			continue
		}
		shift := 0
		if match[3] != "" {
			shift = 10 * (1 + strings.Index("kmgt", strings.ToLower(match[3])))
		}
		size, err := strconv.ParseInt(match[2], 10, 64)
		if err != nil || size > math.MaxInt64>>shift {
			size = math.MaxInt64 >> shift
		}
		if match[1] == "-Xmx" || match[1] == "-XX:MaxHeapSize=" {
			maximum = size << shift
		} else {
			initial = size << shift
		}
	}
	return initial, maximum
}

// OverridingJavaOptions names the variable that the JVM itself reads, after its command line.
const OverridingJavaOptions = "_JAVA_OPTIONS"

var (
	anyHeapOption = regexp.MustCompile(`^(-Xmx|-XX:MaxHeapSize=|-Xms|-XX:InitialHeapSize=)(.*)$`)
	javaSize      = regexp.MustCompile(`^(?:\d+|0[xX][[:xdigit:]]+)[kKmMgGtT]?$`)
)

// MalformedHeapOption finds a heap option whose size the JVM cannot parse, and returns it without the size.
func MalformedHeapOption(options string) (flag string, found bool) {
	for option := range strings.FieldsSeq(options) {
		// What a variable or a shell makes of a size is not known here.
		match := anyHeapOption.FindStringSubmatch(option)
		if match != nil && !javaSize.MatchString(match[2]) && !strings.ContainsAny(match[2], `$"'`) {
			return match[1], true
		}
	}
	return "", false
}
