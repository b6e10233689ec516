//go:build e2e && long

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// server is a process of the operator's, as the kernel sees it. The cluster's node must be on this Linux machine.
type server struct {
	t testing.TB
	// directory is the process's in /proc.
	pod, directory string
}

// freshOperator starts one new controller and one new webhook, so that their peaks are this benchmark's.
func freshOperator(t testing.TB) (controller, webhook server) {
	t.Helper()
	require.NoError(t, install(t.Context(), "install.yaml"))
	kubectl(t, "-n", operatorNamespace, "scale", "deployment/shardwarden-webhook", "--replicas=1")
	t.Cleanup(func() { kubectl(t, "-n", operatorNamespace, "scale", "deployment/shardwarden-webhook", "--replicas=2") })
	controller, webhook = onlyServer(t, "controller"), onlyServer(t, "webhook")
	eventually(t, "the controller leads", func(collect *assert.CollectT) {
		assert.Contains(collect, kubectl(t, "-n", operatorNamespace, "logs", controller.pod), "Starting workers")
	})
	return controller, webhook
}

func onlyServer(t testing.TB, component string) server {
	t.Helper()
	found, container := server{t: t}, ""
	eventually(t, "one "+component+" runs", func(collect *assert.CollectT) {
		pods := operatorPods(t.Context(), collect, component)
		require.Len(collect, pods, 1)
		for name, pod := range pods {
			_, container, _ = strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
			found.pod = name
		}
	})
	files, err := filepath.Glob("/proc/[0-9]*/cgroup")
	require.NoError(t, err)
	i := slices.IndexFunc(files, func(file string) bool {
		groups, _ := os.ReadFile(file) // the process may have ended
		return strings.Contains(string(groups), container)
	})
	require.GreaterOrEqual(t, i, 0, "the process of pod %s is not on this machine", found.pod)
	found.directory = filepath.Dir(files[i])
	return found
}

// read fails if the process has ended, so no figure can be that of a successor.
func (s server) read(file string) string {
	text, err := os.ReadFile(filepath.Join(s.directory, file))
	require.NoError(s.t, err)
	return string(text)
}

func (s server) sum(text, pattern string) (sum float64) {
	matches := regexp.MustCompile(`(?m)`+pattern).FindAllStringSubmatch(text, -1)
	require.NotEmpty(s.t, matches, pattern)
	for _, match := range matches {
		value, err := strconv.ParseFloat(match[1], 64)
		require.NoError(s.t, err)
		sum += value
	}
	return sum
}

// peakMiB is the most that has been resident, the program's own pages included.
func (s server) peakMiB() float64 { return s.sum(s.read("status"), `^VmHWM:\s+(\d+) kB`) / 1024 }

// programMiB is the resident pages of the program's file, which the kernel can take back.
func (s server) programMiB() float64 { return s.sum(s.read("status"), `^RssFile:\s+(\d+) kB`) / 1024 }

func (s server) cpuSeconds() float64 {
	const ticksPerSecond = 100
	stat := s.read("stat")
	return (s.sum(stat, `\) (?:\S+ ){11}(\d+)`) + s.sum(stat, `\) (?:\S+ ){12}(\d+)`)) / ticksPerSecond
}

// admissionSeconds is the time spent in both webhooks, and validated how many writes have passed through them.
func (s server) admissionSeconds() (seconds, validated float64) {
	metrics, err := clientset.CoreV1().Pods(operatorNamespace).ProxyGet("http", s.pod, "8080", "/metrics", nil).
		DoRaw(context.WithoutCancel(s.t.Context()))
	require.NoError(s.t, err)
	const series = `controller_runtime_webhook_latency_seconds`
	// A series appears with its first request.
	text := fmt.Sprintf("%[1]s_sum{} 0\n%[1]s_count{webhook=\"/validate\"} 0\n%s", series, metrics)
	return s.sum(text, `^`+series+`_sum\{.*\} (\S+)`), s.sum(text, `^`+series+`_count\{webhook="/validate"\} (\S+)`)
}

// operatorWrites lists what the API server's audit log has of the operator asking to store something, but
// for its lease.
func operatorWrites(t testing.TB, from time.Time) (writes []string) {
	t.Helper()
	// The API server rotates the file.
	files, err := filepath.Glob(strings.TrimSuffix(os.Getenv("SHARDWARDEN_AUDIT_LOG"), ".log") + "*.log")
	require.NoError(t, err)
	requests := 0
	for _, name := range files {
		file, err := os.Open(name)
		require.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var event struct {
				Verb, RequestURI         string
				RequestReceivedTimestamp time.Time
				ObjectRef                struct{ Resource string }
			}
			if !strings.Contains(lines.Text(), `"username":"system:serviceaccount:`+operatorNamespace+`:`) ||
				json.Unmarshal(lines.Bytes(), &event) != nil || event.RequestReceivedTimestamp.Before(from) {
				continue
			}
			requests++
			// A review of rights is sent as a create, and stores nothing.
			if resource := event.ObjectRef.Resource; !slices.Contains([]string{"get", "list", "watch"}, event.Verb) &&
				resource != "leases" && !strings.HasSuffix(resource, "accessreviews") {
				writes = append(writes, event.Verb+" "+event.RequestURI)
			}
		}
	}
	require.Positive(t, requests, "the audit log lacks even the lease's renewals")
	return writes
}
