package convert

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/pkg/validate"
)

const noCounterpart = "a SearchCluster has no counterpart"

// node is a value of the source manifest, which remembers whether it was carried over. So whatever
// no code here knows of is reported. All methods take nil, which stands for an absent field.
type node struct {
	path *field.Path
	// key is its name in the map that holds it.
	key   string
	value any
	// children is a map's values in the order of their keys, or a list's items.
	children []*node

	carried bool
	// entered means that some code knows of fields in it, so that what is left of it is listed field by field.
	entered bool
	// detached leaves it out of the copies of what holds it.
	detached bool
	dropped  string
}

var plainKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

func newNode(path *field.Path, key string, value any) *node {
	n := &node{path: path, key: key, value: value}
	switch typed := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			below := path.Child(name)
			if path != nil && !plainKey.MatchString(name) {
				below = path.Key(name)
			}
			if typed[name] != nil {
				n.children = append(n.children, newNode(below, name, typed[name]))
			}
		}
	case []any:
		for i, item := range typed {
			if item != nil {
				n.children = append(n.children, newNode(itemPath(path, i, item), "", item))
			}
		}
	}
	return n
}

// itemPath goes by name in what a chart has made, where the user has no file to count in.
func itemPath(list *field.Path, i int, item any) *field.Path {
	fields, _ := item.(map[string]any)
	if name, _ := fields["name"].(string); name != "" && strings.Contains(list.Root().String(), "/") {
		return list.Key(name)
	}
	return list.Index(i)
}

func (n *node) isMap() bool {
	_, is := n.raw().(map[string]any)
	return is
}

func (n *node) isList() bool {
	_, is := n.raw().([]any)
	return is
}

func (n *node) raw() any {
	if n == nil {
		return nil
	}
	return n.value
}

// text looks at a string without carrying it over.
func (n *node) text() string {
	text, _ := n.raw().(string)
	return text
}

// all is the children that have not been dropped.
func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return child.dropped != "" })
}

func (n *node) items() []*node {
	if !n.isList() {
		return nil
	}
	return n.all()
}

func (n *node) at(keys ...string) *node {
	for _, key := range keys {
		if n.isMap() {
			n.entered = true
		}
		children := n.all()
		i := slices.IndexFunc(children, func(child *node) bool { return child.key == key })
		if i < 0 {
			return nil
		}
		n = children[i]
	}
	return n
}

func (n *node) walk(visit func(*node)) {
	if n != nil {
		visit(n)
		for _, child := range n.all() {
			child.walk(visit)
		}
	}
}

// carry copies all that was neither dropped nor detached. It returns nil if nothing is left.
func (n *node) carry() any {
	if n == nil || n.dropped != "" {
		return nil
	}
	if len(n.children) == 0 {
		n.carried = true
		if n.isMap() {
			return object{} // without its nulls
		}
		return n.value
	}
	fields, items := object{}, []any{}
	for _, child := range n.children {
		if child.detached {
			continue
		}
		if copied := child.carry(); copied != nil {
			fields[child.key], items = copied, append(items, copied)
		}
	}
	switch {
	case len(items) == 0:
		return nil
	case n.isMap():
		return fields
	}
	return items
}

// supply spells out a field that the source leaves to a default.
func (n *node) supply(key string, value any) {
	if n.at(key) == nil {
		n.children = append(n.children, newNode(n.path.Child(key), key, value))
	}
}

// detach is for a value that goes to another place than what holds it.
func (n *node) detach() *node {
	if n != nil {
		n.detached = true
	}
	return n
}

// implied accepts a value that is what a SearchCluster does anyway.
func (n *node) implied(value any) bool {
	if n == nil || !reflect.DeepEqual(n.value, value) {
		return false
	}
	n.carry()
	return true
}

// drop gives the reason why a field is not carried over. It must not hold the field's value.
func (n *node) drop(reason string) {
	if n != nil && n.dropped == "" {
		n.dropped = reason
	}
}

// explain gives the reason for whatever nothing has carried over.
func (n *node) explain(reason string) {
	if n != nil && n.untouched() && !n.hollow() {
		n.drop(reason)
	}
}

func (n *node) untouched() bool {
	touched := func(child *node) bool { return !child.untouched() }
	return !n.carried && n.dropped == "" && !slices.ContainsFunc(n.children, touched)
}

// hollow is true of what says nothing, such as the empty maps that a stored object is full of.
func (n *node) hollow() bool {
	saysSomething := func(child *node) bool { return !child.hollow() }
	return n.value == "" || (n.isMap() || n.isList()) && !slices.ContainsFunc(n.children, saysSomething)
}

// leftBehind names the largest parts of which nothing was carried over.
func (n *node) leftBehind() []Remark {
	switch {
	case n == nil:
		return nil
	case n.dropped != "":
		return []Remark{n.remark(n.dropped)}
	case n.untouched() && n.hollow():
		return nil
	case n.untouched() && !n.entered:
		return []Remark{n.remark(noCounterpart)}
	}
	var left []Remark
	for _, child := range n.children {
		left = append(left, child.leftBehind()...)
	}
	return left
}

func (n *node) remark(message string) Remark {
	return Remark{Field: strings.ToValidUTF8(validate.ShownPath(n.path.String()), ""), Message: message}
}
