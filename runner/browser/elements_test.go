package browser_test

import (
	"fmt"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/witness/value"
)

func (p *tab) elements(query browser.Query) string {
	p.t.Helper()
	found, err := p.Elements(p.ctx, query)
	p.ok(err)
	values := []value.Value{}
	for _, element := range found.Elements {
		values = append(values, element.Value)
	}
	return fmt.Sprint(values)
}

func TestOnlyWhatIsRenderedIsRead(t *testing.T) {
	p := open(t, pages{"/": `<!doctype html><title>Shop</title>
		<p class=no hidden>a</p><p class=no style="visibility: hidden">b</p><div style="opacity: 0"><p class=no>c</p></div>
		<details><p class=no>d</p></details><div style="height: 0; overflow: hidden"><p class=no>e</p></div>
		<dialog><input class=no value=f><input type=hidden class=yes value=1></dialog>
		<p class=yes style="text-transform: uppercase">two<b hidden>x</b><style>b {}</style></p>
		<p class=yes style="display: contents">3</p><p class=yes style="visibility: hidden">x<b style="visibility: visible">4</b></p>
		<label><input class=yes type=checkbox checked hidden></label><select><option>a<option class=yes>5</select><p class=yes></p>
		<div style="height: 9000px"></div><div style="content-visibility: auto"><p class=yes>6</p></div>
		<p class=yes style="opacity: 0; transition: opacity 1s">7</p>`})
	equal(t, p.dom(".no", ""), `[]`)
	equal(t, p.dom(".yes, title", ""), `["Shop" "1" "two" "3" "4" true "5" "" "6" "7"]`)
	equal(t, p.dom("p[hidden]", "class"), `["no"]`)
	equal(t, p.elements(browser.Query{Selector: ".no", Hidden: true}), `["a" "b" "c" "d" "e" "f"]`)
	equal(t, p.elements(browser.Query{Selector: "p", First: true}), `["two"]`)
}

func TestSelectorsCrossShadowRoots(t *testing.T) {
	p := open(t, pages{"/": `<li class=row>light</li><main><x-cart><i>slotted</i></x-cart></main><x-shut></x-shut><div id=plain></div><script>
		const root = (host, mode, html) => Object.assign(host.attachShadow({mode}), {innerHTML: html})
		const cart = root(document.querySelector('x-cart'), 'open', '<ul><li class=row title="a, b > c">mug</li></ul><x-row></x-row><slot></slot>')
		root(cart.querySelector('x-row'), 'open', '<li class=row>pen</li><button onclick="window.hit = 1"></button>')
		customElements.define('x-shut', class extends HTMLElement { constructor() { super(); root(this, 'closed', '<li class=row>shut</li>') } })
		root(plain, 'closed', '<li class=row>plain</li>')</script>`})
	for selector, want := range map[string]string{
		".row": `["light" "mug" "pen" "shut" "plain"]`, "x-cart .row": `["mug" "pen"]`, "main>x-cart > ul li": `["mug"]`,
		"x-cart > .row": `[]`, "ul + x-row .row, x-shut :is(b, li)": `["pen" "shut"]`, `main [title="a, b > c"]`: `["mug"]`,
		"x-cart": `["mugpenslotted"]`,
	} {
		equal(t, selector+p.dom(selector, ""), selector+want)
	}
	p.ok(p.Click(p.ctx, "x-cart button"))
	equal(t, p.eval("window.hit"), "1")
}

func TestFramesAndPopupsInSightAreRead(t *testing.T) {
	p := open(t, pages{
		"/": `<p>top</p><script>const away = '$OTHER', heard = (n) => new Promise((done) => onmessage = () => --n || done()), framed = heard(4)</script>
			<iframe src=/own></iframe><iframe src=/own style="visibility: hidden"></iframe><iframe src=/hang></iframe>
			<iframe src=$OTHER/away></iframe><iframe src=$OTHER/away hidden></iframe>`,
		"/own":   `<p>own</p><script>parent.postMessage(1, '*')</script>`,
		"/away":  `<p lang=de>away</p><script>try { localStorage.n = 7 } finally { parent.postMessage(1, '*') }</script>`,
		"/popup": `<p>popup</p><script>opener.postMessage(1, '*')</script>`,
	})
	p.eval("framed.then(() => { open('/popup'); return heard(1) })")
	away := p.eval("away")
	equal(t, p.dom("p", ""), `["top" "own" "popup"]`)
	equal(t, p.elements(browser.Query{Selector: "p", ToolOrigins: []string{away}}), `["away" "top" "own" "popup"]`)
	equal(t, fmt.Sprintln(p.Storage(p.ctx, "n", false)), " false <nil>\n")
	equal(t, fmt.Sprintln(p.Storage(p.ctx, "n", false, away)), "7 true <nil>\n")
	found, err := p.Elements(p.ctx, browser.Query{Selector: "[lang]", Marks: true, ToolOrigins: []string{away}})
	p.ok(err)
	equal(t, found.Elements[0].Decimal+found.Elements[0].Group, ",.")
}
