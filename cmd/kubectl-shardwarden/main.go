// Command kubectl-shardwarden is the client-side plugin, which kubectl runs as `kubectl shardwarden`.
package main

import (
	"context"
	"os"

	"github.com/shardwarden/shardwarden/internal/plugin"
)

func main() {
	os.Exit(plugin.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
