package outage

import (
	"context"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type server struct {
	client.Reader
	holder  string
	age     time.Duration
	failure error
	down    atomic.Bool
}

func (s *server) Get(_ context.Context, _ client.ObjectKey, lease client.Object, _ ...client.GetOption) error {
	if s.down.Load() {
		return syscall.ECONNREFUSED
	}
	lease.(*coordinationv1.Lease).Spec = coordinationv1.LeaseSpec{
		HolderIdentity: &s.holder, RenewTime: &metav1.MicroTime{Time: time.Now().Add(-s.age)},
	}
	return s.failure
}

func TestWhatCountsAsAnOutage(t *testing.T) {
	for name, test := range map[string]struct {
		api    *server
		recent bool
	}{
		"a first start": {
			&server{failure: apierrors.NewNotFound(coordinationv1.Resource("leases"), "controller")}, false,
		},
		"a released lease":   {&server{age: time.Hour}, false},
		"a living leader":    {&server{holder: "other", age: time.Second}, false},
		"an abandoned lease": {&server{holder: "other", age: time.Minute}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			watcher := Watch(t.Context(), test.api, client.ObjectKey{})
			assert.Equal(t, test.recent, watcher.Recent(), name)
			time.Sleep(aftermath)
			assert.False(t, watcher.Recent(), name)

			test.api.down.Store(true)
			time.Sleep(time.Hour)
			test.api.down.Store(false)
			time.Sleep(aftermath - 2*interval)
			assert.True(t, watcher.Recent(), name)
			time.Sleep(2 * interval)
			assert.False(t, watcher.Recent(), name)
		})
	}
}
