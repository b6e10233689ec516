package report

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/shardwarden/shardwarden/internal/shared/names"
)

const redacted = "REDACTED"

// shortestSecret keeps values such as "true" or "admin" from being cut out of every log.
const shortestSecret = 6

var (
	secretWords = regexp.MustCompile(`(?i)pass(word|wd|phrase)|secret|token|credential|auth(orization)?$|` +
		`(api|access|account|private|encryption|license|shared)[._-]?key|[._-](key|pass|pwd)$`)
	// references are the fields that only name a Secret, or say how one is mounted.
	references = regexp.MustCompile(`(?i)(secretName|secretKeyRef\.\w+|secretRef\.\w+|imagePullSecrets\.name)$`)
	// freeText holds whatever the user has written. Kubernetes' other fields are typed, and hold no secret.
	freeText = []string{"config.", ".settings.", ".persistent.", ".transient.", ".annotations.", ".volumeAttributes."}
	// knownAnnotations are of the tools whose values hold no secret. Others keep whole config files in theirs.
	knownAnnotations = regexp.MustCompile(
		`^([\w.-]+\.)?(shardwarden\.dev|kubernetes\.io|argoproj\.io|helm\.sh|sidecar\.istio\.io)/`)
	// urlPaths are secret in a setting for a webhook.
	urlPaths = regexp.MustCompile(`(\w://[^\s/]+/)\S+`)

	secretsInText = []struct {
		pattern *regexp.Regexp
		with    string
	}{
		{regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|$)`), redacted},
		{regexp.MustCompile(`(\w://)[^\s/@"']+@`), "${1}" + redacted + "@"},
		{regexp.MustCompile(`(\w://[^\s?"']+\?)[^\s"']+`), "${1}" + redacted},
		{regexp.MustCompile(`\b(Basic|Bearer|ApiKey) [\w.~+/=-]{8,}`), "$1 " + redacted},
		{regexp.MustCompile(`(?i)((?:pass(?:word|wd|phrase)|secret|token|[._-]key)[\w.-]*=)[^\s"']+`), "${1}" + redacted},
		{regexp.MustCompile(`(?i)((?:pass(?:word|wd|phrase)|secret|token|(?:api|[._-])key)` +
			`\\?["']? *: *\\?["']?)[^\s"',}]{6,}`),
			"${1}" + redacted},
		// Java's properties and the arguments of its agents are secret under any name.
		{regexp.MustCompile(`(\B-(?:D|javaagent:)[^\s=]+=)("[^"\n]*"|[^\s"'])+`), "${1}" + redacted},
		{regexp.MustCompile(`\$2[aby]\$\d\d\$[./\w]{53}`), redacted},
	}
)

// scrubber takes secrets out by where they stand, by what they look like, and by their known values.
type scrubber struct {
	values sets.Set[string]
	// secretNames is the Secrets that the documents refer to.
	secretNames sets.Set[string]
}

func newScrubber() scrubber { return scrubber{sets.New[string](), sets.New[string]()} }

func (s *scrubber) learn(value string) {
	if value = strings.TrimSpace(value); len(value) >= shortestSecret {
		s.values.Insert(value, base64.StdEncoding.EncodeToString([]byte(value)))
	}
}

// learnSecret also learns each line, and each password of a file of users, which a log would show alone.
func (s *scrubber) learnSecret(data map[string][]byte) {
	for key, value := range data {
		if strings.HasSuffix(key, ".crt") || key == "username" || key == "http-names" {
			continue
		}
		s.learn(string(value))
		var document map[string]any
		if yaml.Unmarshal(value, &document) == nil {
			s.document(document, "config")
			continue
		}
		for line := range strings.Lines(string(value)) {
			if !strings.HasPrefix(line, "-----") {
				s.learn(line)
			}
		}
	}
}

// document returns a decoded JSON value without its secrets. path has the keys that lead to it, with dots between.
func (s *scrubber) document(value any, path string) any {
	switch typed := value.(type) {
	case []any:
		for i := range typed {
			typed[i] = s.document(typed[i], path)
		}
	case map[string]any:
		s.object(typed, path)
	case nil, bool:
	default:
		return s.scalar(value, path)
	}
	return value
}

func (s *scrubber) object(fields map[string]any, path string) {
	delete(fields, "managedFields")
	delete(fields, corev1.LastAppliedConfigAnnotation)
	name, _ := fields["name"].(string)
	switch {
	// Any variable or header may be secret, whatever it is called. Java's options say too much to be left out.
	case (strings.HasSuffix(path, ".env") || strings.HasSuffix(path, ".httpHeaders")) && fields["value"] != nil:
		if secretWords.MatchString(name) {
			s.learn(fmt.Sprint(fields["value"]))
		}
		if !strings.HasSuffix(name, "JAVA_OPTS") {
			fields["value"] = redacted
		}
	case strings.HasSuffix(strings.ToLower(path), "containers") && name != names.PrepareContainer,
		strings.HasSuffix(path, ".exec"):
		for _, key := range []string{"command", "args"} {
			if fields[key] != nil {
				fields[key] = redacted
			}
		}
	}
	for key, child := range fields {
		fields[key] = s.document(child, path+"."+key)
	}
}

func (s *scrubber) scalar(value any, path string) any {
	text := fmt.Sprint(value)
	if references.MatchString(path) {
		if strings.HasSuffix(strings.ToLower(path), "name") {
			s.secretNames.Insert(text)
		}
		return value
	}
	for _, free := range freeText {
		if _, key, inside := strings.Cut(path, free); inside && secretWords.MatchString("."+key) &&
			!strings.HasPrefix(key, names.Prefix) {
			s.learn(text)
			return redacted
		}
	}
	if _, key, isAnnotation := strings.Cut(path, ".annotations."); isAnnotation && !knownAnnotations.MatchString(key) {
		return redacted
	}
	isFree := slices.ContainsFunc(freeText, func(free string) bool { return strings.Contains(path, free) })
	if isFree && urlPaths.MatchString(text) {
		return urlPaths.ReplaceAllString(text, "${1}"+redacted)
	}
	return value
}

func (s *scrubber) text(text string) string {
	// The longest go first, or a part of one would hide the rest from its own turn.
	values := slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		text = strings.ReplaceAll(text, value, redacted)
	}
	for _, secret := range secretsInText {
		text = secret.pattern.ReplaceAllString(text, secret.with)
	}
	return text
}
