package plugin

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/cli/overview"
	"github.com/shardwarden/shardwarden/internal/cli/screen"
)

// podInterval bounds how old the pods of a cluster can be whose status does not change.
const podInterval = 5 * time.Second

func statusCommand(kube connection) *cobra.Command {
	var watch, everywhere bool
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show a cluster's nodes, how far a change has come, and what it waits for",
		Long:  "Status shows one SearchCluster or, without a name, all of the namespace.",
		Example: "  kubectl shardwarden status logs --watch\n" +
			"  kubectl shardwarden status logs -o json | jq -r .blocker.message",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: kube.completeClusters,
		RunE: func(command *cobra.Command, arguments []string) error {
			if everywhere && len(arguments) > 0 {
				return errors.New("a cluster cannot be found by name in all namespaces; leave out the name, or use -n")
			}
			s, err := kube.open()
			if err != nil {
				return err
			}
			if everywhere {
				s.namespace = ""
			}
			source := &statusSource{session: s, names: arguments}
			if err := source.read(command.Context()); err != nil {
				return err
			}
			if watch {
				return watchStatus(command, source)
			}
			if wantsData(command) {
				return printData(command, source.data())
			}
			command.Print(source.page(command))
			return nil
		},
	}
	command.Flags().BoolVarP(&watch, "watch", "w", false, "keep it up to date until interrupted")
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "show the clusters of every namespace")
	return command
}

// statusSource reads overviews, and reuses what has not changed since the last time.
type statusSource struct {
	*session
	// names has one name or none.
	names     []string
	overviews []*overview.Cluster
	seen      map[types.UID]sighting
}

type sighting struct {
	at              time.Time
	resourceVersion string
	overview        *overview.Cluster
}

func (s *statusSource) read(ctx context.Context) error {
	clusters, err := s.clusters(ctx)
	if err != nil {
		return err
	}
	overviews, seen := []*overview.Cluster{}, map[types.UID]sighting{}
	for i := range clusters {
		cluster := &clusters[i]
		last := s.seen[cluster.UID]
		if last.resourceVersion != cluster.ResourceVersion || time.Since(last.at) > podInterval {
			pods := &corev1.PodList{}
			ofCluster := client.MatchingLabels{v1.ClusterLabel: cluster.Name}
			err := s.api.List(ctx, pods, client.InNamespace(cluster.Namespace), ofCluster)
			if apierrors.IsForbidden(err) {
				pods = nil // the status alone still says most of it
			} else if err != nil {
				return err
			}
			last = sighting{time.Now(), cluster.ResourceVersion, overview.Of(cluster, pods, last.overview)}
		}
		overviews, seen[cluster.UID] = append(overviews, last.overview), last
	}
	s.overviews, s.seen = overviews, seen
	return nil
}

func (s *statusSource) clusters(ctx context.Context) ([]v1.SearchCluster, error) {
	if len(s.names) > 0 {
		cluster, err := s.cluster(ctx, s.names[0])
		if err != nil {
			return nil, err
		}
		return []v1.SearchCluster{*cluster}, nil
	}
	var clusters v1.SearchClusterList
	err := s.api.List(ctx, &clusters, client.InNamespace(s.namespace))
	return clusters.Items, err
}

func (s *statusSource) data() any {
	if len(s.names) > 0 {
		return s.overviews[0]
	}
	return list[*overview.Cluster]{s.overviews}
}

func (s *statusSource) page(command *cobra.Command) *screen.Page {
	page := screen.For(command.OutOrStdout())
	s.render(page)
	return page
}

func (s *statusSource) render(page *screen.Page) {
	for _, cluster := range s.overviews {
		page.Gap()
		cluster.Render(page, time.Now())
	}
	switch {
	case len(s.overviews) > 0:
	case s.namespace == "":
		page.Words(screen.Plain.Of("No SearchCluster in any namespace."))
	default:
		page.Words(screen.Plain.Of("No SearchCluster in namespace "+s.namespace+"."), screen.Plain.Of("Look in all with -A."))
	}
}
