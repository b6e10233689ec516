package sim

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/shardwarden/shardwarden/internal/step"
	"github.com/shardwarden/shardwarden/test/sim/kube"
)

// These let a scenario state what a gate promises, where no standing invariant does.
func init() {
	maps.Copy(commands, map[string]func(*world, words){
		"protect":   func(w *world, a words) { w.protected[a[0]] = true },
		"unprotect": func(w *world, a words) { delete(w.protected, a[0]) },
		"annotate-pod": func(w *world, a words) {
			kube.Change(w.store, w.pod(a[0]), func(pod *corev1.Pod) {
				pod.Annotations = step.With(maps.Clone(pod.Annotations), map[string]string{a[1]: a.at(2)})
				if a.at(2) == "" {
					delete(pod.Annotations, a[1])
				}
			})
		},
	})
}

func (w *world) checkUnprotected(pod string) {
	if w.protected[pod] {
		w.violate(promiseKept, "the controller restarts %s, which the scenario protects", pod)
	}
}
