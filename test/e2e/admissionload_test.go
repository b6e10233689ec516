//go:build e2e && long

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

const (
	// An edit makes one request to each of the two webhooks.
	requestsPerEdit = 2
	// The load ends by itself after loadLimit, and gives each edit admissionTimeout.
	loadLimit        = 3 * time.Minute
	admissionTimeout = 15 * time.Second
)

// admissionLoad sends dry-run edits on a fixed schedule, whether or not the earlier ones have been answered.
type admissionLoad struct {
	started  time.Time
	end      context.CancelFunc
	requests sync.WaitGroup

	mutex  sync.Mutex
	report admissionReport
}

type admissionReport struct {
	sent     int
	failures []string
	// elapsed ends with the last answer, so that a backlog lowers the rate.
	elapsed time.Duration
	// slowest counts from when a request was due, so that it includes any delay in sending.
	slowest time.Duration
}

func (r admissionReport) rate() float64 { return float64(r.sent*requestsPerEdit) / r.elapsed.Seconds() }

// startAdmissionLoad makes the API server send the webhooks that many requests a second.
func (c *cluster) startAdmissionLoad(rate int) *admissionLoad {
	c.t.Helper()
	// The two more edits are a margin, since the time for the last answer counts against the rate.
	interval := time.Second / time.Duration(rate/requestsPerEdit+2)
	// Unlike client-go's REST client, this one neither throttles nor retries.
	sender, err := rest.HTTPClientFor(restConfig)
	require.NoError(c.t, err)
	address := fmt.Sprintf("%s/apis/%s/namespaces/%s/searchclusters/%s?dryRun=All",
		restConfig.Host, v1.GroupVersion, c.namespace, clusterName)
	ctx := c.t.Context()
	running, end := context.WithCancel(ctx)
	load := &admissionLoad{started: time.Now(), end: end}
	load.requests.Go(func() {
		for since := time.Duration(0); since < loadLimit && running.Err() == nil; since += interval {
			due := load.started.Add(since)
			time.Sleep(time.Until(due))
			load.requests.Go(func() { load.note(due, dryRunEdit(ctx, sender, address)) })
		}
	})
	c.t.Cleanup(load.requests.Wait)
	return load
}

// dryRunEdit fails unless the edit is admitted after all checks, with the preview that only the webhook can give.
func dryRunEdit(ctx context.Context, sender *http.Client, address string) error {
	ctx, cancel := context.WithTimeout(ctx, admissionTimeout)
	defer cancel()
	patch := strings.NewReader(`{"spec": {"changeBudget": {"maxSurge": 1}}}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPatch, address, patch)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/merge-patch+json")
	response, err := sender.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d: %.400s", response.StatusCode, reply)
	}
	warnings := strings.Join(response.Header.Values("Warning"), "; ")
	if !strings.Contains(warnings, "preview: nothing restarts") || strings.Contains(warnings, "not fully checked") {
		return fmt.Errorf("admitted with the warnings %.400s", warnings)
	}
	return nil
}

func (l *admissionLoad) note(due time.Time, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.report.sent++
	l.report.elapsed, l.report.slowest = time.Since(l.started), max(l.report.slowest, time.Since(due))
	if err != nil {
		l.report.failures = append(l.report.failures, time.Now().Format(time.TimeOnly)+" "+err.Error())
	}
}

// finish ends the load, and waits for the answers that are still due.
func (l *admissionLoad) finish() admissionReport {
	l.end()
	l.requests.Wait()
	return l.report
}
