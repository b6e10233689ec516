package plugin

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
)

// verdict is what `check` and `plan` say of one object.
type verdict struct {
	// Kind is left out for a SearchCluster.
	Kind      string    `json:"kind,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	Admitted  bool      `json:"admitted"`
	Errors    []finding `json:"errors,omitempty"`
	Warnings  []finding `json:"warnings,omitempty"`
	// Steps is what the edit will do. Only `plan` knows it.
	Steps []string `json:"steps,omitempty"`
}

type finding struct {
	Rule    string `json:"rule,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

var ruledText = regexp.MustCompile(`(?s)^(?:((?:spec|metadata)\S*): )?(.*?)(?: \[([a-z-]+)\])?$`)

// findingIn takes apart the text that the webhook has made of a finding.
func findingIn(text string) finding {
	parts := ruledText.FindStringSubmatch(text)
	return finding{Field: parts[1], Message: parts[2], Rule: parts[3]}
}

func (f finding) String() string {
	text := f.Message
	if f.Field != "" {
		text = f.Field + ": " + text
	}
	if f.Rule != "" {
		text += " [" + f.Rule + "]"
	}
	return text
}

func (v verdict) title() string {
	return fmt.Sprintf("%s %.320q", cmp.Or(v.Kind, v1.Kind), strings.TrimPrefix(v.Namespace+"/"+v.Name, "/"))
}

// reportFindings uses the streams as kubectl does: warnings and refusals go to standard error.
func (v verdict) reportFindings(command *cobra.Command) {
	for _, warning := range v.Warnings {
		command.PrintErrln("Warning:", warning)
	}
	if !v.Admitted {
		command.PrintErrln(v.title(), "is refused:")
	}
	for _, refusal := range v.Errors {
		command.PrintErrln("*", refusal)
	}
}

func (v verdict) report(command *cobra.Command) {
	v.reportFindings(command)
	switch {
	case !v.Admitted:
	case len(v.Steps) == 0:
		command.Println(v.title(), "is admitted")
	default:
		command.Println(v.title(), "is admitted:")
		for _, step := range v.Steps {
			command.Println("*", screen.Harmless(step))
		}
	}
}

func reportVerdicts(command *cobra.Command, verdicts []verdict) error {
	var outcome error
	for _, v := range verdicts {
		if !wantsData(command) {
			v.report(command)
		}
		if !v.Admitted {
			outcome = errRefused
		}
	}
	if wantsData(command) {
		return cmp.Or(printData(command, list[verdict]{verdicts}), outcome)
	}
	return outcome
}
