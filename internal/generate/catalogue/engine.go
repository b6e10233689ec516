package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"
)

const startTimeout = 5 * time.Minute

// installation is an engine and the JDK that runs it.
type installation struct{ product, home, jdk string }

func install(ctx context.Context, product, tool string) (installation, error) {
	command := exec.CommandContext(ctx, "hack/tools", tool)
	command.Stderr = os.Stderr
	bin, err := command.Output()
	prefix := filepath.Dir(strings.TrimSpace(string(bin)))
	return installation{product, filepath.Join(prefix, "libexec", product), filepath.Join(prefix, "lib", "jvm")}, err
}

// start runs a scratch copy of the engine until it has listed its settings, or has failed.
func (in installation) start(
	ctx context.Context, extra map[string]any,
) (listed map[string]any, output string, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	home, err := os.MkdirTemp("", "shardwarden-catalogue")
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = os.RemoveAll(home) }()
	port, err := freePort(ctx)
	if err != nil {
		return nil, "", err
	}
	if err := in.copyTo(home, port, extra); err != nil {
		return nil, "", err
	}

	var printed bytes.Buffer
	command := in.command(ctx, home)
	command.Stdout, command.Stderr = &printed, &printed
	if err := command.Start(); err != nil {
		return nil, "", err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			return nil, printed.String() + logsIn(home), errors.Join(errors.New("the engine stopped"), err)
		case <-time.After(time.Second):
			if listed, err := listSettings(ctx, port); err == nil {
				cancel()
				<-ended
				return listed, "", nil
			}
		}
	}
}

func (in installation) copyTo(home string, port int, extra map[string]any) error {
	if err := os.CopyFS(home, os.DirFS(in.home)); err != nil {
		return err
	}
	settings := map[string]any{"network.host": "127.0.0.1", "http.port": port, "discovery.type": "single-node"}
	if _, err := os.Stat(filepath.Join(home, "modules", "x-pack-security")); err == nil {
		settings["xpack.security.enabled"] = false
	}
	maps.Copy(settings, extra)
	text, err := yaml.Marshal(settings)
	return errors.Join(err, os.MkdirAll(filepath.Join(home, "plugins"), 0o755),
		os.WriteFile(filepath.Join(home, "config", in.product+".yml"), text, 0o644))
}

func (in installation) command(ctx context.Context, home string) *exec.Cmd {
	arguments := []string{"bash", filepath.Join(home, "bin", in.product)}
	if os.Geteuid() == 0 { // the engines refuse to run as root
		arguments = append([]string{"unshare", "--user", "--map-user=1000", "--map-group=1000"}, arguments...)
	}
	const options = "-Xms384m -Xmx384m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "JAVA_HOME=" + in.jdk, "ES_JAVA_HOME=" + in.jdk,
		"ES_JAVA_OPTS=" + options, "OPENSEARCH_JAVA_OPTS=" + options,
	}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 30 * time.Second
	return command
}

// logsIn reads the log files, because the console leaves out all but the first unknown setting.
func logsIn(home string) string {
	var text strings.Builder
	files, _ := filepath.Glob(filepath.Join(home, "logs", "*search.log")) // the pattern is well formed
	for _, file := range files {
		if data, err := os.ReadFile(file); err == nil {
			text.Write(data)
		}
	}
	return text.String()
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func listSettings(ctx context.Context, port int) (map[string]any, error) {
	url := fmt.Sprintf("http://127.0.0.1:%d/_cluster/settings?include_defaults&flat_settings", port)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Defaults map[string]any }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	if len(answer.Defaults) == 0 {
		return nil, fmt.Errorf("no settings yet: %s", response.Status)
	}
	return answer.Defaults, nil
}
