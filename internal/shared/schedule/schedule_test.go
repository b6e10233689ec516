package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/shardwarden/shardwarden/api/v1"
)

func TestNextOpening(t *testing.T) {
	saturdays := v1.MaintenanceWindow{Schedule: "0 2 * * 6", Duration: "4h", TimeZone: "Europe/Berlin"}
	daily := v1.MaintenanceWindow{Schedule: "30 23 * * *", Duration: "1h"}
	for _, c := range []struct {
		name, now, opens string
		windows          []v1.MaintenanceWindow
	}{
		{"before, in winter", "2030-01-04T12:00:00Z", "2030-01-05T01:00:00Z", []v1.MaintenanceWindow{saturdays}},
		{"before, in summer", "2030-07-05T12:00:00Z", "2030-07-06T00:00:00Z", []v1.MaintenanceWindow{saturdays}},
		{"its first moment", "2030-01-05T01:00:00Z", "2030-01-05T01:00:00Z", []v1.MaintenanceWindow{saturdays}},
		{"its last second", "2030-01-05T04:59:59Z", "2030-01-05T01:00:00Z", []v1.MaintenanceWindow{saturdays}},
		{"just closed", "2030-01-05T05:00:00Z", "2030-01-12T01:00:00Z", []v1.MaintenanceWindow{saturdays}},
		{"across midnight", "2030-01-02T00:10:00Z", "2030-01-01T23:30:00Z", []v1.MaintenanceWindow{daily}},
		{"the earlier of two", "2030-01-04T12:00:00Z", "2030-01-04T23:30:00Z", []v1.MaintenanceWindow{saturdays, daily}},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		require.NoError(t, err)
		assert.Equal(t, c.opens, NextOpening(c.windows, now).UTC().Format(time.RFC3339), c.name)
	}
}

func TestAWindowThatCannotBeReadNeverOpens(t *testing.T) {
	for _, window := range []v1.MaintenanceWindow{
		{Schedule: "TZ=UTC", Duration: "1h"},
		{Schedule: "@every 1h", Duration: "1h"},
		{Schedule: "0 0 30 2 *", Duration: "1h"},
		{Schedule: "* * * * *", Duration: "1h", TimeZone: "Local"},
		{Schedule: "* * * * *", Duration: "1h", TimeZone: "../../etc/passwd"},
		{Schedule: "* * * * *", Duration: "1d"},
	} {
		assert.Zero(t, NextOpening([]v1.MaintenanceWindow{window}, time.Now()), window)
	}
}
