package validate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shardwarden/shardwarden/internal/shared/names"
	"github.com/shardwarden/shardwarden/pkg/engine"
)

var (
	// fileSetting matches the settings that name a file, relative to the config directory.
	fileSetting = regexp.MustCompile(`^(xpack|plugins\.security|reindex)\..*` +
		`(_filepath|ssl\.(certificate_authorities|certificate|key)|(key|trust)store\.path)$`)
	fileOption = regexp.MustCompile(`^(-javaagent|-agentpath|-Djavax\.net\.ssl\.(?:trust|key)Store)` +
		`[:=]([^=$"']+)(?:=|$)`)
)

func mountedFiles(e *edit) {
	for _, n := range e.engineNodes() {
		e.checkFilesOfSettings(n)
		e.checkJavaHomeExists(n)
		e.checkFilesOfJavaOptions(n)
	}
}

func (e *edit) checkFilesOfSettings(n *node) {
	for _, key := range n.keys {
		if !fileSetting.MatchString(key) || e.spec.Security.IsEnabled() && e.release.SecuritySetting(key) {
			continue
		}
		files, known := n.list(key)
		for _, file := range files {
			if !path.IsAbs(file) {
				file = "config/" + file
			}
			if message := e.whyAbsent(n, file); known && message != "" {
				// A feature that is switched off does not look for its files.
				certain := e.spec.Security.IsEnabled() && !e.awaitsInjection(n)
				e.report(n, engine.Flaw{Name: key, Message: message, Certain: certain})
			}
		}
	}
}

func (e *edit) checkJavaHomeExists(n *node) {
	name := e.javaHomeVariable()
	if home, at := n.template().engine().variable(name); path.IsAbs(home) && e.whyAbsent(n, home) != "" {
		e.refuse(at, "%s %s", name, e.whyAbsent(n, home)).about(n.Name, name, home)
	}
}

func (e *edit) checkFilesOfJavaOptions(n *node) {
	e.eachJavaVariable(n, func(at *field.Path, options string) {
		for word := range strings.FieldsSeq(options) {
			match := fileOption.FindStringSubmatch(word)
			if match == nil || match[2] == "NONE" {
				continue
			}
			option, file := match[1], match[2]
			if message := e.whyAbsent(n, file); message != "" {
				e.refuse(at, "%s %s", option, message).about(n.Name, option, file).advice = e.awaitsInjection(n)
			}
		}
	})
}

// whyAbsent is empty if a file may be there when the engine starts.
func (e *edit) whyAbsent(n *node, file string) string {
	at, home := e.placeOf(n, file), e.release.Layout().Home
	inImage := slices.ContainsFunc([]string{"/etc", "/run", "/var/run", home + "/jdk", home + "/lib",
		home + "/modules", home + "/plugins"},
		func(directory string) bool { return within(at.path, directory) })
	if !e.usesVendorsImage() || inImage || at.mount != nil && !at.empty {
		return ""
	}
	return fmt.Sprintf("names a file that neither the image nor a volume of node set %s has; "+
		"mount it in the container %s", n.Name, names.EngineContainer)
}
