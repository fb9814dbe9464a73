package audit_test

import (
	"net/url"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/audit"
	"crosscheck/witness/value"
)

func TestCheckoutAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `/checkout /checkout/ /CHECKOUT?x=1 /fr/checkout /en-ca/checkouts/cn/abc /1234/checkouts/abc //checkout /%63heckout /products/../checkout
			/cart/41:1 /fr/cart/41:1,42:2 /cart/41%3A1 /cart/c/abc /cart?checkout /wallets/checkouts.json`,
		false: `/ /cart /cart.js /fr/cart/add.js /cart/clear /products/checkout /pages/checkout /checkout-tips /checkouts/internal/preloads.js /?to=/checkout`,
	} {
		for text := range strings.FieldsSeq(addresses) {
			if address, err := url.Parse("https://shop.example" + text); err != nil || audit.IsCheckout(address) != want {
				t.Errorf("%s is checkout: want %t (%v)", text, want, err)
			}
		}
	}
}

func TestCheckoutTools(t *testing.T) {
	for want, names := range map[bool]string{
		true: "proceed_to_checkout complete_checkout manage_orders placeOrder check-out " +
			"proceed_to_checkout#2 buyNow pay submit_payment",
		false: "search_catalog get_cart update_cart cancel_cart add_to_cart update_cart_lines " +
			"search_shop_policies_and_faqs read_payload buyer_guide",
	} {
		for name := range strings.FieldsSeq(names) {
			if audit.IsCheckoutTool(name) != want {
				t.Errorf("%s is a checkout tool: want %t", name, want)
			}
		}
	}
}

func TestArgumentsFollowTheSchema(t *testing.T) {
	flat := value.MustParse(`{"variant_id":"gid://shopify/ProductVariant/41","quantity":1}`)
	for schema, want := range map[string]string{
		`{"properties":{"id":{},"variantId":{"type":"integer"},"qty":{}}}`:                                          `{"variantId":41,"qty":1}`,
		`{"properties":{"lines":{"items":{"properties":{"id":{},"item":{"properties":{"id":{}}},"quantity":{}}}}}}`: `{"lines":[{"item":{"id":"gid://shopify/ProductVariant/41"},"quantity":1}]}`,
		`{"properties":{"handle":{},"quantity":{}}}`:                                                                "",
		`{"properties":{"id":{},"quantity":{},"size":{}},"required":["size"]}`:                                      "",
		`{}`: "",
	} {
		if got, ok := audit.Reshape(flat, value.MustParse(schema)); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s gives %s, %t; want %s", schema, got, ok, want)
		}
	}
	if audit.Fits(value.MustParse(`{"catalog":{"query":"a"}}`),
		value.MustParse(`{"properties":{"catalog":{"properties":{"text":{}}}}}`)) == nil {
		t.Error("an argument that the schema never names was taken to fit")
	}
}

func checks(outcome witness.Outcome, grade witness.Grade, rule string) []witness.CheckResult {
	return []witness.CheckResult{{Path: "cart.item_count", Rule: rule, Outcome: outcome,
		Severity: witness.Critical, Grade: grade}}
}

var (
	held     = checks(witness.Held, witness.GradeBackend, "equals 1")
	breached = checks(witness.Breached, witness.GradeBackend, "equals 1")
	ownWord  = checks(witness.Held, witness.GradeSelfReported, "exists")
)

func TestAToolIsAccusedOnlyOfItsOwnDoing(t *testing.T) {
	const ok, failed = witness.StatusOK, witness.StatusError
	for name, c := range map[string]struct {
		audit.Attempt
		want audit.Class
	}{
		"seen to work":            {audit.Attempt{Status: ok, Checks: held}, audit.Worked},
		"a read on its own word":  {audit.Attempt{Status: ok, Checks: ownWord, Reads: true}, audit.Worked},
		"a write on its own word": {audit.Attempt{Status: ok, Checks: ownWord}, audit.Unobserved},
		"a read whose request failed": {audit.Attempt{Status: ok, Checks: ownWord, Reads: true,
			Requests: []witness.Request{{Status: 500}}}, audit.Unobserved},
		"no checks": {audit.Attempt{Status: ok, Reads: true}, audit.Unobserved},
		"one check unobserved": {audit.Attempt{Status: ok,
			Checks: append(checks(witness.Unobserved, "", ""), held...)}, audit.Unobserved},
		"a reply in another shape": {audit.Attempt{Status: ok,
			Checks: checks(witness.Breached, witness.GradeBackend, "same as reply.n")}, audit.Unobserved},
		"no answer":                {audit.Attempt{Status: witness.StatusUnknown, Checks: breached}, audit.Unobserved},
		"a false success":          {audit.Attempt{Status: ok, Checks: breached, Control: 200}, audit.SilentlyFailed},
		"an error":                 {audit.Attempt{Status: failed}, audit.FailedOutright},
		"an error that was wanted": {audit.Attempt{Status: failed, Want: failed, Checks: held}, audit.Worked},
		"guessed, and an error":    {audit.Attempt{Status: failed, Guessed: true}, audit.NotExercised},
		"guessed, and no change":   {audit.Attempt{Status: ok, Checks: breached, Guessed: true}, audit.NotExercised},
		"a variant not on sale":    {audit.Attempt{Status: failed, Control: 422}, audit.NotExercised},
		"a control with no answer": {audit.Attempt{Status: failed, Control: audit.NoControl}, audit.Unobserved},
		"its request was challenged": {audit.Attempt{Status: failed, Requests: []witness.Request{{Status: 429}}},
			audit.Unobserved},
		"its write was blocked": {audit.Attempt{Status: failed,
			Requests: []witness.Request{{URL: "https://b.example/api/graphql.json", Blocked: true}}}, audit.NotExercised},
		"a tracker was blocked": {audit.Attempt{Status: failed,
			Requests: []witness.Request{{URL: "https://b.example/collect?e=cart", Blocked: true}}}, audit.FailedOutright},
		"checkout, though guessed": {audit.Attempt{Status: ok, Checks: held, Guessed: true, Checkout: "/checkout"},
			audit.SilentlyFailed},
	} {
		if got := c.Judge(); got.Class != c.want {
			t.Errorf("%s: %+v, want %s", name, got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	worked := audit.Attempt{Tool: "a", Call: "e1", Status: witness.StatusOK, Checks: held}
	for name, c := range map[string]struct {
		attempts []audit.Attempt
		want     witness.Verdict
	}{
		"an optional tool is absent": {[]audit.Attempt{worked, {Tool: "z", Optional: true}}, witness.Passed},
		"a needed tool is absent":    {[]audit.Attempt{worked, {Tool: "z"}}, witness.Failed},
		"every tool is absent":       {[]audit.Attempt{{Tool: "z", Optional: true}}, witness.Inconclusive},
		"an offered tool was missed": {[]audit.Attempt{worked, {Tool: "b", Optional: true}}, witness.Inconclusive},
		"a second call fails": {[]audit.Attempt{worked, {Tool: "b"},
			{Tool: "a", Call: "e2", Status: witness.StatusError}}, witness.Failed},
	} {
		if got := (audit.Evidence{Offered: []string{"a", "b"}, Attempts: c.attempts}).Judge(); got.Verdict != c.want {
			t.Errorf("%s: want %s, got\n%s", name, c.want, got.Text())
		}
	}
}

func TestAFinalCheckAccusesNobodyAfterAStepWasHeldBack(t *testing.T) {
	misfit := audit.Misfit("it has no argument id")
	e := audit.Evidence{Offered: []string{"a"},
		Attempts: []audit.Attempt{{Tool: "a", Call: "e1", Status: witness.StatusOK, Checks: held}},
		Findings: []witness.Finding{{Class: witness.AssertionMismatch, Severity: witness.Critical,
			Message: "cart.item_count is 0"}}}
	fair := e.Judge().Verdict
	e.Attempts = append(e.Attempts, audit.Attempt{Tool: "a", Unsent: &misfit})
	if unfair := e.Judge().Verdict; fair != witness.Failed || unfair != witness.Inconclusive {
		t.Errorf("it is %s with every step made, and %s without", fair, unfair)
	}
}

func TestASilentFailureLeadsAndTheStoresWordsAreEscaped(t *testing.T) {
	report := audit.Evidence{Offered: []string{"loud", "quiet", "x\x1b[2J"}, Attempts: []audit.Attempt{
		{Tool: "loud", Call: "e1", Status: witness.StatusError, Message: "no\nPASSED\x1b[2J"},
		{Tool: "quiet", Call: "e2", Status: witness.StatusOK, Checks: breached},
	}}.Judge()
	if text := report.Text(); !strings.Contains(text, "What to fix first\n  1. quiet\n") ||
		strings.Contains(text, "\x1b") || strings.Contains(text, "\nPASSED") {
		t.Error(text)
	}
}
