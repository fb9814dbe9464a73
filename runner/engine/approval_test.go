package engine_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// Every tool but look and touch raises the counter.
var shopPage = browsertest.Tool("add", enginetest.Add) +
	browsertest.Tool("peek", enginetest.Add, enginetest.ReadOnly) +
	browsertest.Tool("look", enginetest.Lie, enginetest.ReadOnly) +
	browsertest.Tool("touch", enginetest.Lie) +
	browsertest.Tool("hang",
		`() => { fetch('/add', {method: 'POST'}).then(() => alert('sent')); return new Promise(() => {}) }`) +
	browsertest.Tool("ask", `async () => confirm('Sure?') ? (await fetch('/add', {method: 'POST'})).ok : {success: false}`) +
	browsertest.Tool("name", `() => prompt('Who?', 'nobody')`) + `
	<form toolname=book tooldescription=Books. action=/add method=post><input name=guest><button>Book</button></form>
	<script>
	let registration
	function register() {
		registration?.abort()
		registration = new AbortController()
		return document.modelContext.registerTool({name: 'pay', description: 'Pays.', execute: ` +
	enginetest.Add + `, ` + enginetest.Consequential + `},
			{signal: registration.signal})
	}
	register()
	</script>`

const shopContract = `
	observe: {state: {http: /state}, clock: {js: performance.now(), volatile: true}}
	tools: {touch: {access: allow}, hang: {access: allow}, ask: {access: allow}, name: {access: allow}, book: {access: allow}}`

// shop is a live session on shopPage.
type shop struct {
	*enginetest.Live
	t      *testing.T
	engine *enginetest.Engine
	site   *enginetest.Site
}

func openShop(t *testing.T, e *enginetest.Engine, contract string) shop {
	t.Helper()
	site := enginetest.NewSite(t, enginetest.Pages{"/": shopPage}, nil)
	return shop{e.Open(t, site.Scenario(t, contract)), t, e, site}
}

// inShops runs each story in a session of its own, in one attended engine.
func inShops(t *testing.T, stories map[string]func(shop)) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{Attended: true})
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(openShop(t, e, shopContract))
		})
	}
}

// ends waits for a call's end, such as "ok" or "denied EXPIRED", and counts all writes up to then.
func (s shop) ends(call *engine.Call, want string, writes int) judge.Call {
	s.t.Helper()
	result := s.Result(call)
	if got := strings.TrimSpace(string(result.Status) + " " + string(result.Code)); got != want || s.site.Writes() != writes {
		s.t.Fatalf("%s ended %s (%s) with %d writes, want %s with %d", result.Tool, got, result.Message,
			s.site.Writes(), want, writes)
	}
	return result
}

func (s shop) must(err error) {
	s.t.Helper()
	enginetest.Must(s.t, err)
}

func (s shop) fails(err, want error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Fatalf("the error is %v, want %v", err, want)
	}
}

func (s shop) eval(script string) {
	s.t.Helper()
	_, err := engine.PageOf(s.Session()).Eval(enginetest.Context(s.t), script)
	s.must(err)
}

// isAsked shows that a call of tool waits for the operator, and denies it.
func (s shop) isAsked(tool string) {
	s.t.Helper()
	writes, call := s.site.Writes(), s.Start(tool, "{}")
	s.must(s.Controls.Deny(s.Request().ID))
	s.ends(call, "denied DENIED", writes)
}

func TestApproval(t *testing.T) {
	inShops(t, map[string]func(shop){
		"one approval sends one call": func(s shop) {
			call, request := s.Start("pay", `{"password": "open-sesame"}`), s.Request()
			prompt, err := s.Controls.Open(request.ID)
			s.must(err)
			if prompt.Origin != s.site.URL || prompt.Calls[0].Arguments.Get("password").Str() != "open-sesame" ||
				prompt.State.Reading("state").Value.IsZero() {
				s.t.Errorf("the prompt hides something: %+v", prompt)
			}
			s.must(s.Controls.Approve(request.ID, gate.Approval{Code: prompt.Code}))
			s.fails(s.Controls.Approve(request.ID, gate.Approval{Code: prompt.Code}), gate.ErrGone)
			s.ends(call, "ok", 1)
			if decisions := s.Run().Call(call.ID).Decisions; len(decisions) != 1 || decisions[0].By != witness.Operator {
				s.t.Errorf("the decisions are %v", decisions)
			}
			s.isAsked("pay")
		},
		"cancel sends none": func(s shop) {
			call, request := s.Start("pay", "{}"), s.Request()
			prompt, err := s.Controls.Open(request.ID)
			s.must(err)
			s.must(s.Controls.Cancel(s.ID, call.ID))
			s.fails(s.Controls.Approve(request.ID, gate.Approval{Code: prompt.Code}), gate.ErrGone)
			s.ends(call, "denied CANCELED", 0)
		},
		"reset sends none, and forgets allowances": func(s shop) {
			s.must(s.Controls.Allow(s.ID, "add"))
			s.Approve(s.Request())
			s.ends(s.allowed("add"), "ok", 1)
			call, request := s.Start("pay", "{}"), s.Request()
			s.must(s.Controls.Reset(enginetest.Context(s.t), s.ID))
			_, err := s.Controls.Open(request.ID)
			s.fails(err, gate.ErrGone)
			s.ends(call, "denied CANCELED", 1)
			s.isAsked("add")
		},
		"two desks race": func(s shop) {
			call, request := s.Start("pay", "{}"), s.Request()
			var errs [2]error
			var typing sync.WaitGroup
			start := make(chan struct{})
			for i, controls := range []*engine.Controls{s.Controls, s.engine.Controls(witness.Operator.Named("other"))} {
				prompt, err := controls.Open(request.ID)
				s.must(err)
				typing.Go(func() { <-start; errs[i] = controls.Approve(request.ID, gate.Approval{Code: prompt.Code}) })
			}
			close(start)
			typing.Wait()
			if (errs[0] == nil) == (errs[1] == nil) {
				s.t.Errorf("the desks got %v, want one to win", errs)
			}
			s.ends(call, "ok", 1)
		},
		"an identical retry joins": func(s shop) {
			call, request := s.Start("pay", `{"a": 1, "b": 2}`), s.Request()
			gaveUp, cancel := context.WithCancel(s.t.Context())
			cancel()
			if result, _ := call.Answer(gaveUp); result.Status != witness.StatusPending || s.Run().Call(call.ID).CallerWaits {
				s.t.Errorf("the call is %s, or its caller still waits", result.Status)
			}
			if s.Start("pay", `{"b": 2, "a": 1.0}`) != call || s.Start("pay", `{"a": 2}`) == call {
				s.t.Fatal("only the same arguments must join")
			}
			s.Approve(request)
			s.Until("the call has ended", s.Run().Call(call.ID).IsOver)
			s.ends(s.Start("pay", `{"a": 1, "b": 2}`), "ok", 1)
		},
		"a file's decision does not count": func(s shop) {
			call, err := s.Session().Start(engine.Intent{Actor: witness.Step, ToolCall: witness.ToolCall{Tool: "pay"},
				Scripted: record.Approved})
			s.must(err)
			s.must(s.Controls.Deny(s.Request().ID))
			s.ends(call, "denied DENIED", 0)
		},
		"reading voids nothing": func(s shop) {
			call, request := s.Start("pay", "{}"), s.Request()
			s.ends(s.Start("look", "{}"), "ok", 0)
			s.Approve(request)
			s.ends(call, "ok", 1)
		},
	})
}

func TestVoidedApprovalIsAskedAgain(t *testing.T) {
	voidedBy := func(reason string, change func(shop)) func(shop) {
		return func(s shop) {
			call, request := s.Start("pay", "{}"), s.Request()
			change(s)
			s.Approve(request)
			again := s.Request()
			if !strings.Contains(again.Reason, reason) || s.site.Writes() != 0 {
				s.t.Fatalf("after %d writes the reason is %q, want none and %q", s.site.Writes(), again.Reason, reason)
			}
			s.Approve(again)
			s.ends(call, "ok", 1)
		}
	}
	inShops(t, map[string]func(shop){
		"state":        voidedBy("state.n changed", func(s shop) { s.site.Counter.Add(5) }),
		"route":        voidedBy("page.url changed", func(s shop) { s.eval("location.hash = 'other'") }),
		"registration": voidedBy("replaced", func(s shop) { s.eval("register()") }),
		"reload": voidedBy("replaced", func(s shop) {
			s.must(engine.PageOf(s.Session()).Navigate(enginetest.Context(s.t), s.site.URL))
		}),
		"unseen write": voidedBy("another call ran", func(s shop) { s.ends(s.Start("touch", "{}"), "ok", 0) }),
	})
}
