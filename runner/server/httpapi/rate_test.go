package httpapi_test

import (
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/httpapi"
	"crosscheck/scenarios"
	"crosscheck/witness/record"
)

func TestTheRateIsCappedForEachCredential(t *testing.T) {
	t.Parallel()
	scenario, err := scenarios.Resolve("practice:store", scenarios.LoadOptions{})
	enginetest.Must(t, err)
	b := newFixture(t, scenario)
	address := b.listen(t, httpapi.Options{Rate: 1})
	eager := b.issue(t, record.Grant{Agent: "eager", Toolsets: []string{"claims"}})
	other := b.issue(t, record.Grant{Agent: "other", Toolsets: []string{"claims"}})
	passed := 0
	for ; !strings.HasPrefix(submitAfter(t, address, eager, func() {}), "429"); passed++ {
		if passed == 50 {
			t.Fatal("no request was refused")
		}
	}
	if answer := submitAfter(t, address, other, func() {}); passed == 0 || !strings.Contains(answer, "evidence_id") {
		t.Errorf("%d requests passed, and another agent then gets %s", passed, answer)
	}
}
