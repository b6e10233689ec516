package membership

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

func TestAnAbsenceCountsOnlyUnderOneMaster(t *testing.T) {
	pods := []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{UID: "pod"},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{Name: "engine", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		}}}}
	with := &engine.State{MasterID: "a", Nodes: []engine.Node{{PodUID: "pod"}}}
	without, afterElection := &engine.State{MasterID: "a"}, &engine.State{MasterID: "b"}
	minute := func(n int) time.Time { return time.Date(2030, 1, 1, 0, n, 0, 0, time.UTC) }

	var tracker Tracker
	for i, step := range []struct {
		state *engine.State
		want  Absence
	}{
		{without, Absence{Since: minute(0)}},
		{with, Absence{}},
		{without, Absence{Since: minute(2), Left: true}},
		{without, Absence{Since: minute(2), Left: true, UnderOneMaster: time.Minute}},
		{nil, Absence{}},
		{without, Absence{Since: minute(2), Left: true}},
		{without, Absence{Since: minute(2), Left: true, UnderOneMaster: time.Minute}},
		{afterElection, Absence{Since: minute(2), Left: true}},
	} {
		assert.Equal(t, step.want, tracker.Observe(minute(i), pods, step.state)["pod"], "minute %d", i)
	}
}
