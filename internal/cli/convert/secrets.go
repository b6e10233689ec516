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
	// secretSetting counts only in a name, since a flag such as --webhook-url is often harmless. A webhook's URL is
	// its password, and Kibana's connectors have all theirs below `secrets`.
	secretSetting = `passwords|(api|encryption|signing|decryption[-_]?only)[-_]?keys|webhook[-_.]?url|` +
		`slack[._](\S+[._])?url|(^|\.)secrets(\.[^/]*)?`
	looksSecret   = "it looks like a secret; put it in a Secret, and use secureSettings or valueFrom"
	runsSecret    = "its command seems to hold a secret; put that in a Secret, and pass it as a variable with valueFrom"
	lastApplied   = "kubectl.kubernetes.io/last-applied-configuration"
	settingsNames = "keyMappings"
)

var (
	secretName = regexp.MustCompile(`(?i)(` + secretWord + `|` + secretSetting + `)$`)
	// secretInText is a URL with a password or a signature, a chat's webhook, curl's login, or a private key.
	secretInText = regexp.MustCompile(`(?i)://[^/\s:@]*:[^/\s@$][^/\s@]*@|[?&](x-amz-)?sig(nature)?=|` +
		`(hooks\.slack\.com|hooks\.chime\.aws|webhook\.office\.com|discord(app)?\.com/api/webhooks)/[^$\s]+(\s|$)|` +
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
)

// withoutSecrets drops values that should never have stood in a manifest, before anything can copy them.
func withoutSecrets(root *node) *node {
	hideSecrets(root, "")
	root.walk(func(n *node) { n.entered = false })
	return root
}

// hideSecrets takes the dotted name of n.
func hideSecrets(n *node, above string) {
	for _, child := range n.all() {
		name := settingName(above, child.key)
		switch {
		case child.key == settingsNames || child.key == lastApplied: // names only; dropped anyway
		case n.key == "data" && strings.HasSuffix(child.key, ".yml"): // a config file is looked at setting by setting
		case holdsSecret(name, child), holdsSecret(child.at("name").text(), child.at("value")):
			child.drop(looksSecret)
		case commandHoldsSecret(child) && n.key == "containers" && productOf(child) != "":
			child.at("command").drop(looksSecret)
			child.at("args").drop(looksSecret)
			hideSecrets(child, name)
		case commandHoldsSecret(child), commandHoldsSecret(child.at("exec")):
			child.drop(runsSecret) // without its command, a container would run its image's, and a probe be invalid
		default:
			hideSecrets(child, name)
		}
	}
}

// settingName spells a key together with the levels above it, since it may say too little by itself. An item of a
// list has no key, and goes by the list's name.
func settingName(above, key string) string {
	const mostAbove = 256 // or deep nesting would take quadratic time
	return strings.Trim(above[max(0, len(above)-mostAbove):]+"."+key, ".")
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
