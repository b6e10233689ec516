package search

import (
	"cmp"
	"errors"
	"slices"
)

const maxExclusions = 10

// Cluster is the state that a cluster's masters agree on.
type Cluster struct {
	UUID string
	// Elected is nil while there is no master.
	Elected *Node
	Members []*Node
	// Zen is set until the cluster has a voting configuration.
	Zen bool
	// Voters is the voting configuration, as node IDs.
	Voters     []string
	Exclusions []Exclusion
	hadMaster  bool
	// loser won the last election among lostAmong, but its voters were too old to join it.
	loser                 *Node
	lostAmong             []*Node
	Indices               []*Index
	Transient, Persistent map[string]string
	// Shutdowns is sorted by node ID. It and Desired are stored on disk.
	Shutdowns []Shutdown
	Desired   Desired
	// Retries counts the requests to retry failed allocations.
	Retries int

	network *Network
	term    int
	backups backups
	// filters is the exclude filters in force, by attribute.
	filters map[string]string
}

// Exclusion is a voting configuration exclusion. It binds to the first node ID that is seen under its name.
type Exclusion struct{ Name, NodeID string }

// Quorum reports whether the nodes that match are a majority of the voters.
func (c *Cluster) Quorum(match func(*Node) bool) bool {
	if c.Zen {
		return c.enoughMasters(match)
	}
	return c.majority(c.Voters, match)
}

func (c *Cluster) majority(voters []string, match func(*Node) bool) bool {
	votes := 0
	for _, node := range c.network.Nodes {
		if node.Master && node.Disk.Cluster == c && slices.Contains(voters, node.Disk.NodeID) && match(node) {
			votes++
		}
	}
	return 2*votes > len(voters)
}

func isMember(n *Node) bool { return n.member }

func (c *Cluster) excluded(id string) bool {
	return slices.ContainsFunc(c.Exclusions, func(e Exclusion) bool { return e.NodeID == id })
}

func (c *Cluster) elect() {
	var candidates []*Node
	for _, node := range c.network.Nodes {
		id := node.Disk.NodeID
		candidate := node.Disk.Cluster == c && node.Master && !node.zenMaster() && !node.VotingOnly
		if candidate && (slices.Contains(c.Voters, id) || !c.excluded(id)) &&
			c.Quorum(func(voter *Node) bool {
				return voter.reaches(node) && voter.Disk.term <= node.Disk.term && node.talksTo(voter.Version)
			}) {
			candidates = append(candidates, node)
		}
	}
	// An election that has failed fails again among the same nodes, which is no change worth a step.
	futile := len(candidates) == 1 && candidates[0] == c.loser && slices.Equal(c.lostAmong, c.network.Nodes)
	if len(candidates) == 0 || futile || !c.network.Happens() {
		return
	}
	c.Elected = candidates[c.network.Pick(len(candidates))]
	c.term++
	c.removeUnreachable()
	if !c.Elected.warm {
		c.recoverFromDisk()
	}
	for _, node := range c.network.Nodes {
		if node.Disk.Cluster == c &&
			(node.member || node == c.Elected || slices.Contains(c.Voters, node.Disk.NodeID) && c.accepts(node)) {
			c.join(node)
		}
	}
	if c.loser = nil; !c.Quorum(isMember) {
		c.Elected, c.loser, c.lostAmong = nil, c.Elected, slices.Clone(c.network.Nodes)
	}
	c.hadMaster = c.hadMaster || c.Elected != nil
}

// TurnsAway reports whether the winner of every election then refuses the node for its version, and so loses again.
func (c *Cluster) TurnsAway(node *Node) bool {
	return c.loser != nil && slices.Contains(c.Voters, node.Disk.NodeID) && node.Version < c.loser.Version
}

// NeverViable reports whether the founders could not elect a master at all, so that the cluster has never
// held anything.
func (c *Cluster) NeverViable() bool { return c.loser != nil && !c.hadMaster }

// recoverFromDisk is a full restart: transient settings and the routing table are not stored.
func (c *Cluster) recoverFromDisk() {
	c.Transient = map[string]string{}
	c.archiveUnknown()
	c.applyFilters(nil)
	for _, snapshot := range c.running() {
		snapshot.interrupt(c.Elected)
	}
	for shard := range c.Shards {
		for i := range shard.Copies {
			shard.Copies[i] = Copy{}
		}
	}
}

func (c *Cluster) admit() {
	for _, node := range c.network.Nodes {
		if !node.member && cmp.Or(node.Disk.Cluster, c) == c && c.accepts(node) && c.network.Happens() {
			c.join(node)
		}
	}
}

func (c *Cluster) accepts(node *Node) bool {
	if !node.reaches(c.Elected) {
		return false
	}
	oldest := end
	for _, member := range c.Members {
		if oldest = min(oldest, member.Version); !node.talksTo(member.Version) {
			return false
		}
	}
	if oldest != end && (node.Version.major() < oldest.major() || node.Version < oldest && c.Elected.knows(minorBarrier)) {
		return false
	}
	return !slices.ContainsFunc(c.Indices, func(index *Index) bool { return index.Created > node.Version })
}

func (c *Cluster) join(node *Node) {
	if !node.member {
		c.Members = append(c.Members, node)
	}
	node.member, node.warm, node.Disk.Cluster, node.Disk.term = true, true, c, c.term
	c.tellMinimum(node)
	for i, exclusion := range c.Exclusions {
		if node.Master && exclusion == (Exclusion{Name: node.Name}) {
			c.Exclusions[i].NodeID = node.Disk.NodeID
		}
	}
}

func (c *Cluster) leave(node *Node) {
	c.remove(node)
	if c.Elected == node || !c.Quorum(isMember) {
		c.Elected = nil
	}
	if c.Elected != nil {
		c.expandReplicas()
	}
}

func (c *Cluster) remove(node *Node) {
	node.member = false
	c.Members = slices.DeleteFunc(c.Members, func(other *Node) bool { return other == node })
	for _, snapshot := range c.running() {
		if slices.Contains(snapshot.sources, node) {
			snapshot.interrupt(node)
		}
	}
	for shard := range c.Shards {
		shard.lose(node, c.network.Now(), c.restartDelay(node.id()) > 0)
	}
}

// reconfigure keeps an odd number of voters, and never shrinks from three to one by itself.
func (c *Cluster) reconfigure() {
	if c.Zen {
		return
	}
	voters := c.bestVoters()
	changed := !slices.Equal(voters, c.Voters) && c.majority(voters, isMember)
	if changed && c.network.Happens() {
		c.Voters = voters
		c.term++
		for _, member := range c.Members {
			member.Disk.term = c.term
		}
	}
	if slices.Contains(c.Voters, c.Elected.Disk.NodeID) {
		return
	}
	if i := slices.IndexFunc(c.Members, func(n *Node) bool {
		return n.Master && !n.VotingOnly && slices.Contains(c.Voters, n.Disk.NodeID)
	}); i >= 0 && c.network.Happens() {
		c.Elected = c.Members[i]
	}
}

func (c *Cluster) bestVoters() []string {
	var live, newcomers, absent []string
	for _, node := range c.Members {
		switch id := node.Disk.NodeID; {
		case !node.Master || node.zenMaster() || c.excluded(id):
		case node == c.Elected:
			live = slices.Insert(live, 0, id)
		case slices.Contains(c.Voters, id):
			live = append(live, id)
		default:
			newcomers = append(newcomers, id)
		}
	}
	for _, id := range c.Voters {
		if !c.excluded(id) && !slices.Contains(live, id) {
			absent = append(absent, id)
		}
	}
	size := 1
	if len(live)+len(absent) >= 3 {
		size = 3
	}
	present := len(live) + len(newcomers)
	voters := slices.Concat(live, newcomers, absent)
	voters = voters[:min(len(voters), max(size, present-1+present%2))]
	slices.Sort(voters)
	return voters
}

func (c *Cluster) exclude(name string) error {
	exclusion := Exclusion{Name: name}
	for _, node := range c.Members {
		if node.Name == name && node.Master {
			exclusion.NodeID = node.Disk.NodeID
		}
	}
	switch {
	case slices.Contains(c.Exclusions, exclusion):
	case len(c.Exclusions) >= maxExclusions:
		return errors.New("add voting config exclusions request would exceed the maximum")
	default:
		c.Exclusions = append(c.Exclusions, exclusion)
	}
	return nil
}
