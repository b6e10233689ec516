// Command pilot-agent plays Istio in the test cluster: its injector, and the containers that the injector adds.
// It runs Istio's own code, but has no Envoy and redirects no traffic.
package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"istio.io/istio/pilot/pkg/request"
)

const usage = "usage: pilot-agent inject DIRECTORY | istio-iptables ... | proxy ... | " +
	"request --debug-port=PORT METHOD PATH"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pilot-agent:", err)
		os.Exit(1)
	}
}

// run takes the arguments that Istio's template gives its containers and their hook.
func run(arguments []string) error {
	switch {
	case len(arguments) == 2 && arguments[0] == "inject":
		return serveInjector(arguments[1])
	case len(arguments) > 0 && arguments[0] == "istio-iptables":
		return nil // there is no redirection to validate
	case len(arguments) > 0 && arguments[0] == "proxy":
		return runProxy()
	case len(arguments) == 4 && arguments[0] == "request":
		command := request.Command{
			Address: "127.0.0.1:" + strings.TrimPrefix(arguments[1], "--debug-port="),
			Client:  &http.Client{Timeout: time.Minute},
		}
		return command.Do(arguments[2], arguments[3], "")
	}
	return errors.New(usage)
}
