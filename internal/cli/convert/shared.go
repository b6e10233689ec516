package convert

import "fmt"

// Unless it is replaced in place, the old cluster runs beside the new one until the data has moved. This file is about
// what both would use.

func (c *conversion) noteUnlessInPlace(about *node, message string) {
	if !c.known.InPlace {
		c.note(about, message)
	}
}

// ensureReadOnly keeps the new cluster from writing to the old one's backups.
func (c *conversion) ensureReadOnly(source *node, repository object) {
	settings, isMap := repository["settings"].(object)
	if c.known.InPlace || !isMap && repository["settings"] != nil || fmt.Sprint(settings["readonly"]) == "true" {
		return
	}
	repository.put("settings.readonly", true)
	c.noteUnlessInPlace(source, "is now readonly, since two clusters that write to one repository can corrupt it; "+
		"remove that once the old cluster is gone")
}

func (c *conversion) noteSharedAddress(annotations, nodePort *node) {
	if len(annotations.all()) > 0 {
		c.noteUnlessInPlace(annotations, "the old Service has them too; leave out any that reserves a DNS name or an "+
			"address "+
			"until the data has moved, or clients may reach the empty cluster")
	}
	if nodePort != nil {
		c.noteUnlessInPlace(nodePort, "the old Service holds this port, so the new one cannot be made until that is gone; "+
			"choose another, or leave it out")
	}
}

func (c *conversion) noteSharedVolume(volume *node) {
	for _, kind := range []string{"persistentVolumeClaim", "hostPath", "nfs"} {
		if source := volume.at(kind); source != nil {
			c.noteUnlessInPlace(source, "the old pods mount it too; make sure that both can, and that only one cluster "+
				"writes to it")
		}
	}
}

// keepService adds a Service under the name that clients know.
func (c *conversion) keepService(source *node, name any) object {
	service := object{"name": name}
	c.spec.add("services", service)
	c.noteUnlessInPlace(source, "the clients' Service keeps its name, in services; while the old one exists in the "+
		"same namespace, "+
		"leave that out, or let `adopt` hand it over")
	return service
}
