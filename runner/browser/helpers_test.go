package browser_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

var tool = browsertest.Tool

type pages = map[string]string

// backend answers the requests that the tests' pages make.
func backend(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Methods", "*")
	_, _ = io.Copy(io.Discard, r.Body)
	kind, detail, _ := strings.Cut(r.URL.Path[1:], "/")
	switch kind {
	case "status":
		if status, _ := strconv.Atoi(detail); r.Method != http.MethodOptions {
			w.WriteHeader(status)
		}
	case "slow":
		time.Sleep(80 * time.Millisecond)
		fmt.Fprint(w, "{}")
	case "module":
		time.Sleep(200 * time.Millisecond)
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, "export const title = 'Ledger'")
	case "hang":
		<-r.Context().Done()
	case "stream":
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	case "drop":
		panic(http.ErrAbortHandler)
	case "redirect":
		http.Redirect(w, r, "/"+detail, http.StatusSeeOther)
	case "graphql":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"errors": [{"message": "out of stock"}]}`)
	case "login":
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "1", HttpOnly: true, Path: "/", MaxAge: 3600})
		http.SetCookie(w, &http.Cookie{Name: "admin", Value: "2", Path: "/admin"})
		fmt.Fprint(w, "<html>in")
	default:
		http.NotFound(w, r)
	}
}

// tab is a Context on a site of its own, whose methods fail the test on an error.
type tab struct {
	*browser.Context
	t      *testing.T
	ctx    context.Context
	site   string
	events chan browser.Event
	// route is set in a test that runs on both.
	route witness.Route
}

func blank(t *testing.T, b *browser.Browser, site pages, opts browser.ContextOptions) *tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	p := &tab{t: t, ctx: ctx, site: browsertest.Serve(t, site, http.HandlerFunc(backend)),
		events: make(chan browser.Event, 2000)}
	opts.OnEvent = func(event browser.Event) { p.events <- event }
	var err error
	p.Context, err = b.NewContext(ctx, opts)
	p.ok(err)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func open(t *testing.T, site pages) *tab {
	t.Helper()
	p := blank(t, browsertest.Shared(t), site, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site))
	return p
}

type opener func(t *testing.T, site pages) *tab

// onBothRoutes makes a test part of the conformance suite: it runs with the browser's WebMCP and with the shim.
// Its sites follow one another in one tab, since a Context costs far more than a page.
func onBothRoutes(t *testing.T, test func(t *testing.T, open opener)) {
	t.Parallel()
	for _, route := range []witness.Route{witness.RouteNative, witness.RouteShim} {
		t.Run(string(route), func(t *testing.T) {
			t.Parallel()
			reused := blank(t, browsertest.SharedOn(t, route), nil, browser.ContextOptions{})
			test(t, func(t *testing.T, site pages) *tab {
				t.Helper()
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				t.Cleanup(cancel)
				p := *reused
				p.t, p.ctx, p.route, p.site = t, ctx, route, browsertest.Serve(t, site, http.HandlerFunc(backend))
				p.ok(p.Navigate(ctx, p.site))
				return &p
			})
		})
	}
}

func (p *tab) ok(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) tool(name string) browser.Tool {
	p.t.Helper()
	found, err := p.WaitTool(p.ctx, name)
	p.ok(err)
	return found
}

func (p *tab) invoke(name, args string) *browser.Invocation {
	p.t.Helper()
	call, err := p.Invoke(p.ctx, p.tool(name), value.MustParse(args))
	p.ok(err)
	p.t.Cleanup(call.Release)
	return call
}

func (p *tab) wait(call *browser.Invocation) string {
	p.t.Helper()
	answer, err := call.Wait(p.ctx)
	p.ok(err)
	return strings.TrimSpace(fmt.Sprintf("%v: %v %s", answer.Ending, answer.Reply, answer.Message))
}

// call runs a tool to the end of its effects.
func (p *tab) call(name string) (string, *browser.Invocation) {
	p.t.Helper()
	call := p.invoke(name, "{}")
	answer := p.wait(call)
	call.Settle(p.ctx)
	return answer, call
}

func (p *tab) eval(expression string) string {
	p.t.Helper()
	result, err := p.Eval(p.ctx, expression)
	p.ok(err)
	return result.Plain()
}

func (p *tab) names() string {
	var names []string
	for _, listed := range p.Tools() {
		names = append(names, listed.Name)
	}
	return strings.Join(names, " ")
}

func next[E browser.Event](p *tab) E {
	p.t.Helper()
	for {
		select {
		case event := <-p.events:
			if wanted, ok := event.(E); ok {
				return wanted
			}
		case <-p.ctx.Done():
			p.t.Fatalf("no %T came", *new(E))
		}
	}
}

func requests(effects witness.Effects) string {
	var lines []string
	for _, r := range effects.Requests {
		line := fmt.Sprintf("%s /%s %d %s", r.Method, strings.SplitN(r.URL, "/", 4)[3], r.Status, r.Failure)
		for n, set := range []bool{r.Canceled, r.Beacon, r.ThirdParty} {
			if set {
				line += []string{"canceled", "beacon", "third-party"}[n]
			}
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func explains(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(problem.Sentence(err), phrase) || problem.Hint(err) == "" {
		t.Errorf("got the error %v, want one with %q and a hint", err, phrase)
	}
}

var eventually = browsertest.Eventually
