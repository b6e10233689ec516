// Command rulesdoc prints the reference page of the admission rules.
package main

import (
	_ "embed"
	"log"
	"os"
	"text/template"

	"github.com/shardwarden/shardwarden/pkg/validate"
)

//go:embed rules.md.tmpl
var page string

func main() {
	if err := template.Must(template.New("rules").Parse(page)).Execute(os.Stdout, validate.Rules()); err != nil {
		log.Fatal(err)
	}
}
