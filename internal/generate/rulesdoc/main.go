// Command rulesdoc prints the reference page of the admission rules.
package main

import (
	_ "embed"
	"log"
	"os"
	"text/template"

	"github.com/shardwarden/shardwarden/internal/shared/searchconfig"
	"github.com/shardwarden/shardwarden/pkg/validate"
)

//go:embed rules.md.tmpl
var page string

func main() {
	rules := map[string]any{"Cluster": validate.Rules(), "Config": searchconfig.Rules}
	if err := template.Must(template.New("rules").Parse(page)).Execute(os.Stdout, rules); err != nil {
		log.Fatal(err)
	}
}
