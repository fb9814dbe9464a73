package engine_test

import (
	"slices"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// allowed starts a call once agents may call its tool unasked.
func (s shop) allowed(tool string) *engine.Call {
	s.t.Helper()
	run := s.Run()
	s.Until(tool+" is allowed", func() bool {
		return slices.ContainsFunc(run.Surface.Tools, func(t record.ListedTool) bool {
			return t.Name == tool && t.Access == witness.AccessAllow
		})
	})
	return s.Start(tool, "{}")
}

func TestAllowances(t *testing.T) {
	inShops(t, map[string]func(shop){
		"for the session, until taken back": func(s shop) {
			call := s.Start("add", "{}")
			s.ApproveWith(s.Request(), gate.Approval{Allow: true})
			s.ends(call, "ok", 1)
			s.ends(s.Start("add", "{}"), "ok", 2)
			s.must(s.Controls.Disallow(s.ID, "add"))
			s.isAsked("add")
		},
		"never for a consequential tool": func(s shop) {
			if s.Controls.Allow(s.ID, "pay") == nil {
				s.t.Error("the operator was asked to allow it")
			}
			call := s.Start("pay", "{}")
			s.ApproveWith(s.Request(), gate.Approval{Allow: true})
			s.ends(call, "ok", 1)
			s.isAsked("pay")
		},
		"a read-only tool that writes loses its pass": func(s shop) {
			call := s.Start("peek", "{}")
			s.Approve(s.Request())
			s.ends(call, "ok", 1)
			s.isAsked("peek")
		},
		"an operator's tool is kept from agents": func(s shop) {
			s = openShop(s.t, s.engine, "tools: {add: {access: operator}}")
			if slices.ContainsFunc(s.Session().Tools().List(witness.Agent), func(t record.ListedTool) bool {
				return t.Name == "add"
			}) {
				s.t.Error("agents see it")
			}
			s.ends(s.Start("add", "{}"), "denied FORBIDDEN_TOOL", 0)
			id, err := s.Controls.Call(s.ID, witness.ToolCall{Tool: "add"})
			s.must(err)
			s.Approve(s.Request())
			s.ends(s.engine.Call(id), "ok", 1)
		},
	})
}

func TestUnattendedAgent(t *testing.T) {
	t.Parallel()
	s := openShop(t, enginetest.New(t, engine.Options{Allow: []string{"add", "pay", "peek"}}),
		"tools: {peek: {access: confirm}}")
	for _, tool := range []string{"pay", "peek", "touch"} {
		s.ends(s.Start(tool, "{}"), "denied NOBODY_TO_ASK", 0)
	}
	s.ends(s.Start("add", "{}"), "ok", 1)
}

func TestDialogsAndForms(t *testing.T) {
	inShops(t, map[string]func(shop){
		"confirm": func(s shop) {
			call, request := s.Start("ask", "{}"), s.Request()
			if request.About != record.RequestConfirm || request.Message != "Sure?" {
				s.t.Errorf("the request is %+v", request)
			}
			s.must(s.Controls.Deny(request.ID))
			if findings := s.ends(call, "error", 0).Findings; len(findings) > 0 {
				s.t.Errorf("a tool that took no for an answer got %v", findings)
			}
			call = s.Start("ask", "{}")
			s.Approve(s.Request())
			s.ends(call, "ok", 1)
		},
		"cancel declines a dialog": func(s shop) {
			call := s.Start("ask", "{}")
			s.Request()
			call.Cancel()
			s.Result(call)
			s.ends(s.Start("look", "{}"), "ok", 0)
		},
		"prompt": func(s shop) {
			call := s.Start("name", "{}")
			s.ApproveWith(s.Request(), gate.Approval{Text: "Zoë"})
			if said := s.ends(call, "ok", 0).Reply; said.Str() != "Zoë" {
				s.t.Errorf("the page got %s", said)
			}
		},
		"a form is submitted as it was shown": func(s shop) {
			call, request := s.Start("book", `{"guest": "Ann"}`), s.Request()
			s.eval("document.querySelector('input').value = 'Bob'")
			s.Approve(request)
			again := s.Request()
			if again.About != record.RequestSubmit || again.Calls[0].Arguments.Get("fields").Get("guest").Str() != "Bob" ||
				s.site.Writes() != 0 {
				s.t.Fatalf("after %d writes the request is %+v", s.site.Writes(), again)
			}
			s.Approve(again)
			s.ends(call, "ok", 1)
		},
		"a denied form tells its caller": func(s shop) {
			call := s.Start("book", `{"guest": "Ann"}`)
			s.must(s.Controls.Deny(s.Request().ID))
			s.ends(call, "denied DENIED", 0)
		},
		"a submit in the browser withdraws the request": func(s shop) {
			call, request := s.Start("book", `{"guest": "Ann"}`), s.Request()
			s.eval("setTimeout(() => document.querySelector('button').click())")
			s.ends(call, "ok", 1)
			_, err := s.Controls.Open(request.ID)
			s.fails(err, gate.ErrGone)
		},
	})
}
