package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	maxDuration = 30 * time.Minute
	pause       = 100 * time.Millisecond
	maxFailures = 20
)

// traffic writes to and searches indices through a Service, and never retries.
type traffic struct {
	service string
	stop    context.CancelFunc
	loops   sync.WaitGroup

	mutex        sync.Mutex
	acknowledged map[string][]string
	report       report
}

type report struct {
	Writes, Searches, Failed, Lost int
	Failures                       []string
}

// serveTraffic is steered over HTTP: /start?index=NAME adds an existing index, and /stop ends the
// traffic, looks up every acknowledged write, and reports.
func serveTraffic(ctx context.Context, service string) error {
	running, stop := context.WithTimeout(ctx, maxDuration)
	defer stop()
	t := &traffic{
		service: service, stop: stop, acknowledged: map[string][]string{},
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/start", func(_ http.ResponseWriter, request *http.Request) {
		index := request.URL.Query().Get("index")
		t.loops.Go(func() { t.loop(ctx, running, index, t.write) })
		t.loops.Go(func() { t.loop(ctx, running, index, t.search) })
	})
	routes.HandleFunc("/stop", func(response http.ResponseWriter, _ *http.Request) {
		if err := t.finish(ctx); err != nil {
			http.Error(response, err.Error(), http.StatusBadGateway)
			return
		}
		_ = json.NewEncoder(response).Encode(t.report)
	})
	routes.HandleFunc("/relay/", relay)
	server := &http.Server{Addr: ":8080", Handler: routes, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return server.ListenAndServe()
}

func (t *traffic) loop(ctx, running context.Context, index string, request func(context.Context, string, int) error) {
	for number := 0; running.Err() == nil; number++ {
		began := time.Now()
		if err := request(ctx, index, number); err != nil {
			failure := fmt.Sprintf("%s, after %.1f s: %s", began.Format(time.TimeOnly), time.Since(began).Seconds(), err)
			t.note(func() {
				if t.report.Failed++; len(t.report.Failures) < maxFailures {
					t.report.Failures = append(t.report.Failures, failure)
				}
			})
		}
		time.Sleep(pause)
	}
}

func (t *traffic) note(change func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	change()
}

func (t *traffic) write(ctx context.Context, index string, number int) error {
	id := strconv.Itoa(number)
	document := map[string]int{"number": number}
	if err := t.call(ctx, http.MethodPut, "/"+index+"/_doc/"+id, document, &struct{}{}); err != nil {
		return err
	}
	t.note(func() {
		t.report.Writes++
		t.acknowledged[index] = append(t.acknowledged[index], id)
	})
	return nil
}

func (t *traffic) search(ctx context.Context, index string, _ int) error {
	var reply struct {
		Shards struct{ Total, Successful int } `json:"_shards"`
	}
	if err := t.call(ctx, http.MethodPost, "/"+index+"/_search", map[string]int{"size": 0}, &reply); err != nil {
		return err
	}
	if reply.Shards.Successful < reply.Shards.Total {
		return fmt.Errorf("a search of %s reached %d of %d shards", index, reply.Shards.Successful, reply.Shards.Total)
	}
	t.note(func() { t.report.Searches++ })
	return nil
}

func (t *traffic) finish(ctx context.Context) error {
	t.stop()
	t.loops.Wait()
	t.report.Lost = 0
	for index, ids := range t.acknowledged {
		for batch := range slices.Chunk(ids, 1000) {
			var reply struct{ Docs []struct{ Found bool } }
			query := map[string][]string{"ids": batch}
			if err := t.call(ctx, http.MethodPost, "/"+index+"/_mget?_source=false", query, &reply); err != nil {
				return err
			}
			t.report.Lost += len(batch)
			for _, document := range reply.Docs {
				if document.Found {
					t.report.Lost--
				}
			}
		}
	}
	return nil
}

func (t *traffic) call(ctx context.Context, method, path string, body, result any) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	response, err := send(ctx, t.service, mountedLogin(), method, path, payload)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: HTTP %d: %.400s (%w)", method, path, response.StatusCode, reply, err)
	}
	return json.Unmarshal(reply, result)
}
