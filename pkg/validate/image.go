package validate

import "github.com/shardwarden/shardwarden/pkg/engine"

var imagePath = specPath.Child("image")

func (e *edit) imageFit() (engine.ImageFit, error) {
	if e.spec.Image != "" && e.releaseErr == nil {
		return e.release.FitOf(e.spec.Image)
	}
	return engine.ImageMatches, nil
}

func imageName(e *edit) {
	switch fit, err := e.imageFit(); {
	case err != nil:
		e.refuse(imagePath, "%v", err)
	case fit == engine.ImageOfOtherEngine:
		e.refuse(imagePath, "is not an image of %s, which spec.engine names; remove it to use %s",
			e.spec.Engine, e.release.Layout().Image)
	}
}

func imageVersion(e *edit) {
	switch fit, _ := e.imageFit(); fit {
	case engine.ImageOfOtherVersion:
		e.refuse(imagePath, "the tag of %s contradicts spec.version, which is %s, "+
			"so the nodes would run a version that was never checked; make the two agree",
			e.spec.Image, e.spec.Version).about(e.spec.Image, e.spec.Version)
	case engine.ImageFloats:
		e.warn(imagePath, "%s moves on to newer versions, so any restart could upgrade a node for good; use the tag %s",
			e.spec.Image, e.spec.Version)
	}
}

func pinnedImage(e *edit) {
	if e.before == nil || !e.versionsComparable() || !e.versionBefore().Before(e.release.Version()) {
		return
	}
	if e.before.Image != e.spec.Image {
		// An earlier tag that already named the new version vouches for the digest.
		fit, _ := e.release.FitOf(e.before.Image)
		if fit != engine.ImageMatches && engine.SameDigest(e.before.Image, e.spec.Image) {
			e.refuse(imagePath, "keeps its digest while spec.version goes from %s to %s, and a digest wins over the tag, "+
				"so the nodes would restart on the old version; give the digest of an image of %s",
				e.before.Version, e.spec.Version, e.spec.Version).about(e.spec.Image, e.spec.Version)
		}
		return
	}
	if fit, err := e.imageFit(); err == nil && (fit == engine.ImageSilent || fit == engine.ImageFloats) {
		e.refuse(imagePath, "stays the same while spec.version goes from %s to %s, "+
			"so the nodes would restart on the old version; name an image of %s in the same edit",
			e.before.Version, e.spec.Version, e.spec.Version).about(e.spec.Image, e.spec.Version)
	}
}
