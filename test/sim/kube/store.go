// Package kube is a typed, in-memory API server for one namespace, with a cache that can lag.
// Stored objects are never changed in place, so readers may share them.
package kube

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Store holds objects of any kind.
type Store struct {
	Now func() time.Time
	// Revision counts the changes.
	Revision int
	kinds    []*kind
}

// view is a kind's objects at one time, by name. It is never changed in place either.
type view []client.Object

type kind struct {
	of           reflect.Type
	live, cached view
	// history is the views that the cache has yet to pass through, with when each arose.
	history []past
}

type past struct {
	view view
	at   time.Time
}

func (s *Store) kind(of reflect.Type) *kind {
	for _, k := range s.kinds {
		if k.of == of {
			return k
		}
	}
	s.kinds = append(s.kinds, &kind{of: of})
	return s.kinds[len(s.kinds)-1]
}

func (v view) find(name string) (int, bool) {
	return slices.BinarySearchFunc(v, name, func(object client.Object, name string) int {
		return strings.Compare(object.GetName(), name)
	})
}

func (v view) get(name string) client.Object {
	if at, found := v.find(name); found {
		return v[at]
	}
	return nil
}

// Get returns a stored object, or nil.
func Get[P client.Object](s *Store, name string) P {
	object, _ := s.kind(reflect.TypeFor[P]()).live.get(name).(P)
	return object
}

// All yields the objects of a kind as they were when it was called.
func All[P client.Object](s *Store) func(func(P) bool) {
	return each[P](s.kind(reflect.TypeFor[P]()).live)
}

// Cached yields the objects of a kind as the cache has them.
func Cached[P client.Object](s *Store) func(func(P) bool) {
	return each[P](s.kind(reflect.TypeFor[P]()).cached)
}

func each[P client.Object](objects view) func(func(P) bool) {
	return func(yield func(P) bool) {
		for _, object := range objects {
			if !yield(object.(P)) {
				return
			}
		}
	}
}

// Objects lists the objects of every kind.
func (s *Store) Objects() []client.Object {
	var objects []client.Object
	for _, k := range s.kinds {
		objects = append(objects, k.live...)
	}
	return objects
}

// Put stores an object, which the caller must not change afterwards.
func (s *Store) Put(object client.Object) {
	s.Revision++
	object.SetResourceVersion(strconv.Itoa(s.Revision))
	if object.GetUID() == "" {
		object.SetUID(types.UID("uid-" + object.GetResourceVersion()))
		object.SetCreationTimestamp(metav1.NewTime(s.Now()))
		object.SetGeneration(1)
	}
	k := s.kind(reflect.TypeOf(object))
	at, found := k.live.find(object.GetName())
	after := at
	if found {
		after++
	}
	s.publish(k, slices.Concat(k.live[:at], view{object}, k.live[after:]))
}

// Change stores a shallow copy of an object, as edit leaves it. edit replaces maps and slices, and never
// writes to them.
func Change[T any, P interface {
	*T
	client.Object
}](s *Store, object P, edit func(P)) P {
	changed := *object
	edit(&changed)
	s.Put(P(&changed))
	return &changed
}

// Remove takes an object out at once.
func (s *Store) Remove(object client.Object) {
	s.Revision++
	k := s.kind(reflect.TypeOf(object))
	if at, found := k.live.find(object.GetName()); found {
		s.publish(k, slices.Concat(k.live[:at], k.live[at+1:]))
	}
}

func (s *Store) publish(k *kind, objects view) {
	k.live, k.history = objects, append(k.history, past{objects, s.Now()})
}

// Sync brings each kind's cache up to how it was lag ago. It reports whether any is still behind.
func (s *Store) Sync(lag func(kind int) time.Duration) (behind bool) {
	for i, k := range s.kinds {
		if len(k.history) == 0 {
			continue
		}
		for until := s.Now().Add(-lag(i)); len(k.history) > 0 && !k.history[0].at.After(until); {
			k.cached, k.history = k.history[0].view, k.history[1:]
		}
		behind = behind || len(k.history) > 0
	}
	return behind
}
