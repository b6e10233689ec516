package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	secretWord = `(password|passwd|passphrase|_pass|_pwd|secret|token|credentials?|authorization|` +
		`azure[._]client[._][^.\s]+[._]key|` +
		`(access|secret|api|private|account|license|storage|encryption|signing|shared|master|hmac)[-_.]?key(_id)?)`
	looksSecret   = "it looks like a secret; put it in a Secret, and use secureSettings or valueFrom"
	runsSecret    = "its command seems to hold a secret; put that in a Secret, and pass it as a variable with valueFrom"
	lastApplied   = "kubectl.kubernetes.io/last-applied-configuration"
	settingsNames = "keyMappings"
)

var (
	secretName = regexp.MustCompile(`(?i)` + secretWord + `$`)
	// secretInText is a URL with a password or a signature, curl's login, or a private key.
	secretInText = regexp.MustCompile(`(?i)://[^/\s:@]*:[^/\s@$][^/\s@]*@|[?&](x-amz-)?sig(nature)?=|` +
		`(^|\s)(-u|--user)[\s=]*["']?[^\s:]+:[^\s$]|PRIVATE KEY-----`)
	// secretLead is what stands before a secret: an assignment, a key of JSON or YAML, a header or a flag.
	// A bare colon is none, since images and ARNs have it.
	secretLead = regexp.MustCompile(`(?i)(` + secretWord + `(\\?["']?\s*=|\\?["']\s*:|:\s)|authorization:|` +
		`(^|\s)--?[\w.-]*` + secretWord + `\s)` +
		`\s*\\?["']?((basic|bearer|apikey|token)\s+)?`)
	// noValue is what can follow a lead and is no secret: nothing, a variable, a template, a map, a flag or a switch.
	noValue = regexp.MustCompile(`^($|[\s$"']|\\["$]|\{[{"\s]|--|(true|false)\b)`)
	// harmless is a switch, or a reference to a variable.
	harmless = regexp.MustCompile(`^(|true|false|\$\{[^}:]+\}|\$\([^)]+\))$`)

	dotted = strings.NewReplacer("[", ".", "]", "")
)

// withoutSecrets drops values that should never have stood in a manifest, before anything can copy them.
func withoutSecrets(root *node) *node {
	hideSecrets(root)
	root.walk(func(n *node) { n.entered = false })
	return root
}

func hideSecrets(n *node) {
	for _, child := range n.all() {
		switch {
		case child.key == settingsNames || child.key == lastApplied: // names only; dropped anyway
		case n.key == "data" && strings.HasSuffix(child.key, ".yml"): // a config file is looked at setting by setting
		case holdsSecret(settingName(child), child), holdsSecret(child.at("name").text(), child.at("value")):
			child.drop(looksSecret)
		case commandHoldsSecret(child) && n.key == "containers" && productOf(child) != "":
			child.at("command").drop(looksSecret)
			child.at("args").drop(looksSecret)
			hideSecrets(child)
		case commandHoldsSecret(child), commandHoldsSecret(child.at("exec")):
			child.drop(runsSecret) // without its command, a container would run its image's, and a probe be invalid
		default:
			hideSecrets(child)
		}
	}
}

// settingName spells a key that says too little by itself together with the levels above it.
func settingName(n *node) string {
	if path := dotted.Replace(n.path.String()); strings.Contains(path, ".azure.client.") {
		return path
	}
	return n.key
}

// commandOf joins the words, since a flag and its value are two of them.
func commandOf(container *node) string {
	var words []string
	for _, word := range slices.Concat(container.at("command").items(), container.at("args").items()) {
		words = append(words, fmt.Sprint(word.value))
	}
	return strings.Join(words, " ")
}

func commandHoldsSecret(container *node) bool { return textHoldsSecret(commandOf(container)) }

func holdsSecret(name string, value *node) bool {
	if value == nil || value.isMap() || value.isList() {
		return false
	}
	text := fmt.Sprint(value.value)
	return secretName.MatchString(name) && !harmless.MatchString(text) || textHoldsSecret(text)
}

func textHoldsSecret(text string) bool {
	leadsToValue := func(lead []int) bool { return !noValue.MatchString(text[lead[1]:]) }
	return secretInText.MatchString(text) || slices.ContainsFunc(secretLead.FindAllStringIndex(text, -1), leadsToValue)
}
