package secretwatch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// apiServer has a Secret of every name but "missing".
type apiServer struct{ watches, reads atomic.Int32 }

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const secret = `{"kind": "Secret", "apiVersion": "v1", ` +
		`"metadata": {"name": %q, "resourceVersion": "1", "annotations": {%s}}}`
	w.Header().Set("Content-Type", "application/json")
	selected, isWatch := strings.CutPrefix(r.URL.Query().Get("fieldSelector"), "metadata.name=")
	switch name := path.Base(r.URL.Path); {
	case isWatch:
		s.watches.Add(1)
		_, _ = fmt.Fprintf(w, `{"type": "ADDED", "object": `+secret+"}\n", selected, "")
		_, _ = fmt.Fprintf(w, `{"type": "BOOKMARK", "object": `+secret+"}\n", "", `"k8s.io/initial-events-end": "true"`)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case name == "missing":
		w.WriteHeader(http.StatusNotFound)
	default:
		s.reads.Add(1)
		_, _ = fmt.Fprintf(w, secret, name, "")
	}
}

func TestOneClusterGetsABoundedNumberOfWatchesAndAllItsSecrets(t *testing.T) {
	api := &apiServer{}
	server := httptest.NewServer(api)
	defer server.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	core, err := corev1client.NewForConfig(&rest.Config{Host: server.URL, QPS: -1})
	require.NoError(t, err)
	watcher, cluster := New(ctx, core.RESTClient(), func(types.NamespacedName) {}), types.NamespacedName{
		Namespace: "team", Name: "logs",
	}
	var names []string
	for i := range 400 {
		names = append(names, fmt.Sprint("secret-", i))
	}

	found, err := watcher.Get(ctx, cluster, append(append(names, "missing"), names...))

	require.NoError(t, err)
	assert.Len(t, found, 400)
	require.EqualValues(t, 256, api.watches.Load())
	assert.EqualValues(t, 144, api.reads.Swap(0))

	t.Log("the others are read again a few at a time, once they are due")
	now := time.Now()
	polled := func(at time.Time) int32 {
		found, err := watcher.poll(ctx, cluster, names[256:], at)
		require.NoError(t, err)
		assert.Len(t, found, 144)
		return api.reads.Swap(0)
	}
	later := now.Add(time.Hour)
	assert.Equal(t, []int32{0, 50, 50, 44, 0}, []int32{
		polled(now.Add(-time.Hour)), polled(later), polled(later), polled(later), polled(later),
	})

	_, err = watcher.Get(ctx, cluster, nil)
	require.NoError(t, err)
	assert.Empty(t, watcher.watches)
	assert.Empty(t, watcher.polled)
}
