package searchapi

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

// These run on synctest's clock, which moves only while everything waits.

// node answers with what its reply makes, and counts the requests.
type node struct {
	reply    atomic.Pointer[func(context.Context) io.Reader]
	requests atomic.Int32
}

func (n *node) RoundTrip(request *http.Request) (*http.Response, error) {
	n.requests.Add(1)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser((*n.reply.Load())(request.Context()))}, nil
}

func guardedNode(quarantine *Quarantine, name string, reply func(context.Context) io.Reader) (*node, func() error) {
	n := &node{}
	n.reply.Store(&reply)
	client := quarantine.Guard(New(n, "http://"+name, engine.Release{}))
	return n, func() error { return client.call(context.Background(), http.MethodGet, "/", nil, nil, &struct{}{}) }
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

func healthy(context.Context) io.Reader { return strings.NewReader("{}") }

func hanging(ctx context.Context) io.Reader {
	return readerFunc(func([]byte) (int, error) { <-ctx.Done(); return 0, ctx.Err() })
}

func endless(context.Context) io.Reader {
	return readerFunc(func(buffer []byte) (int, error) { return len(buffer), nil })
}

func TestANodeThatHangsTakesItsCallersTimeOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quarantine := NewQuarantine()
		sick, ask := guardedNode(quarantine, "a", hanging)
		_, askOther := guardedNode(quarantine, "b", healthy)
		require.ErrorIs(t, ask(), context.DeadlineExceeded)

		for range 25 {
			asked := time.Now()
			require.ErrorIs(t, ask(), context.DeadlineExceeded)
			require.NoError(t, askOther())
			require.Equal(t, asked, time.Now())
			time.Sleep(1100 * time.Millisecond)
		}
		assert.EqualValues(t, 4, sick.requests.Load(), "one try at a time")

		sick.reply.Store(new(healthy))
		time.Sleep(requestTimeout)
		require.Error(t, ask(), "this one starts the try that ends well")
		synctest.Wait()
		assert.NoError(t, ask())
	})
}

func TestANodeThatFloodsIsLeftAloneForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sick, ask := guardedNode(NewQuarantine(), "a", endless)
		for range 3 * restAfterFlood / time.Second {
			require.EqualError(t, ask(), "GET /: unreadable reply: it is longer than 64 MiB")
			time.Sleep(time.Second)
		}
		assert.EqualValues(t, 3, sick.requests.Load())

		sick.reply.Store(new(healthy))
		require.Error(t, ask())
		synctest.Wait()
		assert.NoError(t, ask())
	})
}

func TestExplanationsAndReadsOfSnapshotsAreNotQuarantined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sick := &node{}
		sick.reply.Store(new(hanging))
		release, err := engine.Lookup(v1.OpenSearch, "2.19.1")
		require.NoError(t, err)
		client := NewQuarantine().Guard(New(sick, "http://a", release))
		explain := func() error { _, err := client.Explain(t.Context(), engine.CopyRef{}); return err }
		list := func() error { _, err := client.Repositories(t.Context()); return err }
		require.Error(t, explain())
		require.Error(t, list())

		sick.reply.Store(new(healthy))
		require.ErrorContains(t, explain(), "the reply has no state")
		assert.NoError(t, list())
	})
}

func TestAQuickFailureIsNotHeldAgainstANode(t *testing.T) {
	starting, ask := guardedNode(NewQuarantine(), "a", func(context.Context) io.Reader {
		return strings.NewReader("starting")
	})
	require.EqualError(t, ask(), "GET /: unreadable reply: it is not the JSON that an engine sends")
	starting.reply.Store(new(healthy))
	assert.NoError(t, ask())
}

func TestOnlyTwoLargeRepliesAreHeldAtOnceAndSmallOnesDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var beyondSmall atomic.Int32
		var asking sync.WaitGroup
		for range 20 {
			_, ask := guardedNode(NewQuarantine(), "a", func(ctx context.Context) io.Reader {
				counted := readerFunc(func([]byte) (int, error) { beyondSmall.Add(1); return 0, io.EOF })
				return io.MultiReader(io.LimitReader(endless(ctx), smallReplyBytes), counted, hanging(ctx))
			})
			asking.Go(func() { assert.Error(t, ask()) })
		}
		synctest.Wait()
		assert.EqualValues(t, 2, beyondSmall.Load())

		_, ask := guardedNode(NewQuarantine(), "b", healthy)
		asked := time.Now()
		require.NoError(t, ask())
		assert.Equal(t, asked, time.Now())
		asking.Wait()
	})
}

func TestALargeReplyArrivesWhole(t *testing.T) {
	for _, size := range []int{smallReplyBytes - 1, smallReplyBytes, smallReplyBytes + 1, 3 * smallReplyBytes} {
		sent, received := strings.Repeat("x", size-len(`""`)), ""
		require.NoError(t, decodeReply(t.Context(), strings.NewReader(`"`+sent+`"`), &received))
		assert.Len(t, received, len(sent))
	}
}
