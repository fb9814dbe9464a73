package scenarios_test

import (
	"strings"
	"testing"

	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness/value"
)

func TestOnlyTheOperatorSetsALogin(t *testing.T) {
	declared, err := scenarios.Parse([]byte("site: http://localhost:3000\nbasic_auth: ci:letmein99"),
		"s.yaml", ".", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range scenarios.LoginKeys {
		draft := value.ObjectOf(value.Field(key, value.Text("a:b")))
		_, asDraft := scenarios.Confine(draft, declared)
		_, asImport := scenarios.Parse([]byte(draft.String()), "s.json", ".",
			scenarios.LoadOptions{Site: "http://localhost", Untrusted: true})
		for _, err := range []error{asDraft, asImport} {
			if err == nil || !strings.Contains(err.Error(), `"`+key+`"`) {
				t.Errorf("%s gave %v", key, err)
			}
		}
	}
	confined, err := scenarios.Confine(value.ObjectOf(), declared)
	if err != nil || confined.Login.BasicAuth != "ci:letmein99" || strings.Contains(confined.Document.String(), "letmein99") {
		t.Errorf("a draft must log in as the operator does, and not hold the password: %v, %v", confined, err)
	}
}

func TestAConsolesLoginStaysOnItsTarget(t *testing.T) {
	options := scenarios.LoadOptions{Login: login.Settings{BasicAuth: "ci:letmein99"}}.WithLoginOnlyFor(
		scenarios.Site{URL: "http://localhost:3000/shop"})
	for site, gets := range map[string]bool{"http://localhost:3000/cart": true, "http://localhost:3001": false,
		"practice:store": false} {
		s, err := scenarios.Parse([]byte("site: "+site), "s.yaml", ".", options)
		if err != nil || s.Login.IsZero() == gets {
			t.Errorf("%s: %v, %v", site, s, err)
		}
	}
}
