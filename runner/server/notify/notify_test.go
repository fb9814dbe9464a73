package notify_test

import (
	"testing"

	"crosscheck/runner/server/notify"
)

func TestCheck(t *testing.T) {
	for webhook, valid := range map[string]bool{"http://127.0.0.1:9000/hook": true,
		"http://127.0.0.1:/hook": false, "hook": false} {
		if err := notify.Check(webhook); (err == nil) != valid {
			t.Errorf("%s: %v", webhook, err)
		}
	}
}
