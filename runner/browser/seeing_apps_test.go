package browser_test

import (
	"strings"
	"testing"

	"crosscheck/witness/saw"
)

// look calls the tool "go", and returns what it has done by its answer.
func (p *tab) look() saw.Seen {
	p.t.Helper()
	_, call := p.call("go")
	p.Look(p.ctx)
	return saw.Seen{Effects: call.Effects()}
}

func doing(page, script string) pages {
	return pages{"/": page + tool("go", "async () => { "+script+" }")}
}

func TestChangesAreNamedAsAPersonWould(t *testing.T) {
	const (
		icons = `<style>i { font-family: "Shop Icons" }</style>`
		long  = "with enough words after it to be cut short in a line"
	)
	for _, c := range []struct{ name, page, script, want string }{
		{"a label with a template's comments", `<label><!--?lit$1$-->Name<input id=f></label>`,
			`f.value = 'Ada'`, `field "Name" "" → "Ada"`},
		{"a label that is only beside its field", `<label>Name</label><input id=f placeholder="e.g. Vane">`, `f.value = 'Ada'`,
			`field "Name" "" → "Ada"`},
		{"a secret that only the placeholder tells of", `<label>Code</label><input id=f placeholder=CVC>`, `f.value = '123'`,
			`field "Code" "" → "(hidden)"`},
		{"an icon in a label", icons + `<label><input id=f type=checkbox><i id=mark></i>Brown</label>`,
			`f.checked = true; mark.textContent = 'check'`, `checkbox "Brown" unchecked → checked, icon "check" added`},
		{"icons in a row", icons + `<ul id=list><li>a</ul>`,
			`list.innerHTML += '<li><i>star</i><b>Loft</b><span class=material-icons>arrow_forward</span>'`, `row "Loft" added`},
		{"an icon alone", icons + `<i id=heart>favorite_border</i>`, `heart.textContent = 'favorite'`,
			`icon "favorite_border" → "favorite"`},
		{"a word in a font with symbols to fall back on",
			`<ul id=list style="font-family: Arial, 'Material Symbols'"><li>a</ul>`,
			`list.insertAdjacentHTML('beforeend', '<li><b>milk</b> <b>2</b>')`, `row "milk 2" added`},
		{"a text in pieces", `<p id=p>$<!-- -->5<!-- --> a night</p>`, `p.childNodes[2].data = 7`,
			`text "$5 a night" → "$7 a night"`},
		{"a new line of a log", `<pre id=p>one` + "\n" + `</pre>`, `p.append('two\n')`, `text "two" added`},
		{"a picture beside its title", `<ul id=list><li>a</ul>`,
			`list.insertAdjacentHTML('beforeend', '<li><img alt=Creep><b>Creep</b> horror')`,
			`row "Creep horror" added`},
		{"a count in a named button", `<button aria-label=Cart><span id=n>0</span></button>`,
			`n.textContent = 2`, `button "Cart" "0" → "2"`},
		{"a count after its label", `<div><b>Moves</b><b id=n>0</b><b>Seen</b><b>2</b><b>Holding</b></div>`, `n.textContent = 1`,
			`text "Moves" "0" → "1"`},
		{"a phrase beside a heading", `<div><p id=p>Found 4 hotels</p><h1>Tokyo</h1></div>`, `p.textContent = 'Found 1 hotel'`,
			`text "Found 4 hotels" → "Found 1 hotel"`},
		{"a heading beside a badge", `<div><b>high</b><h3 id=h>Milk</h3></div>`, `h.textContent = 'Oat milk'`,
			`heading "Milk" → "Oat milk"`},
		{"a section that starts with a menu", `<main id=m></main>`,
			`m.innerHTML = '<div><a>Home</a><h2>Offers</h2><h1>Grinder</h1><p>` + long + `'`,
			`section "Grinder" added`},
		{"a row whose heading is a price", `<ul id=list><li>a</ul>`, `list.innerHTML += '<li>Loft<h3>$90</h3>` + long + `'`,
			`row "Loft $90 with enough words after it to be cut s…" added`},
		{"controls' states in a text", `<main id=m></main>`,
			`m.innerHTML = '<div><button disabled>Back</button><button aria-expanded=false>Page 1</button>'`,
			`text "Back Page 1" added`},
		{"an overlay with no role",
			`<p>Shop</p><div id=o hidden style="position: fixed; inset: 0"><h2>Cart</h2><p>Shoes</p></div>`,
			`o.hidden = false`, `dialog "Cart" opened`},
		{"an announcement for screen readers", `<p id=p aria-live=polite style="position: absolute; clip: rect(0 0 0 0)"></p>`,
			`p.textContent = 'Shop'`, `no change`},
		{"a style", `<div id=crust style="color: red"></div>`, `crust.style.scale = 2`, `looks: style of div#crust (scale)`},
		{"a class", `<div id=crust class=thin></div>`, `crust.className = 'thick'`, `looks: class of div#crust (+thick, -thin)`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			seen := open(t, doing(c.page, c.script)).look()
			equal(t, seen.Line(), c.want)
		})
	}
}

func TestASpinnerIsNoEffectWhileTheCallIsAtWork(t *testing.T) {
	const show = `m.innerHTML = '<p>Updating…</p>'; m.firstChild.animate({opacity: [0.5, 1]}, 50); `
	seen := open(t, doing(`<main id=m></main>`, show+`setTimeout(() => m.innerHTML = '', 20_000)`)).look()
	equal(t, seen.Line(), `no change; passing: text "Updating…"`)
	const ring = `<style>@keyframes turn { to { transform: rotate(1turn) } } hr { animation: turn 1s infinite }</style><main id=m></main>`
	turning := open(t,
		doing(ring, `m.innerHTML = '<div><hr><p>Hold on</p></div>'; setTimeout(() => m.innerHTML = '', 20_000)`)).look()
	equal(t, turning.Line(), `no change; passing: text "Hold on"`)
	stuck := open(t, doing(`<main id=m></main>`, `m.innerHTML = '<p>Updating…</p>'`)).look()
	equal(t, stuck.Line(), `text "Updating…" added`)
}

func TestTheAnimationOfWhatHasGoneIsNoEffect(t *testing.T) {
	seen := open(t, doing(`<main id=m></main>`,
		`m.innerHTML = '<p>Saved</p>'; await m.firstChild.animate({opacity: [0.5, 1]}, 50).finished; m.innerHTML = ''`)).look()
	equal(t, seen.Line(), `no change; passing: text "Saved"`)
}

func TestThePagesOwnToastIsNoEffect(t *testing.T) {
	for name, page := range map[string]string{
		"one that goes before its box": `<section><ol id=box><li>Welcome back</ol></section><script>let step = 0
			setInterval(() => { if (window.go) [() => box.firstChild.remove(), () => box.remove(), () => window.done = true][step++]?.() }, 20)</script>`,
		"one for a service worker": `<p id=p></p><script>const waiting = setInterval(async () => {
			if (!window.go) return
			clearInterval(waiting)
			const {installing} = await navigator.serviceWorker.register('/module', {type: 'module'})
			installing.addEventListener('statechange', () => { p.textContent = 'Ready to work offline'; window.done = true })
		}, 20)</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := open(t, doing(page, ""))
			_, call := p.call("go")
			call.Answered()
			p.Look(p.ctx)
			p.eval("window.go = true")
			eventually(t, "the page is done", func() bool { return p.eval("!!window.done") == "true" })
			p.Look(p.ctx)
			equal(t, saw.Seen{Effects: call.Effects()}.Line(), "no change")
		})
	}
}

// A large page is read only where it was touched.
func TestChangesInALongListAreAllSeen(t *testing.T) {
	p := open(t, doing(`<ul id=list></ul><script>
		list.innerHTML = Array.from({length: 800}, (_, n) => '<li id=r' + n + (n == 9 ? ' hidden' : '') + '><b>row ' + n + '</b></li>').join('')
		</script>`, `eval(window.next)`))
	for _, c := range []struct{ script, want string }{
		{`r1.firstChild.textContent = "one"; r700.firstChild.firstChild.data = "far"`,
			`text "row 1" → "one", text "row 700" → "far"`},
		{`r2.firstChild.textContent = "two"; r3.remove()`, `row "row 3" removed, text "row 2" → "two"`},
		{`r4.remove(); r5.firstChild.textContent = "five"`, `row "row 4" removed, text "row 5" → "five"`},
		{`r6.hidden = true`, `row "row 6" removed`},
		{`r9.hidden = false`, `row "row 9" added`},
	} {
		p.eval("window.next = '" + c.script + "'")
		equal(t, p.look().Line(), c.want)
	}
}

func TestWhatWentDoesNotCrowdOutWhatCame(t *testing.T) {
	seen := open(t,
		doing(`<ul id=list></ul><script>for (let n = 0; n < 300; n++) list.innerHTML += '<li id=r' + n + '>old ' + n</script>`,
			`list.innerHTML = '<li id=fresh>new'`)).look()
	equal(t, strings.Contains(seen.Line(), `row "new" added`), true)
	equal(t, len(seen.Page)+seen.MorePage, 301)
}

func TestAViewThatIsImportedIsWaitedFor(t *testing.T) {
	seen := open(t, doing(`<p id=p></p>`, `import('/module').then((view) => p.textContent = view.title)`)).look()
	equal(t, seen.Line(), `text "Ledger" added`)
}

func TestAPageThatIsStillStartingDoesNotCreditTheCall(t *testing.T) {
	p := open(t, doing(`<p id=p></p><script>
		const opening = indexedDB.open('app')
		opening.onupgradeneeded = () => opening.result.createObjectStore('notes')
		const read = () => opening.result.transaction('notes').objectStore('notes').count().onsuccess = () =>
			performance.now() > window.until ? p.textContent = 'Loaded' : read()
		const opened = new Promise((resolve) => opening.onsuccess = () => resolve(read()))</script>`,
		`while (!p.textContent) await new Promise((resolve) => setTimeout(resolve, 5))`))
	p.tool("go")
	p.eval(`opened.then(() => window.until = performance.now() + 400)`)
	seen := p.look()
	equal(t, seen.Line(), "no change")
}
