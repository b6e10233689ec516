package main

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shardwarden/shardwarden/pkg/engine"
	"github.com/shardwarden/shardwarden/test/sim/search"
)

type modelledPod struct{ Name, UID, IP string }

// serveEngines runs the simulator's model of a node at each pod's address. fleet is JSON: the pods, by cluster.
func serveEngines(ctx context.Context, fleet string) error {
	var clusters map[string][]modelledPod
	if err := json.Unmarshal([]byte(fleet), &clusters); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, maxDuration)
	defer cancel()
	servers, ctx := errgroup.WithContext(ctx)
	for _, pods := range clusters {
		nodes, err := formCluster(pods)
		if err != nil {
			return err
		}
		var oneAtATime sync.Mutex
		for i, node := range nodes {
			server := &http.Server{Addr: net.JoinHostPort(pods[i].IP, "9200"), ReadHeaderTimeout: time.Minute}
			server.Handler = http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
				oneAtATime.Lock()
				defer oneAtATime.Unlock()
				node.ServeHTTP(reply, request)
			})
			context.AfterFunc(ctx, func() { _ = server.Close() })
			servers.Go(server.ListenAndServe)
		}
	}
	return servers.Wait()
}

func formCluster(pods []modelledPod) (nodes []*search.Node, err error) {
	network := &search.Network{Now: time.Now, Happens: func() bool { return true }, Pick: rand.IntN}
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	for _, pod := range pods {
		node, err := network.Start(search.Release{OpenSearch: true, Version: search.ParseVersion("2.19.1")}, search.Settings{
			"node.name": {pod.Name}, "cluster.initial_master_nodes": names,
			"node.attr." + engine.NameAttribute: {pod.Name}, "node.attr." + engine.PodAttribute: {pod.UID},
		}, &search.Disk{Capacity: 1})
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	for range 10 { // enough to elect a master, join it, and settle the votes
		network.Step()
	}
	return nodes, nil
}
