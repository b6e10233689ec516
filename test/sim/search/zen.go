package search

import (
	"cmp"
	"slices"
	"strconv"
)

// Elasticsearch 6 has no voters. Each master goes by its own idea of how many masters are enough.

func (n *Node) zenMaster() bool { return n.Master && !n.knows(voting) }

func (n *Node) minimum() int { return cmp.Or(n.toldMinimum, n.ownMinimum) }

// tellMinimum gives a member the stored setting. One that could vote takes the elected master's value.
func (c *Cluster) tellMinimum(node *Node) {
	if node.toldMinimum, _ = strconv.Atoi(c.Setting(minimumMasters)); node.knows(voting) && c.Elected != nil {
		node.toldMinimum = cmp.Or(node.toldMinimum, c.Elected.ownMinimum)
	}
}

func (c *Cluster) masters(match func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(c.network.Nodes), func(n *Node) bool {
		return !n.Master || cmp.Or(n.Disk.Cluster, c) != c || !match(n)
	})
}

func (c *Cluster) enoughMasters(match func(*Node) bool) bool {
	return c.Elected != nil && len(c.masters(match)) >= max(1, c.Elected.minimum())
}

// formByCount forms a cluster of blank masters. Beside a master with data, they would elect that one.
func (w *Network) formByCount() {
	cluster := &Cluster{network: w, Zen: true, Transient: map[string]string{}, Persistent: map[string]string{}}
	if slices.ContainsFunc(w.Nodes, func(n *Node) bool { return n.Master && n.Disk.Cluster != nil }) {
		return
	}
	for _, found := range cluster.mastersBySide() {
		if leader, followers := ballot(found); leader != nil && w.Happens() {
			cluster.UUID = w.newID("cluster")
			w.Clusters = append(w.Clusters, cluster)
			cluster.install(leader, followers)
			return
		}
	}
}

// ballot finds the master that would win, and those that would join it, if they are enough.
func ballot(found []*Node) (leader *Node, followers []*Node) {
	rank := func(n *Node) int {
		switch {
		case n.warm:
			return 2
		case n.Disk.Cluster != nil:
			return 1
		}
		return 0
	}
	for _, node := range found {
		if node.zenMaster() && (leader == nil || rank(node) > rank(leader)) {
			leader = node
		}
	}
	if leader == nil {
		return nil, nil
	}
	followers = slices.DeleteFunc(slices.Clone(found), func(n *Node) bool {
		return len(found) < n.minimum() || !n.talksTo(leader.Version)
	})
	if len(followers) < leader.minimum() || !slices.Contains(followers, leader) {
		return nil, nil
	}
	return leader, followers
}

func (c *Cluster) install(leader *Node, followers []*Node) {
	c.Elected, c.hadMaster = leader, true
	c.term++
	c.removeUnreachable()
	if !leader.warm {
		c.recoverFromDisk()
	}
	for _, node := range slices.Concat([]*Node{leader}, followers, c.Members) {
		c.join(node)
	}
}

// electByCount prefers a Zen1 master. With none left, the others choose their first voters.
func (c *Cluster) electByCount() {
	for _, found := range c.mastersBySide() {
		if c.Elected == nil && c.Zen {
			c.electAmong(found)
		}
	}
}

func (c *Cluster) electAmong(found []*Node) {
	switch {
	case c != c.network.Clusters[len(c.network.Clusters)-1],
		!slices.ContainsFunc(found, func(n *Node) bool { return n.Disk.Cluster == c }):
	case slices.ContainsFunc(found, (*Node).zenMaster):
		if leader, followers := ballot(found); leader != nil && c.network.Happens() {
			c.install(leader, followers)
		}
	default:
		c.beginVoting(found)
	}
}

// beginVoting takes a master that followed the last old one, or a majority of the initial master nodes.
func (c *Cluster) beginVoting(found []*Node) {
	for _, node := range found {
		founders := found
		if !node.warm || len(found) < node.minimum() {
			founders = c.masters(func(n *Node) bool {
				return n.reaches(node) && slices.Contains(node.initialMasterNodes, n.Name)
			})
			if 2*len(founders) <= len(node.initialMasterNodes) {
				continue
			}
		}
		if c.network.Happens() {
			c.Zen = false
			for _, founder := range founders {
				founder.Disk.Cluster = c
				c.Voters = append(c.Voters, founder.id())
			}
		}
		return
	}
}
