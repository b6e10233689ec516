package plugin

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shardwarden/shardwarden/internal/cli/doctor"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
)

func doctorCommand(kube connection) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the operator's install, and say how to fix it",
		Long: "Doctor checks the CRD, the controller and its permissions, and the webhook and its certificate. " +
			"It changes nothing.\n" +
			"It exits with 0 if all is well, 1 if it finds a fault, and 2 if it finds none but could not check everything.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := kube.open()
			if err != nil {
				return err
			}
			report, err := doctor.Examine(command.Context(), s.api, s.namespace)
			if err != nil {
				return err
			}
			if wantsData(command) {
				return cmp.Or(printData(command, report), outcomeOf(report))
			}
			page := screen.For(command.OutOrStdout())
			renderReport(page, report)
			command.Print(page)
			return outcomeOf(report)
		},
	}
}

func outcomeOf(report doctor.Report) error {
	if report.Count(doctor.Failed) > 0 {
		return errRefused
	}
	if unknown := report.Count(doctor.Unknown); unknown > 0 {
		return fmt.Errorf("no fault was found, but %d of the checks could not be made", unknown)
	}
	return nil
}

func renderReport(page *screen.Page, report doctor.Report) {
	styles := map[doctor.State]screen.Style{
		doctor.OK: screen.Green, doctor.Warning: screen.Yellow,
		doctor.Unknown: screen.Yellow, doctor.Failed: screen.Red,
	}
	for _, result := range report.Checks {
		message := result.Message
		if result.Reason != "" {
			message += " [" + result.Reason + "]"
		}
		label := fmt.Sprintf("%-7s  %-11s", result.State, result.Check)
		page.Hanging(styles[result.State].Of(label), message)
		if result.Fix != "" {
			page.Hanging(screen.Bold.Of(fmt.Sprintf("%*s", len(label), "Fix:")), result.Fix)
		}
	}
}
