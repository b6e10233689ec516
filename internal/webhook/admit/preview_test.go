package admit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThePreviewLeavesRoomForTheRulesAdvice(t *testing.T) {
	advice, line := strings.Repeat("a", 2000), strings.Repeat("p", 1500)
	assert.Equal(t, []string{advice, line}, withPreview([]string{advice}, []string{line}))
	assert.Equal(t, []string{advice, line, "preview: and more"},
		withPreview([]string{advice}, []string{line, line, "short"}))
}
