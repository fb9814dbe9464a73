package audit

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/audit"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

const (
	cartFile = "cart.js"
	// The page sends this, since a first add sets the cookie that makes the cart the session's.
	addScript = `fetch(%s, {method: 'POST', headers: {'Content-Type': 'application/json'},
		body: JSON.stringify({items: [{id: %s, quantity: 1}]})}).then((response) => response.status)`
)

// In these currencies the smallest unit, which tools count in, is not the hundredth that cart.js counts in.
var notInHundredths = strings.Fields(
	"BHD BIF CLP DJF GNF IQD ISK JOD JPY KMF KRW KWD LYD OMR PYG RWF TND UGX VND VUV XAF XOF XPF")

// cart is the session's cart in Shopify's Ajax API. It does nothing for a pack with no observer of cart.js.
type cart struct {
	page storePage
	pace *observe.Pace
	// observer names the pack's observer, and root is the address that cart.js is below.
	observer, root string
	touched        bool
}

func (c *cart) find(s *engine.Session) {
	for _, o := range s.Scenario.Observe {
		if o.Kind != scenarios.ObserveHTTP || !strings.HasSuffix(o.Target, cartFile) {
			continue
		}
		if address, err := vars.URL(s.Sources().Base(), o.Target, s.Variables().Lookup()); err == nil &&
			strings.HasSuffix(address.Path, "/"+cartFile) {
			c.observer, c.root = o.Name, strings.TrimSuffix(address.String(), cartFile)
		}
	}
}

func (c *cart) lastReading(s *engine.Session) witness.Reading {
	state, _ := s.State().Seen()
	return state.Reading(c.observer)
}

func (c *cart) unreadable(s *engine.Session) string {
	if c.observer == "" {
		return ""
	}
	return c.lastReading(s).Unavailable
}

// comparable leaves out the checks that would hold an amount in one unit to an amount in another.
func (c *cart) comparable(s *engine.Session, checks []check.Check) []check.Check {
	if !slices.Contains(notInHundredths, c.lastReading(s).Value.Get("currency").Str()) {
		return checks
	}
	return slices.DeleteFunc(slices.Clone(checks), func(made check.Check) bool {
		return made.Path.Root() == c.observer && strings.HasSuffix(made.Path.String(), "price") &&
			slices.Contains(made.Roots(), check.ReplyRoot)
	})
}

// add adds a variant as a theme would, unless it is in the cart, and returns an Attempt's Control.
// That tells a broken tool from a variant that is not on sale, and gives the later tools a cart to work on.
func (c *cart) add(ctx context.Context, s *engine.Session, variant string) int {
	inCart := func(line value.Value) bool { return line.Get("variant_id").Plain() == variant }
	if c.observer == "" || slices.ContainsFunc(c.lastReading(s).Value.Get("items").Items(), inCart) {
		return 0
	}
	s.Note(witness.Info, "the audit adds the variant itself, through cart/add.js")
	c.pace.Wait(ctx)
	c.pace.Count()
	answer, _ := c.page.Eval(ctx, fmt.Sprintf(addScript, value.Text(c.root+"cart/add.js"), variant)) // a failure gives no status
	status, err := strconv.Atoi(answer.Plain())
	if err != nil {
		return audit.NoControl
	}
	s.Note(witness.Info, fmt.Sprint("cart/add.js answered ", status))
	_, _ = s.State().Observe(ctx) // fails only once the audit is ending
	return status
}

// empty leaves the cart empty, whatever the store's tools did, and says how that went.
func (c *cart) empty(ctx context.Context, s *engine.Session) string {
	if c.observer == "" || !c.touched {
		return ""
	}
	isEmpty := func() bool {
		reading := s.Sources().ReadOne(ctx,
			scenarios.Observer{Name: c.observer, Kind: scenarios.ObserveHTTP, Target: c.root + cartFile})
		return value.Equal(reading.Value.Get("item_count"), value.Int(0))
	}
	if isEmpty() {
		return "The audit's cart was left empty."
	}
	s.Note(witness.Info, "the audit empties the cart itself, through cart/clear.js")
	if _, err := s.Sources().Status(ctx, http.MethodPost,
		scenarios.Observer{Target: c.root + "cart/clear.js"}); err == nil && isEmpty() {
		return "The store's tools did not empty the audit's cart, so Crosscheck emptied it."
	}
	return "The audit's cart could not be seen to be empty. It belongs to no shopper, and its browser session is gone."
}
