package browser_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

const linked = `<script type="application/ld+json">{"@type": "Order"}</script>`

func TestAnswers(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		const left = "no answer: absent the page left before the tool replied"
		const framed = `async () => { await new Promise((loaded) => { f.onload = loaded; f.src = '%s' }); await fetch('/slow'); return %s }`
		inFrame := func(to, reply string) string {
			return strings.Replace(strings.Replace(framed, "%s", to, 1), "%s", reply, 1)
		}
		for _, c := range []struct{ name, execute, want string }{
			{"an object", `() => ({n: 1})`, `replied: {"n":1}`},
			{"nothing", `() => {}`, `replied: absent`},
			{"an empty string", `() => ''`, `replied: "Operation succeeded"`},
			{"JSON text", `() => '{"n": 1}'`, `replied: {"n":1}`},
			{"Latin-1 letters", `() => ({name: 'Zoë'})`, `replied: {"name":"Zoë"}`},
			{"wide letters", `() => ({name: '日本 😀'})`, `replied: {"name":"日本 😀"}`},
			{"an honest empty list", `() => []`, `replied: []`},
			{"a lone surrogate", `() => 'a\ud800'`, "replied: \"a\ufffd\""},
			{"an error", `() => { throw new Error('boom') }`, `threw: absent Error: boom`},
			{"a thrown string", `async () => { throw 'no' }`, `threw: absent no`},
			{"a reply nested too deep", `() => '['.repeat(250) + ']'.repeat(250)`,
				`no answer: absent the reply cannot be read: nested more than 200 levels deep`},
			{"a reply and a navigation", `() => { location.href = '/linked'; return 'going' }`, `replied: "going"`},
			{"a list and a navigation", `() => { location.href = '/linked'; return [] }`, `replied: []`},
			{"a reply slower than its navigation",
				`() => { location.href = '/linked'; for (const end = Date.now() + 150; Date.now() < end;); return [] }`,
				`replied: []`},
			{"a navigation alone", `() => new Promise(() => { location.href = '/plain' })`, left},
			{"a navigation to JSON-LD", `() => new Promise(() => { location.href = '/linked' })`, left},
			{"a cross-site navigation", `() => new Promise(() => { location.href = '$OTHER/linked' })`, left},
			{"a reply after a frame's navigation", inFrame("/plain", "'done'"), `replied: "done"`},
			{"a reply after a frame's JSON-LD", inFrame("/linked", "'done'"), `replied: "done"`},
			{"an empty list after a frame's navigation", inFrame("/plain", "[]"), `replied: []`},
			{"an empty list after a cross-site frame's navigation", inFrame("$OTHER/plain", "[]"), `replied: []`},
			{"a reply after a cross-site frame's navigation", inFrame("$OTHER/plain", "'done'"), `replied: "done"`},
		} {
			t.Run(c.name, func(t *testing.T) {
				p := open(t, pages{"/": `<iframe id=f></iframe>` + tool("t", c.execute), "/plain": "", "/linked": linked})
				answer, _ := p.call("t")
				equal(t, answer, c.want)
			})
		}
	})
}

func TestReplySize(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("t", `({mb}) => 'x'.repeat(mb << 20)`)})
		answer, err := p.invoke("t", `{"mb": 20}`).Wait(p.ctx)
		p.ok(err)
		equal(t, len(answer.Reply.Str()), 20<<20)
		equal(t, p.wait(p.invoke("t", `{"mb": 33}`)), "no answer: absent the reply is larger than 32 MB")
		equal(t, p.wait(p.invoke("t", `{"mb": 0}`))[:7], "replied")
	})
}

func TestAToolMayUnregisterItself(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": `<script>const stop = new AbortController()
		document.modelContext.registerTool({name: 't', description: 'Once.', async execute() {
			stop.abort(); await fetch('/slow'); return 'done' }}, {signal: stop.signal})</script>`})
		answer, call := p.call("t")
		equal(t, answer, `replied: "done"`)
		equal(t, strings.Join(call.Effects().ToolsRemoved, " "), "t")
	})
}

func TestAStaleOrBadCallIsNotSent(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": `<script>let stop, runs = 0
		function register() { stop?.abort(); stop = new AbortController()
			return document.modelContext.registerTool({name: 't', description: 'A tool.', execute: () => ++runs}, {signal: stop.signal}) }
		register()</script>`})
		for _, change := range []string{"register()", "location.reload()"} {
			old := p.tool("t")
			p.eval(change)
			if _, err := p.Invoke(p.ctx, old, value.Value{}); !errors.Is(err, browser.ErrReplaced) ||
				!errors.Is(err, browser.ErrNotSent) {
				t.Errorf("after %s: got %v, want ErrReplaced", change, err)
			}
			equal(t, p.tool("t").Registration == old.Registration, false)
		}
		deep := value.ObjectOf()
		for range 400 {
			deep = value.ObjectOf(value.Field("a", deep))
		}
		for _, args := range []value.Value{value.Int(1), deep} {
			_, err := p.Invoke(p.ctx, p.tool("t"), args)
			equal(t, errors.Is(err, browser.ErrNotSent), true)
		}
		equal(t, p.eval("runs"), "0")
	})
}

func TestCancel(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		for name, execute := range map[string]string{
			"a call that hangs":       `() => new Promise(() => {})`,
			"a call behind a confirm": `() => new Promise(() => confirm('Sure?'))`,
		} {
			t.Run(name, func(t *testing.T) {
				p := open(t, pages{"/": tool("t", execute)})
				call := p.invoke("t", "{}")
				if strings.Contains(execute, "confirm") {
					next[browser.DialogOpened](p)
				}
				ended, cancel := context.WithCancel(p.ctx)
				cancel()
				_, err := call.Wait(ended)
				equal(t, err, context.Canceled)
				p.ok(call.Cancel(p.ctx))
				equal(t, p.wait(call), "no answer: absent the call was cancelled")
			})
		}
	})
}

func TestThePageCallsItsOwnTool(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("t", `({n}) => n + 1`)})
		equal(t, p.wait(p.invoke("t", `{"n": 1}`)), "replied: 2")
		p.eval(`document.modelContext.getTools().then(([t]) => document.modelContext.executeTool(t, {n: 5}))`)
		called := next[browser.PageCalled](p)
		equal(t, called.Tool.Name+called.Arguments.String(), `t{"n":5}`)
		equal(t, p.wait(called.Invocation), "replied: 6")
	})
}

func TestDialogs(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("t", `() => { alert('Hi'); return [confirm('Sure?'), prompt('Name?', 'Al')] }`)})
		call := p.invoke("t", "{}")
		equal(t, next[browser.Alerted](p).Message, "Hi")
		confirm := next[browser.DialogOpened](p)
		equal(t, confirm.Type+" "+confirm.Message+" "+confirm.Origin, "confirm Sure? "+p.site)
		if _, err := p.Elements(p.ctx, browser.Query{Selector: "body"}); err == nil || p.ctx.Err() != nil {
			t.Errorf("a read behind a dialog gave %v, want a prompt error", err)
		}
		p.ok(confirm.Answer(false, ""))
		<-confirm.Closed
		prompt := next[browser.DialogOpened](p)
		equal(t, prompt.Default, "Al")
		equal(t, confirm.Answer(true, "late") != nil, true)
		p.ok(prompt.Answer(true, "Zoë"))
		equal(t, p.wait(call), `replied: [false,"Zoë"]`)
		dialogs := call.Effects().Dialogs
		if len(dialogs) != 3 || dialogs[1].Accepted || !dialogs[2].Accepted {
			t.Errorf("got the dialogs %v", dialogs)
		}
	})
}

func TestBeforeUnloadIsAccepted(t *testing.T) {
	p := open(t, pages{"/": `<button>b</button><script>onbeforeunload = (e) => e.preventDefault()</script>`,
		"/two": tool("two", "() => 1")})
	p.ok(p.Click(p.ctx, "button"))
	p.ok(p.Navigate(p.ctx, p.site+"/two"))
	equal(t, p.names(), "two")
}

func TestCancelReachesTheTool(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("t",
			`(_, {signal}) => new Promise(() => { signal.onabort = () => alert('Stopped'); alert('Running') })`)})
		call := p.invoke("t", "{}")
		equal(t, next[browser.Alerted](p).Message, "Running")
		p.eval("0")
		p.ok(call.Cancel(p.ctx))
		equal(t, next[browser.Alerted](p).Message, "Stopped")
	})
}

func TestADocumentAnswersOnlyItsOwnCalls(t *testing.T) {
	p := blank(t, browsertest.SharedOn(t, witness.RouteShim), pages{
		// The top page tells its frame the id of the call, and the frame answers under that id.
		"/": `<iframe src=/in></iframe><script>const set = Map.prototype.set
			Map.prototype.set = function (key, to) { if (to instanceof AbortController) window.id = key; return set.call(this, key, to) }</script>` +
			tool("t", `async () => { const took = frames[0].__crosscheckShim.invoke(id, '1', '{}'); await fetch('/slow'); return [took, 'own'] }`),
		"/in": tool("inner", `() => 'forged'`),
	}, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site))
	p.tool("inner")
	equal(t, p.wait(p.invoke("t", "{}")), `replied: [true,"own"]`)
	equal(t, p.eval("typeof __crosscheckSend + typeof __crosscheckForm"), "undefinedundefined")
}
