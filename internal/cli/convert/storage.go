package convert

import (
	"cmp"
	"path"
	"strings"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

// takeStorage returns the name of the volume that holds the data, if one does.
func (c *conversion) takeStorage(w *workload) (volume string) {
	given, _ := resolve(w.engine, w.settings["path.data"])
	directory := cmp.Or(given, c.release.Layout().Home+"/data")
	for _, mount := range w.engine.at("volumeMounts").items() {
		switch at := path.Clean(mount.at("mountPath").text()); {
		case at == path.Clean(directory) || at == "/bitnami/"+program(w.product)+"/data":
			volume = mount.at("name").text()
			mount.detach().at("name").carry()
			mount.at("mountPath").carry()
			mount.at("subPath").drop("the data has to be at the volume's root")
			w.settings.pull("path.data").carry()
		case strings.HasPrefix(directory, at+"/") && volume == "":
			volume = mount.at("name").text()
			mount.drop("the data is in a directory of this volume, and has to be at its root")
		}
	}
	if volume == "" && !c.known.InPlace {
		volume = c.guessDataVolume(w)
	}
	var pvc *node
	for _, template := range w.root.at("spec", "volumeClaimTemplates").items() {
		if template.at("metadata", "name").implied(volume) {
			pvc = template
		} else {
			template.drop("a node has one PVC, for its data")
		}
	}
	switch source := named(w.pod.at("volumes"), volume).detach(); {
	case pvc != nil:
		takePVC(pvc, w.set)
		if volume != names.DataVolume {
			w.set.put("storage.claimTemplateName", volume)
		}
	case source == nil || source.at("emptyDir") != nil:
		source.at("name").carry()
		w.set.put("storage.ephemeral", true)
		w.set.take("storage.size", source.at("emptyDir", "sizeLimit"))
	case c.known.InPlace && source.at("persistentVolumeClaim") != nil:
		source.carry()
	default:
		source.drop("each node gets a PVC of its own, of 10Gi unless you set storage.size")
	}
	return volume
}

// guessDataVolume is for a pod without a volume at the data path. Its image or an unread config file may set another
// path, so it errs towards keeping the data.
func (c *conversion) guessDataVolume(w *workload) (volume string) {
	for _, mount := range w.engine.at("volumeMounts").items() {
		for _, template := range w.root.at("spec", "volumeClaimTemplates").items() {
			if volume = mount.at("name").text(); volume == template.at("metadata", "name").text() {
				mount.drop("the operator mounts the data's volume")
				c.note(mount, "is not at the data path that the input shows, but is taken for the data; check storage, "+
					"and check path.data of the old nodes, which may be keeping their data on no volume")
				return volume
			}
		}
	}
	c.note(w.engine, "has no volume at the data path that the input shows, so storage is ephemeral, and A NODE'S DATA "+
		"IS LOST WITH ITS POD; to keep it, replace storage.ephemeral with a storage.size")
	return ""
}
