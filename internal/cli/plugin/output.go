package plugin

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

const outputFlag, asJSON, asYAML = "output", "json", "yaml"

// format is the value of -o. It is empty for text.
type format string

func (f *format) String() string { return string(*f) }

func (*format) Type() string { return "format" }

func (f *format) Set(value string) error {
	if !slices.Contains([]string{asJSON, asYAML, ""}, value) {
		return errors.New("use json or yaml")
	}
	*f = format(value)
	return nil
}

func addOutputFlag(command *cobra.Command) {
	command.Flags().VarP(new(format), outputFlag, "o", "json or yaml")
	formats := cobra.FixedCompletions([]string{asJSON, asYAML}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(outputFlag, formats)
}

func formatOf(command *cobra.Command) string { return command.Flag(outputFlag).Value.String() }

func wantsData(command *cobra.Command) bool { return formatOf(command) != "" }

// list is the output of a command that can have several results.
type list[T any] struct {
	Items []T `json:"items"`
}

func printData(command *cobra.Command, data any) error {
	if formatOf(command) == asYAML {
		text, err := yaml.Marshal(data)
		if err == nil {
			_, err = command.OutOrStdout().Write(append([]byte("---\n"), text...))
		}
		return err
	}
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(data)
}
