package plugin

import (
	"bufio"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const yesFlag = "yes"

func addYesFlag(command *cobra.Command) {
	command.Flags().BoolP(yesFlag, "y", false, "do not ask before stopping or deleting anything")
}

// confirm asks on the standard error, so that -o stays readable. Anything but a yes, and so no input at all, refuses.
func confirm(command *cobra.Command, question string) error {
	if yes, _ := command.Flags().GetBool(yesFlag); yes {
		return nil
	}
	if ask(command, question) {
		return nil
	}
	command.PrintErrln("Nothing was changed. A script can pass --yes.")
	return errRefused
}

// ask leaves the lines after the answer for the next question.
func ask(command *cobra.Command, question string) bool {
	input := bufio.NewReader(command.InOrStdin())
	command.SetIn(input)
	command.PrintErr(question + " [y/N] ")
	answer, _ := input.ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
