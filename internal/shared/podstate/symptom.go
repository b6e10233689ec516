package podstate

// Symptom is what was found on looking at a running node that is out of its cluster. The zero value is nothing.
type Symptom int

// The symptoms.
const (
	// Unreachable means that no connection to its HTTP port came about.
	Unreachable Symptom = iota + 1
	// Frozen means that it accepted a connection, and did not answer.
	Frozen
	// LookupFails means that its log says that it cannot resolve the masters' name.
	LookupFails
	// OtherCluster means that its log says that its data is from another cluster.
	OtherCluster
	// Answers means that it serves HTTP, and its log gives no cause.
	Answers
)

// Silent reports whether the node gave no answer at all.
func (s Symptom) Silent() bool { return s == Unreachable || s == Frozen }
