package feature

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/shardwarden/shardwarden/api/v1"
	"github.com/shardwarden/shardwarden/internal/controller/engineclient"
	"github.com/shardwarden/shardwarden/internal/controller/executor"
	"github.com/shardwarden/shardwarden/internal/server/observe"
	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/pkg/podtemplate"
	"github.com/shardwarden/shardwarden/pkg/searchapi"
)

// Connection leads to one node of the cluster that holds the data.
type Connection struct {
	*searchapi.Client
	// Release has the lowest version that a node runs.
	Release engine.Release
	// Pods is all of the cluster's.
	Pods []corev1.Pod
	// Anonymous is a client for the same node that is not logged in. It is nil without security.
	Anonymous *searchapi.Client
	Close     func()
}

// Open returns an error that can stand in a status. It makes no call to a cluster that is known not to answer.
func (e Env) Open(ctx context.Context, cluster *Cluster) (*Connection, error) {
	switch health := cluster.Status.Health; {
	case cluster.Status.Phase == v1.PhaseHibernated || cluster.Status.Phase == v1.PhaseHibernating:
		return nil, errors.New("the cluster is hibernated")
	case cluster.InForce == nil || cluster.Record.ClusterUUID == "":
		return nil, errors.New("the cluster has yet to form")
	case health == "" || health == v1.HealthUnknown:
		return nil, errors.New("the cluster does not answer, and its own status says why")
	}
	release, err := engine.Lookup(cluster.InForce.Engine, cmp.Or(cluster.Status.Version, cluster.InForce.Version))
	if err != nil {
		return nil, err
	}
	nodes, err := observe.Cached(e.Client, cluster.SearchCluster).Nodes(ctx)
	if err != nil {
		return nil, err
	}
	var access engineclient.Access
	access.Use(e.Secret(ctx, cluster, names.AuthoritySecret(cluster.Name)))
	failure := errors.New("no node is running")
	for _, pod := range access.Contacts(nodes.Pods) {
		connection := &Connection{
			Client: e.Connect(pod, release, access.Transport(pod)), Release: release, Pods: nodes.Pods, Close: access.Close,
		}
		if failure = connection.identify(ctx, cluster.Record.ClusterUUID); failure != nil {
			continue
		}
		if podtemplate.Secured(pod) {
			connection.Anonymous = e.Connect(pod, release, access.Anonymous())
		}
		return connection, nil
	}
	access.Close()
	return nil, failure
}

func (c *Connection) identify(ctx context.Context, uuid string) error {
	var reply struct {
		UUID string `json:"cluster_uuid"`
	}
	// Early 6.x releases name the cluster only at their root, which minimal builds of 8.x lack.
	path, query := "/", url.Values{}
	if c.Release.Has(engine.Voting) {
		path, query = "/_cluster/state/version", url.Values{c.Release.MasterWord() + "_timeout": {"5s"}}
	}
	if err := c.Call(ctx, http.MethodGet, path, query, nil, &reply); err != nil {
		return errors.New("no node answers: " + executor.WithoutAddresses(err))
	}
	if reply.UUID != uuid {
		return errors.New("the nodes are not those of cluster " + uuid)
	}
	return nil
}
