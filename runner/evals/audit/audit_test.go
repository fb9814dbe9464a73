package audit_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/audit"
	"crosscheck/scenarios/practice/shopfront"
	"crosscheck/witness"
	judged "crosscheck/witness/audit"
	"crosscheck/witness/value"
)

// store is the shopfront on loopback, with a log of what it was asked.
type store struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func serve(t *testing.T, handler http.Handler) *store {
	s := &store{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.Path)
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *store) count(suffix string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.asked), func(path string) bool { return !strings.HasSuffix(path, suffix) }))
}

// afterAdd opens a function that runs when a tool sends the variant to the store.
const afterAdd = `(then => { const send = fetch; window.fetch = (to, how) => { if (how?.body?.includes('41000000000001')) then(); return send(to, how) } })(() => { `

// withScript is the shopfront with one more script on its home page.
func withScript(script string) http.Handler {
	shop := shopfront.New()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if shop.ServeHTTP(w, r); r.URL.Path == "/" {
			fmt.Fprintf(w, "<script>%s</script>", script)
		}
	})
}

func packFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "own.yaml")
	enginetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

type story struct {
	name, query, pack, password string
	variant                     int
	verdict                     witness.Verdict
	// classes are pairs of a tool and its class, and says is part of the text.
	classes, says string
	// asked is how often the store gets a path that ends so.
	asked map[string]int
}

const ownAdd = `observe: {cart: {http: /cart.js}}
steps: [{call: update_cart, args: {cart: {line_items: [{item: {id: "gid://shopify/ProductVariant/41000000000001"}}]}}, expect: {path: cart.item_count, equals: 1}}]`

var stories = []story{
	{name: "healthy", verdict: witness.Passed, says: "cart was left empty",
		asked: map[string]int{"/cart/add.js": 0, "/cart/clear.js": 0},
		classes: "add_to_cart worked update_cart_lines worked get_cart worked cancel_cart worked " +
			"proceed_to_checkout not_exercised"},
	{name: "other names, in yen, behind a password", query: "tools=split&locale=ja&password=on",
		password: shopfront.Password, verdict: witness.Passed,
		classes: "add_to_cart worked update_cart_lines worked get_cart worked cancel_cart worked update_cart absent"},
	{name: "read-only", query: "locale=fr", pack: "shopify-read-only", verdict: witness.Passed,
		asked: map[string]int{"/fr/products/beeswax-candle.js": 3},
		classes: "search_catalog worked browse_store worked get_product worked get_cart worked " +
			"search_shop_policies_and_faqs worked update_cart not_exercised"},
	{name: "cart errors", query: "fault=cart_errors", verdict: witness.Failed, says: "Crosscheck emptied it",
		asked:   map[string]int{"/cart/clear.js": 1},
		classes: "search_catalog worked add_to_cart failed_outright get_cart failed_outright cancel_cart failed_outright"},
	{name: "silent add", query: "fault=silent_add&tools=split", verdict: witness.Failed,
		says:    "What to fix first 1. add_to_cart",
		classes: "add_to_cart silently_failed get_cart worked cancel_cart worked"},
	{name: "challenge", query: "fault=challenge", verdict: witness.Inconclusive, says: "429",
		asked:   map[string]int{"/cart.js": 1},
		classes: "search_catalog worked add_to_cart unobserved get_cart unobserved cancel_cart unobserved"},
	{name: "no cart.js", query: "fault=no_cart_js", verdict: witness.Inconclusive, says: "has no cart.js",
		classes: "search_catalog worked add_to_cart unobserved get_cart unobserved cancel_cart unobserved"},
	{name: "checkout", query: "fault=checkout&locale=fr", verdict: witness.Failed, says: "checkout (/fr/checkout)",
		asked:   map[string]int{"/checkout": 0},
		classes: "add_to_cart silently_failed cancel_cart worked"},
	{name: "a permalink in a popup", query: "fault=popup", verdict: witness.Failed,
		says: "checkout (/cart/41000000000001:1)", asked: map[string]int{":1": 0}},
	{name: "sold out", variant: shopfront.SoldOut, verdict: witness.Inconclusive, says: "in stock",
		classes: "add_to_cart not_exercised cancel_cart not_exercised"},
	{name: "wrong password", query: "password=on", password: "not-the-one", verdict: witness.Inconclusive,
		says: "did not accept the password", classes: "get_cart not_exercised"},
	{name: "a silent add by update_cart", query: "fault=silent_add&tools=single", verdict: witness.Failed,
		classes: "update_cart silently_failed add_to_cart absent cancel_cart worked"},
	{name: "own pack", pack: ownAdd, verdict: witness.Passed, says: "Crosscheck emptied it", classes: "update_cart worked"},
}

func (c story) run(ctx context.Context, t *testing.T, e *enginetest.Engine, s *store, progress func(string)) judged.Report {
	t.Helper()
	if strings.Contains(c.pack, "\n") {
		c.pack = packFile(t, c.pack)
	}
	plan, err := audit.Prepare(audit.Request{Store: s.URL + "/?" + c.query, Authorized: s.URL,
		Pack: cmp.Or(c.pack, "shopify-cart"), Variant: fmt.Sprint(cmp.Or(c.variant, shopfront.InStock))})
	enginetest.Must(t, err)
	report, err := audit.Run(ctx, e.Engine, e.Store, plan, audit.Options{Password: c.password, Progress: progress})
	enginetest.Must(t, err)
	run, err := history.Run(e.Store, report.RunID)
	enginetest.Must(t, err)
	if report.Verdict != c.verdict || !strings.Contains(strings.Join(strings.Fields(report.Text()), " "), c.says) {
		t.Errorf("want %s and %q", c.verdict, c.says)
	}
	if run.Verdict != report.Verdict {
		t.Errorf("the run is %s: %v", run.Verdict, run.Findings)
	}
	for pair := range slices.Chunk(strings.Fields(c.classes), 2) {
		if !slices.ContainsFunc(report.Tools, func(tool judged.Tool) bool {
			return tool.Name == pair[0] && string(tool.Class) == pair[1]
		}) {
			t.Errorf("want %s", pair)
		}
	}
	for suffix, want := range c.asked {
		if got := s.count(suffix); got != want {
			t.Errorf("%s was asked for %d times, want %d", suffix, got, want)
		}
	}
	if t.Failed() {
		t.Log(report.Text())
	}
	return report
}

func TestAudits(t *testing.T) {
	e := enginetest.New(t, engine.Options{})
	// They mostly wait, so more of them run at once than t.Parallel would allow.
	var group sync.WaitGroup
	defer group.Wait()
	slots := make(chan struct{}, 5)
	start := func(name string, test func(*testing.T)) {
		slots <- struct{}{}
		group.Go(func() { t.Run(name, test); <-slots })
	}
	for _, c := range stories {
		start(c.name, func(t *testing.T) {
			report := c.run(enginetest.Context(t), t, e, serve(t, shopfront.New()), nil)
			if c.password == shopfront.Password {
				checkSeal(t, e, report)
				checkAgents(t, e, report)
			}
		})
	}
	start("a redirect to another origin", func(t *testing.T) {
		other := serve(t, shopfront.New())
		story{verdict: witness.Inconclusive, says: "not the authorized origin"}.run(enginetest.Context(t),
			t, e, serve(t, http.RedirectHandler(other.URL, http.StatusFound)), nil)
		if n := other.count(""); n > 0 {
			t.Errorf("the other origin got %d requests", n)
		}
	})
	for name, c := range map[string]struct {
		script string
		story
	}{
		"a script that leaves while loading": {`location = OTHER`,
			story{verdict: witness.Inconclusive, says: "not the authorized origin"}},
		"a tool that leaves": {afterAdd + `location = OTHER })`,
			story{verdict: witness.Inconclusive, says: "not the authorized origin"}},
		"a popup on another origin": {afterAdd + `open(OTHER) })`,
			story{verdict: witness.Inconclusive, says: "not the authorized origin"}},
		"a form for a checkout elsewhere": {afterAdd +
			`document.body.appendChild(Object.assign(document.createElement('form'), {method: 'POST', action: OTHER + '/checkouts'})).submit() })`,
			story{verdict: witness.Failed, says: "checkout (/checkouts)"}},
		"a widget's read that only sounds like checkout": {afterAdd + `new Image().src = OTHER + '/checkout/badge' })`,
			story{verdict: witness.Passed}},
	} {
		start(name, func(t *testing.T) {
			other := serve(t, http.NotFoundHandler())
			c.run(enginetest.Context(t), t, e,
				serve(t, withScript(strings.ReplaceAll(c.script, "OTHER", "'"+other.URL+"'"))), nil)
			if n := other.count(""); n > 0 {
				t.Errorf("the other origin got %d requests", n)
			}
		})
	}
	start("an interruption", func(t *testing.T) {
		ctx, interrupt := context.WithCancel(enginetest.Context(t))
		defer interrupt()
		story{verdict: witness.Inconclusive, says: "Crosscheck emptied it"}.run(ctx, t, e,
			serve(t, shopfront.New()), func(tool string) {
				if tool == "get_cart" {
					interrupt()
				}
			})
	})
}

func checkSeal(t *testing.T, e *enginetest.Engine, report judged.Report) {
	sealed, err := audit.Sign(e.Store, report)
	enginetest.Must(t, err)
	if text, _ := sealed.Attachment(audit.ReportText); text != report.Text() || !strings.Contains(text, "warranty") {
		t.Errorf("the sealed text is %q", text)
	}
	for _, entry := range sealed.Entries() {
		if text := string(entry.Payload); strings.Contains(text, shopfront.Password) || strings.Contains(text, "?key=") {
			t.Errorf("the password or the cart's token is stored: %s", text)
		}
	}
	for was, now := range map[string]string{"PASSED": "FAILED", `"class":"absent"`: `"class":"worked"`} {
		_, err := bundle.Parse(bytes.Replace(sealed.Bytes(), []byte(was), []byte(now), 1))
		if _, refused := errors.AsType[bundle.Altered](err); !refused {
			t.Errorf("a report with %s for %s was not refused: %v", now, was, err)
		}
	}
}

func checkAgents(t *testing.T, e *enginetest.Engine, report judged.Report) {
	call := func(name, run string) agent.Result {
		arguments := value.ObjectOf()
		if run != "" {
			arguments = arguments.With("run", value.Text(run))
		}
		return audit.Tools(e.Engine).Call(t.Context(), agent.Caller{}, name, arguments)
	}
	if listed := call("list_audit_packs", "").Value; listed.Get("packs").Len() != 2 ||
		!strings.Contains(listed.Get("audits").String(), report.RunID) {
		t.Errorf("the list is %s", listed)
	}
	if read := call("read_audit_report", report.RunID).Value; read.Get("verdict").Str() != "passed" ||
		read.Get("tools").Len() != len(report.Tools) {
		t.Errorf("the report is %s", read)
	}
	if missing := call("read_audit_report", "none"); !missing.Failed ||
		missing.Value.Get("code").Str() != string(witness.CodeNotFound) {
		t.Errorf("an unknown audit gives %s", missing.Value)
	}
}

// Prepare sends nothing, so these addresses are never asked.
func TestRequestsOutOfBoundsAreRefused(t *testing.T) {
	const origin, read = "https://shop.example", "steps: [{call: get_cart}]\n"
	refused := func(r audit.Request, want string) {
		t.Helper()
		if _, err := audit.Prepare(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", r, err, want)
		}
	}
	for text, want := range map[string]string{
		"steps: [{call: proceed_to_checkout}]\ntools: {proceed_to_checkout: {access: allow}}": "checkout or order tool",
		read + "observe: {o: {tool: manage_orders}}":                                          "checkout or order tool",
		read + "observe: {o: {js: 'placeIt()'}}":                                              "runs a script",
		read + "observe: {o: {http: 'https://other.example/cart.js'}}":                        "leaves the store",
		read + "setup: [{goto: '//other.example/'}]":                                          "leaves the store",
		read + "teardown: [{goto: /fr/checkout}]":                                             "goes to checkout",
		read + "setup: [{command: [./reset]}]":                                                "has a command",
		"name: idle":                                                                          "calls no tool",
	} {
		refused(audit.Request{Store: origin, Authorized: origin, Pack: packFile(t, text)}, want)
	}
	for _, other := range []string{"http://shop.example", "https://www.shop.example", "https://shop.example:8443"} {
		refused(audit.Request{Store: origin, Authorized: other, Pack: "shopify-read-only"}, "--authorized names")
	}
	refused(audit.Request{Store: origin, Pack: "shopify-read-only"}, "needs your word")
	refused(audit.Request{Store: origin, Authorized: origin, Pack: "shopify-cart"}, "needs a variant")
	refused(audit.Request{Store: origin, Authorized: origin, Pack: "shopify-cart", Variant: "1]"}, "not a variant's id")
}
