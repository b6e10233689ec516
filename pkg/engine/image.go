package engine

import (
	_ "crypto/sha256" // the parser knows only the digests whose hash is linked in
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

// ImageFit is how an image's name bears on whether it holds a release.
type ImageFit int

// The fits.
const (
	// ImageSilent is a name that says nothing, such as a digest or a private tag scheme.
	ImageSilent ImageFit = iota
	// ImageMatches is a tag that names the release's version.
	ImageMatches
	// ImageFloats is a vendor's tag that moves on to newer versions.
	ImageFloats
	// ImageOfOtherVersion is a tag that names another version of the engine.
	ImageOfOtherVersion
	// ImageOfOtherEngine is the other vendor's image, or that of another program.
	ImageOfOtherEngine
)

// vendorOwners is the path elements under which the vendors publish, and which mirrors keep.
var vendorOwners = map[v1.Engine][]string{
	v1.OpenSearch:    {"opensearchproject", "opensearchstaging"},
	v1.Elasticsearch: {"elasticsearch", "elastic", "library"},
}

// companions is the vendors' other programs, which share the engines' version numbers.
var companions = []string{"opensearch-dashboards", "kibana", "kibana-oss", "logstash", "logstash-oss", "data-prepper"}

// lateFirstMajor is the releases of a major 1 that a private scheme is unlikely to hit by chance.
var lateFirstMajor = span{Version{1, 3, 2}, Version{1, 3, 21}}

var versionTag = regexp.MustCompile(`^v?([0-9]+(?:\.[0-9]+){0,2})(?:\.[0-9]+)*(?:[-_].*)?$`)

// FitOf checks an image by its name alone.
func (r Release) FitOf(image string) (ImageFit, error) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return ImageSilent, errors.New("is not an image name; " +
			"write registry/repository:tag, with the repository in lower case and no spaces or scheme")
	}
	tag := "latest"
	_, pinned := named.(reference.Digested)
	if tagged, ok := named.(reference.Tagged); ok {
		tag = tagged.Tag()
	}
	var numbers string
	if match := versionTag.FindStringSubmatch(tag); match != nil {
		numbers = match[1]
	}
	tagged, _ := parseVersion(numbers)
	vendors, namesake := r.product.publishes(reference.Path(named))
	foreign, foreignNamesake := r.otherProduct().publishes(reference.Path(named))
	floating := tag == "latest" || strings.HasPrefix(r.version.String(), numbers+".")
	switch {
	case foreign, slices.Contains(companions, path.Base(reference.Path(named))):
		return ImageOfOtherEngine, nil
	case tagged == r.version:
		return ImageMatches, nil
	case vendors && floating && !pinned:
		return ImageFloats, nil
	case vendors && numbers != "" && !floating, namesake && r.couldBeMistakenFor(r.product, tagged),
		foreignNamesake && r.couldBeMistakenFor(r.otherProduct(), tagged):
		return ImageOfOtherVersion, nil
	}
	return ImageSilent, nil
}

// VendorsImage reports whether an image's name is the vendor's, or a mirror's that keeps its path.
func (r Release) VendorsImage(image string) bool {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return false
	}
	vendors, _ := r.product.publishes(reference.Path(named))
	return vendors
}

// publishes reports whether a repository is the vendor's or a mirror that keeps its path, and
// whether it at least has the product's name.
func (p *product) publishes(repository string) (vendors, namesake bool) {
	name, owner := path.Base(repository), path.Base(path.Dir(repository))
	// A mirror without nested paths joins the owner to the name.
	for _, vendor := range vendorOwners[p.name] {
		for _, joint := range []string{"-", "_"} {
			if _, rest, joined := strings.Cut(name, vendor+joint+p.program); joined {
				name, owner = p.program+rest, vendor
			}
		}
	}
	flavours := []string{"", "-oss", "-wolfi", "-ubi", "-ubi8", "-platinum"}
	namesake = slices.Contains(flavours, strings.TrimPrefix(name, p.program)) && strings.HasPrefix(name, p.program)
	return namesake && slices.Contains(vendorOwners[p.name], owner), namesake
}

// couldBeMistakenFor tells a flat mirror's tag from a private scheme, which tends to stay at 1.x or to be a date.
func (r Release) couldBeMistakenFor(p *product, tagged Version) bool {
	return p.supported.holds(tagged) &&
		(tagged.major > 1 || tagged.major == r.version.major || lateFirstMajor.holds(tagged))
}

// SameDigest reports whether two image names pin the same content, whatever their tags say.
func SameDigest(a, b string) bool {
	_, first, pinned := strings.Cut(a, "@")
	_, second, _ := strings.Cut(b, "@")
	return pinned && first == second
}
