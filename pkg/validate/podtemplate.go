package validate

import "github.com/shardwarden/shardwarden/pkg/podtemplate"

// renderable refuses a node set from which no pod can be made.
func renderable(e *edit) {
	if e.releaseErr != nil {
		return
	}
	for i := range e.spec.NodeSets {
		inputs, err := podtemplate.InputsOf(e.cluster.Name, e.spec, &e.spec.NodeSets[i], "")
		if err == nil {
			_, err = inputs.Render()
		}
		if err != nil {
			e.refuse(nodeSetsPath.Index(i).Child("podTemplate"), "%v", err)
		}
	}
}
