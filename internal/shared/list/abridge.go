package list

import (
	"fmt"
	"strings"
)

// Abridge names at most limit items for a message, and counts the rest.
func Abridge(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}
