package recording_test

import (
	"strings"
	"testing"
)

func TestWhatDependsOnTodayIsNotPinned(t *testing.T) {
	for key, pinned := range map[string]bool{"days_to_expiry": false, "age": false, "ageInDays": false, "expires_in": false,
		"daysLeft": false, "hours_since_login": false, "is_overdue": false,
		"page": true, "duration_days": true, "seats_left": true, "checked_in": true, "age_limit": true} {
		file := recorded(`{"rows": []}`, [3]string{`{"n": 1}`, `{}`, `{"rows": [{"n": 1, "` + key + `": 41}]}`})
		if strings.Contains(file, key+": 41") != pinned {
			t.Errorf("%s should be pinned: %t\n%s", key, pinned, file)
		}
	}
	if file := recorded(`{"rows": []}`, [3]string{`{"age": 41}`, `{}`, `{"rows": [{"age": 41}]}`}); !strings.Contains(file,
		"contains: {age: 41}") {
		t.Errorf("an age that the call set is not checked:\n%s", file)
	}
}
