package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardwarden/shardwarden/pkg/engine"
)

// Disk is a node's data directory.
type Disk struct {
	// Capacity is that of the file system, in GiB: for an emptyDir it is the host's, whatever the size limit.
	// Other is what other programs take of it.
	Capacity, Other int
	// NodeID is made by the first node that starts on the disk.
	NodeID string
	// Version is the newest that has started on the disk.
	Version Version
	// Cluster is the one that the disk's node has joined, and the only one that it will join.
	Cluster *Cluster
	// term is that of the latest master that the node has followed.
	term int
	// writes is how many of each shard's writes the disk has.
	writes map[*Shard]int
}

// Current reports whether the disk has every acknowledged write of a shard.
func (d *Disk) Current(shard *Shard) bool {
	writes, held := d.writes[shard]
	return held && writes == shard.acknowledged
}

// Stored is the GiB of shard data on the disk, with the old copies that the engine has yet to delete.
func (d *Disk) Stored() (size int) {
	for shard := range d.writes {
		size += shard.Index.ShardSize
	}
	return size
}

// Node is a running engine process.
type Node struct {
	Release
	Name                     string
	Disk                     *Disk
	Roles                    []string
	Master, VotingOnly, Data bool
	// Busy means that the node runs a task, which only a shutdown record makes it hand over.
	Busy bool

	attributes            map[string]string
	initialMasterNodes    []string
	allocation, awareness string
	// ownMinimum is minimum_master_nodes from the config file, and toldMinimum from the cluster.
	ownMinimum, toldMinimum int
	reported                engine.Version
	// member is set while the node is in its cluster's state, and warm once it has been.
	member, warm bool
	// side is shared by the nodes that can reach each other.
	side int
	// ended is when the process did, and zero while it runs.
	ended time.Time
}

// Joined reports whether the node, which may be nil, is in a cluster that has a master.
func (n *Node) Joined() bool {
	return n != nil && n.member && n.running() && n.Disk.Cluster.Elected != nil
}

func (n *Node) running() bool { return n.ended.IsZero() }

// Network is the running nodes, which reach each other unless they are cut off.
type Network struct {
	// Now is the time, and Happens says whether something that is due happens in this step.
	Now     func() time.Time
	Happens func() bool
	// Pick returns a number below n.
	Pick func(n int) int

	Nodes []*Node
	// Clusters lists every cluster that has ever formed, the latest last.
	Clusters  []*Cluster
	ids, cuts int
	// VendorPlugins has an elected master of OpenSearch 2.x store a setting that 3.x does not know.
	VendorPlugins bool
	// Stores is the snapshot repositories, which outlive a cluster.
	Stores Stores
}

func (w *Network) newID(kind string) string {
	w.ids++
	return kind + "-" + strconv.Itoa(w.ids)
}

// ErrDowngrade is why a node does not start on data from a newer version.
var ErrDowngrade = errors.New("cannot downgrade a node")

// Start runs a node on a disk, or returns the fatal line of its log.
func (w *Network) Start(release Release, settings Settings, disk *Disk) (*Node, error) {
	node := &Node{
		Release: release, Disk: disk, attributes: map[string]string{}, reported: engine.VersionOf(release.Version.String()),
	}
	if err := node.configure(settings); err != nil {
		return nil, err
	}
	if err := node.open(); err != nil {
		return nil, err
	}
	if disk.NodeID == "" {
		disk.NodeID, disk.writes = w.newID("node"), map[*Shard]int{}
	}
	if disk.Cluster != nil {
		w.Notice() // the master never has two nodes of one ID
	}
	disk.Version = release.Version
	w.Nodes = append(w.Nodes, node)
	return node, nil
}

func (n *Node) configure(settings Settings) (err error) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value := settings[key]
		switch attribute, isAttribute := strings.CutPrefix(key, "node.attr."); {
		case isAttribute:
			n.attributes[attribute] = value[0]
		case !n.knowsSetting(key):
			return fmt.Errorf("unknown setting [%s]", key)
		case key == "node.name":
			n.Name = value[0]
		case key == allocationEnable:
			n.allocation = value[0]
		case key == awarenessAttributes:
			n.awareness = strings.Join(value, ",")
		case key == minimumMasters:
			if n.ownMinimum, err = strconv.Atoi(value[0]); err != nil {
				return fmt.Errorf("failed to parse value [%s] for setting [%s]", value[0], key)
			}
		case strings.HasPrefix(key, "cluster.initial_"):
			n.initialMasterNodes = value
		}
	}
	n.Roles, err = settings.roles(n.Release)
	for _, role := range n.Roles {
		n.Master = n.Master || role == "master" || role == "cluster_manager"
		n.VotingOnly = n.VotingOnly || role == "voting_only"
		n.Data = n.Data || strings.HasPrefix(role, "data")
	}
	return err
}

func (n *Node) open() error {
	switch disk := n.Disk; {
	case disk.Version > n.Version:
		return fmt.Errorf("%w from version [%s] to version [%s]", ErrDowngrade, disk.Version, n.Version)
	case !n.Data && len(disk.writes) > 0:
		return errors.New("node does not have the data role but has shard data")
	case disk.Cluster != nil && (n.Data || n.Master):
		for _, index := range disk.Cluster.Indices {
			if index.Created.major() < n.Version.major()-1 {
				return fmt.Errorf("the index [%s] was created with version [%s]", index.Name, index.Created)
			}
		}
	}
	return nil
}

// Stop ends a node's process. Its peers notice at once, as they do when a connection closes.
func (w *Network) Stop(node *Node) {
	w.end(node)
	if node.member {
		node.Disk.Cluster.leave(node)
	}
}

func (w *Network) end(node *Node) {
	node.ended = w.Now()
	w.Nodes = slices.DeleteFunc(w.Nodes, func(other *Node) bool { return other == node })
}

// Step lets every cluster take its next steps.
func (w *Network) Step() {
	w.bootstrap()
	for _, cluster := range w.Clusters {
		if cluster.awaitsTimeout() {
			continue
		}
		if cluster.Elected == nil && cluster.Zen {
			cluster.electByCount()
		}
		if cluster.Elected == nil && !cluster.Zen {
			cluster.elect()
		}
		if cluster.Elected != nil {
			cluster.admit()
			cluster.reconfigure()
			cluster.expandReplicas()
			cluster.allocate()
			cluster.runPlugins()
			cluster.handOverTasks()
			cluster.stepBackups()
		}
	}
}

// bootstrap forms a cluster once a node finds no master, and a majority of those on its list.
func (w *Network) bootstrap() {
	if slices.ContainsFunc(w.Clusters, func(c *Cluster) bool { return c.Elected != nil }) {
		return
	}
	if slices.ContainsFunc(w.Nodes, (*Node).zenMaster) {
		w.formByCount()
		return
	}
	// A master that has the data of a cluster without voters gives that cluster its first ones.
	zenMaster := func(n *Node) bool { return n.Master && n.Disk.Cluster != nil && n.Disk.Cluster.Zen }
	if slices.ContainsFunc(w.Nodes, zenMaster) {
		return
	}
	blank := func(n *Node) bool { return n.Master && n.Disk.Cluster == nil }
	for _, node := range w.Nodes {
		if !blank(node) || node.VotingOnly {
			continue
		}
		found := slices.DeleteFunc(slices.Clone(w.Nodes), func(n *Node) bool {
			return !blank(n) || !n.reaches(node) || !slices.Contains(node.initialMasterNodes, n.Name)
		})
		if 2*len(found) <= len(node.initialMasterNodes) || !w.Happens() {
			continue
		}
		cluster := &Cluster{network: w, UUID: w.newID("cluster"), Persistent: map[string]string{}}
		for _, founder := range found {
			founder.Disk.Cluster = cluster
			cluster.Voters = append(cluster.Voters, founder.Disk.NodeID)
		}
		w.Clusters = append(w.Clusters, cluster)
		return
	}
}
