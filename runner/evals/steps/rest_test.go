package steps_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/engine/enginetest"
)

// liking is a page whose tool shows a like at once, and then runs a script.
func liking(then string) string {
	return `<b id=n>0</b><p id=toast></p>` + tool("like", `() => { n.textContent = 1; `+then+`; return {success: true} }`)
}

func likeChecked(check string) string {
	return "observe: {n: {dom: '#n', as: number}, toast: {dom: '#toast'}}\nsteps: [{call: like, expect: {" + check + "}}]"
}

func TestACheckIsJudgedAtRest(t *testing.T) {
	const undo, broke = "n.textContent = 0", "it held at first, then broke after"
	liked, accused := likeChecked("path: n, equals: 1, within: 1s"), found("false success like")
	hangs := enginetest.Routes{"/hang": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}
	slow := enginetest.Routes{"/slow": func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) }}
	// A task that the page's own interval has queued renders the call's update, as React's scheduler would.
	const batched = `<script>
		const {port1, port2} = new MessageChannel();
		let due;
		port1.onmessage = () => { if (due) { due = false; setTimeout(() => n.textContent = 0, 200) } else port2.postMessage(0) };
		setTimeout(() => port2.postMessage(0))</script>`
	runAll(t, []runCase{
		{name: "a timer takes it back", page: liking("setTimeout(() => " + undo + ", 500)"),
			scenario: liked, want: "failed: ok", findings: accused},
		{name: "a chain of timers takes it back",
			page: liking("setTimeout(() => setTimeout(() => " + undo + ", 100), 100)"), scenario: liked,
			want: "failed: ok", findings: accused},
		{name: "an animation's end takes it back",
			page: liking("n.animate({opacity: [1, 0.5]}, 400).onfinish = () => " + undo), scenario: liked,
			want: "failed: ok", findings: accused},
		{name: "frames take it back", scenario: liked, want: "failed: ok", findings: accused,
			page: liking("const end = Date.now() + 300, step = () => Date.now() < end ? requestAnimationFrame(step) : " +
				undo + "; step()")},
		{name: "an interval's only round takes it back", scenario: liked, want: "failed: ok", findings: accused,
			page: liking("const once = setInterval(() => { " + undo + "; clearInterval(once) }, 300)")},
		{name: "arrays with a toJSON",
			page:     "<script>Array.prototype.toJSON = () => 'x'</script>" + liking("setTimeout(() => "+undo+", 500)"),
			scenario: liked, want: "failed: ok", findings: accused},
		{name: "the tools' frame comes first", page: `<b id=n>1</b><iframe allow=tools src=$OTHER/frame></iframe>`,
			pages: enginetest.Pages{"/frame": liking(undo)}, scenario: liked, want: "failed: ok", findings: accused},
		{name: "a late read takes it back",
			page: liking("setTimeout(() => fetch('/slow').then(() => " + undo + "), 100)"), routes: slow,
			scenario: liked, want: "failed: ok", findings: accused},
		{name: "a task of the page's own takes it back", page: batched + liking("due = true"),
			scenario: liked, want: "failed: ok", findings: accused},
		{name: "an animation that such a task starts takes it back", scenario: liked, want: "failed: ok", findings: accused,
			page: strings.Replace(batched, "setTimeout(() => n.textContent = 0, 200)",
				"n.animate({opacity: [1, 0.5]}, 400).onfinish = () => "+undo, 1) +
				liking("due = true")},
		{name: "a final check is at rest too", page: liking("setTimeout(() => " + undo + ", 1500)"), says: broke,
			scenario: "observe: {n: {dom: '#n', as: number}}\nsteps: [{call: like}]\nexpect: {path: n, equals: 1}",
			want:     "failed: ok",
			findings: found("assertion mismatch")},
		{name: "it is drawn anew",
			page:     liking("setTimeout(() => " + undo + ", 100); setTimeout(() => n.textContent = 1, 400)"),
			scenario: liked, want: "passed: ok"},
		{name: "a cancelled timer", page: liking("clearTimeout(setTimeout(() => " + undo + ", 20000))"),
			scenario: likeChecked("path: n, equals: 2, within: 50ms"),
			want:     "failed: ok", findings: accused},
		{name: "endless work is not waited for", scenario: liked, want: "passed: ok",
			page: liking("setInterval(() => {}, 50); n.animate({opacity: [1, 0.5]}, {duration: 100, iterations: Infinity})")},
		{name: "an endless chain of timers hides no lie", page: liking("const again = () => setTimeout(again, 50); again()"),
			scenario: likeChecked("path: n, equals: 2, within: 500ms"), want: "failed: ok", findings: accused},
		{name: "a frame that loses its tool", page: `<iframe allow=tools src=$OTHER/frame></iframe>`,
			scenario: liked, want: "passed: ok",
			pages: enginetest.Pages{"/frame": `<b id=n>0</b><script>const stop = new AbortController();
				document.modelContext.registerTool({name: 'like', description: 'Likes.', execute() { n.textContent = 1; setTimeout(() => stop.abort(), 50) }},
					{signal: stop.signal})</script>`}},
		{name: "something brief", page: liking("toast.textContent = 'Liked'; setTimeout(() => toast.textContent = '', 1900)"),
			scenario: likeChecked("path: toast, equals: Liked, holds_for: 0s"), want: "passed: ok"},
		{name: "a later timer is waited for while the check fails", page: liking("setTimeout(() => n.textContent = 2, 900)"),
			scenario: likeChecked("path: n, equals: 2, within: 50ms"), want: "passed: ok"},
		{name: "a timer past the timeout", page: liking("setTimeout(() => n.textContent = 2, 50000)"), says: "past the timeout",
			scenario: likeChecked("path: n, equals: 2, within: 50ms"), want: "inconclusive: ok",
			findings: found("observation unavailable like")},
		{name: "a write with no answer", page: liking("fetch('/hang', {method: 'POST'})"), routes: hangs,
			scenario: "timeout: 2s\n" + liked,
			want:     "inconclusive: ok", findings: found("observation unavailable like", "outcome unknown like (warning)"),
			says: "had no answer"},
		{name: "an earlier call's late write is not the next one's", writes: 2, want: "passed: ok ok",
			page:     tool("queue", "() => { document.title = 'Queued'; setTimeout(() => "+post+", 300) }") + tool("add", add),
			scenario: "steps: [{call: queue}, {call: add, expect: {path: state.n, changed_by: 1}}]"},
		{name: "a click's work", page: `<b id=n onclick="n.textContent = 1; setTimeout(() => ` + undo + `, 500)">0</b>`,
			want: "failed:",
			scenario: "observe: {n: {dom: '#n', as: number}}\nsteps: [{click: '#n', expect: {path: " +
				"n, equals: 1, within: 1s}}]", findings: found("assertion mismatch")},
	})
}
