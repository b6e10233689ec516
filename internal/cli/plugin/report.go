package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/report"
)

type reported struct {
	File string `json:"file"`
	// Missing says what could not be read, and why.
	Missing []string `json:"missing"`
}

func reportCommand(kube connection) *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "report NAME",
		Short: "Write one archive with a cluster's objects, events, logs and diagnostics, and no secret",
		Long: "Report writes what somebody needs in order to help with a cluster. It changes nothing.\n" +
			"What you may not read, or what does not answer, is left out and listed.",
		Example:           "  kubectl shardwarden report logs",
		ValidArgsFunction: kube.completeClusters,
		RunE: func(command *cobra.Command, arguments []string) error {
			s, err := kube.openForOneCluster(command, arguments)
			if err != nil {
				return err
			}
			cluster, err := s.cluster(command.Context(), arguments[0])
			if err != nil {
				return err
			}
			result := reported{File: cmp.Or(file, cluster.Name+"-"+time.Now().UTC().Format("20060102-150405")+".tar.gz")}
			if result.Missing, err = s.writeReport(command.Context(), cluster, result.File); err != nil {
				return err
			}
			if wantsData(command) {
				return printData(command, result)
			}
			for _, missing := range result.Missing {
				command.PrintErrln("Warning: left out", missing)
			}
			command.Println("Wrote", result.File+". It names your indices and hosts, so look through it before you share it.")
			return nil
		},
	}
	command.Flags().StringVar(&file, "file", "", "the archive to write, which must not exist; NAME-TIME.tar.gz by default")
	return command
}

func (s *session) writeReport(ctx context.Context, cluster *v1.SearchCluster, path string) ([]string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --file", err)
	}
	missing, err := report.Write(ctx, file, s.api, s.config, cluster)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return missing, nil
}
