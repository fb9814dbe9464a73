package httpapi_test

import (
	"strings"
	"testing"

	"crosscheck/runner/server/httpapi"
)

func TestAnEmptyPortIsRefused(t *testing.T) {
	if _, err := httpapi.PageURL("http://127.0.0.1:/mcp", "secret", ""); err == nil ||
		!strings.Contains(err.Error(), "empty port") {
		t.Errorf("got %v", err)
	}
}
