package plugin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// completionTimeout is as long as somebody waits after a tab.
const completionTimeout = 3 * time.Second

func (c connection) completeClusters(
	command *cobra.Command, given []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	if len(given) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return c.completeNames(command.Context(), &v1.SearchClusterList{}, prefix)
}

// completePods offers the pods of the cluster that has been named.
func (c connection) completePods(
	command *cobra.Command, given []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	if len(given) != 1 {
		return c.completeClusters(command, given, prefix)
	}
	return c.completeNames(command.Context(), &corev1.PodList{}, prefix, client.MatchingLabels{v1.ClusterLabel: given[0]})
}

func (c connection) completeNamespaces(
	command *cobra.Command, _ []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	return c.completeNames(command.Context(), &corev1.NamespaceList{}, prefix)
}

// completeNames offers nothing after an error, which has no place to be shown.
func (c connection) completeNames(
	ctx context.Context, objects client.ObjectList, prefix string, options ...client.ListOption,
) ([]string, cobra.ShellCompDirective) {
	s, err := c.openWith(completionTimeout)
	if err == nil {
		err = s.api.List(ctx, objects, append(options, client.InNamespace(s.namespace))...)
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var found []string
	_ = meta.EachListItem(objects, func(item runtime.Object) error {
		found = append(found, item.(client.Object).GetName())
		return nil
	})
	return startingWith(prefix, found)
}

func (c connection) completeContexts(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	config, _ := c.flags.ToRawKubeConfigLoader().RawConfig()
	return startingWith(prefix, slices.Sorted(maps.Keys(config.Contexts)))
}

func startingWith(prefix string, names []string) ([]string, cobra.ShellCompDirective) {
	differs := func(name string) bool { return !strings.HasPrefix(name, prefix) }
	return slices.DeleteFunc(names, differs), cobra.ShellCompDirectiveNoFileComp
}
