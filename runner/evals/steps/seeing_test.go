package steps_test

import (
	"regexp"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness/report"
)

// sees is a case with no check, in which what the last call saw must match a pattern.
func sees(name, page, script, pattern string) runCase {
	return runCase{
		name: name, page: page + tool("go", "async () => { "+script+"; return 'ok' }"), want: "passed: ok",
		scenario: "observe: {}\nsteps: [{call: go}]",
		pages:    enginetest.Pages{"/next": "<title>Next</title><h1>Shop</h1><p>Thanks</p>", "/frame": "<p id=p>Old</p>"},
		also: func(t *testing.T, run report.Run) {
			if saw := run.Calls[len(run.Calls)-1].Saw; !regexp.MustCompile(pattern).MatchString(saw) {
				t.Errorf("it saw %s, want %s", saw, pattern)
			}
		},
	}
}

func TestACallIsSeenWithNoConfiguration(t *testing.T) {
	const (
		rows  = `<ul id=list><li>milk</li><li>rent</li><li>gym</li></ul>`
		pause = "await new Promise((done) => setTimeout(done, 400))"
		every = "<p id=p></p><script>let n = 0; setInterval(() => "
	)
	runAll(t, []runCase{
		sees("one row of a list that is drawn anew", rows, `list.innerHTML = '<li>rent</li><li>gym</li>'`,
			`^row "milk" removed$`),
		sees("one row where elements are reused", rows,
			`[...list.children].forEach((li, i) => li.textContent = ['rent', 'gym'][i] ?? ''); list.lastChild.remove()`,
			`^row "milk" removed$`),
		sees("a new order", rows, `list.append(list.firstChild)`, `reordered`),
		sees("a checkbox", `<label><input id=c type=checkbox>Gift wrap</label>`, `c.checked = true`,
			`^checkbox "Gift wrap" unchecked → checked$`),
		sees("a password is not read out", `<input id=c type=password placeholder=Key>`,
			`c.value = 'open sesame'`, `^field "Key" .*\(hidden\)"?$`),
		sees("a dialog", `<dialog id=d><h2>Book a table</h2><button>Book</button></dialog>`,
			`d.showModal()`, `^dialog "Book a table" opened`),
		sees("a shadow root", `<div id=h></div><script>const root = h.attachShadow({mode: 'open'})</script>`,
			`root.innerHTML = '<p>Inside'`, `"Inside" added`),
		sees("a frame of the site", `<iframe id=f src=/frame></iframe>`,
			pause+`; f.contentWindow.p.textContent = 'New'`, `Old.*New`),
		sees("what a timer draws", `<p id=p></p>`, `setTimeout(() => p.textContent = 'Later', 200)`, `"Later" added`),
		sees("the next page, beside what stays", `<h1>Shop</h1><p>Pay now</p>`, `location.href = '/next'`,
			`Thanks|page changes|more`),
		sees("what goes at the end of an animation by frames", `<p id=p>Card</p>`,
			`let n = 10; const step = () => n-- ? (p.style.opacity = 0.5 + n / 20, requestAnimationFrame(step)) : p.remove(); step()`, `"Card" removed`),
		sees("hidden text is no change", `<p id=p hidden></p>`, `p.textContent = 'Secret'`, `^no change$`),
		sees("a toast is passing", `<p id=p></p>`, `p.textContent = 'Saved'; setTimeout(() => p.textContent = '', 300)`,
			`^no change.*passing.*Saved`),
		sees("a counter by an interval", every+"p.textContent = ++n, 100)</script>", pause, `^no change$`),
		sees("a spinner of text", every+`p.textContent = '|/-'[++n % 3], 50)</script>`, pause, `^no change$`),
		sees("a clock by timeouts",
			`<p id=p>0:00</p><script>const tick = () => { p.textContent = new Date().toISOString(); setTimeout(tick, 100) }; tick()</script>`,
			pause, `^no change$`),
		sees("a change beside a clock", every+"p.textContent = ++n, 50)</script><p id=q></p>",
			pause+"; q.textContent = 'Done'", `^text "Done" added$`),
		sees("what the page stores by itself", every+"localStorage.setItem('seen', ++n), 50)</script>", pause, `^no change$`),
		sees("a cookie", ``, `document.cookie = 'theme=dark'`, `cookies\.theme.*dark`),
		sees("a canvas", `<canvas id=c></canvas>`, `c.getContext('2d').fillRect(0, 0, 9, 9)`, `out of sight.*canvas`),
		sees("another site's frame", `<iframe src=$OTHER/frame></iframe>`, pause, `out of sight.*frame`),
		sees("a database that is deleted", ``,
			`await new Promise((done) => indexedDB.open('app').onsuccess = (e) => done(e.target.result.close()));
			indexedDB.deleteDatabase('app')`, `indexedDB\.app removed`),
		sees("a one-time code is not read out", `<label>Verification code <input id=c></label>`,
			`c.value = '493817'`, `\(hidden\)"?$`),
		sees("a record in IndexedDB", ``, `const opening = indexedDB.open('app');
			opening.onupgradeneeded = () => opening.result.createObjectStore('notes');
			opening.onsuccess = () => opening.result.transaction('notes', 'readwrite').objectStore('notes').put('milk', 'first')`, `indexedDB\.app\.notes\.first.*milk`),
	})
}
