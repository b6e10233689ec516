package engine

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	// fatalPatterns find the cause of a failed start, the most telling first. The last match of each counts,
	// since a stack trace ends with its root cause.
	fatalPatterns = []*regexp.Regexp{
		regexp.MustCompile(`(?:bootstrap check failure \[\d+\] of |^)\[1\]: (.+)`),
		regexp.MustCompile(`^(?:Caused by|Likely root cause): (?:[a-z0-9_]+\.)*(.+)`),
		regexp.MustCompile(`^(?:Exception in thread "\w+" )?(?:[a-z0-9_]+\.)*(\w+(?:Exception|Error)[:\[].+)`),
		regexp.MustCompile(`^(?:ERROR|Error|error)[: ] ?(.+)`),
	}
	// A setting's value may have come from a Secret.
	quotedValue = regexp.MustCompile(`(?i)((?:value|string|parse|password|secret|token):? )(?:\[[^\]]*\]|"[^"]*"|'[^']*')`)
	credentials = regexp.MustCompile(`://[^/\s@]+@`)
)

// FatalLine picks the cause out of the log of an engine that failed to start, without the values that it quotes.
func FatalLine(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	slices.Reverse(lines)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(plainLine(line))
	}
	for _, pattern := range fatalPatterns {
		for _, line := range lines {
			if match := pattern.FindStringSubmatch(line); match != nil {
				return credentials.ReplaceAllString(quotedValue.ReplaceAllString(match[1], "$1[hidden]"), "://[hidden]@")
			}
		}
	}
	return ""
}

// plainLine unwraps a line of a log in JSON form.
func plainLine(line string) string {
	var entry struct {
		Message string
		Type    string `json:"error.type"`
		Error   string `json:"error.message"`
	}
	switch {
	case !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &entry) != nil:
		return line
	case entry.Type != "":
		return entry.Type + ": " + entry.Error
	}
	return entry.Message
}
