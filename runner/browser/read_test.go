package browser_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
)

func (p *tab) dom(selector, attr string) string {
	p.t.Helper()
	return p.elements(browser.Query{Selector: selector, Attr: attr})
}

func TestReadsAreNotFooledByThePage(t *testing.T) {
	p := open(t, pages{"/": `<title>Shop</title><p id=a> one </p><p>two</p><input value=3><input type=checkbox checked><div></div>
		<script>localStorage.n = 1; sessionStorage.n = ''
		document.querySelector('div').attachShadow({mode: 'open'}).innerHTML = '<b>deep</b>'
		Storage.prototype.getItem = () => 'lie'; Document.prototype.querySelectorAll = () => []</script>`})
	equal(t, p.dom("p, input", ""), `["one" "two" "3" true]`)
	equal(t, p.dom("p", "id"), `["a"]`)
	equal(t, p.dom("b", ""), `["deep"]`)
	equal(t, p.dom("table", ""), `[]`)
	_, err := p.Elements(p.ctx, browser.Query{Selector: "p["})
	explains(t, err, "not a valid selector")
	equal(t, fmt.Sprintln(p.Storage(p.ctx, "n", false)), "1 true <nil>\n")
	equal(t, fmt.Sprintln(p.Storage(p.ctx, "n", true)), " true <nil>\n")
	equal(t, fmt.Sprintln(p.Storage(p.ctx, "m", false)), " false <nil>\n")
	equal(t, fmt.Sprintln(p.Page(p.ctx)), p.site+"/ Shop <nil>\n")
	equal(t, p.eval("localStorage.getItem('n')"), "lie")
	shot, err := p.Screenshot(p.ctx)
	p.ok(err)
	equal(t, bytes.HasPrefix(shot, []byte("\x89PNG")), true)
}

func TestReadsCrossANavigation(t *testing.T) {
	p := open(t, pages{"/": "<p>one</p>", "/two": "<script src=/slow></script><p>two</p>"})
	equal(t, p.dom("p", ""), `["one"]`)
	p.eval("location.href = '/two'")
	equal(t, p.dom("p", ""), `["two"]`)
}

func TestEval(t *testing.T) {
	p := open(t, pages{"/": ""})
	for expression, want := range map[string]string{"Promise.resolve({a: [1]})": `{"a":[1]}`,
		"undefined": "absent", "null": "null", "2n ** 64n": "18446744073709551616"} {
		equal(t, p.eval(expression), want)
	}
	_, err := p.Eval(p.ctx, "nope")
	equal(t, fmt.Sprint(err), "ReferenceError: nope is not defined")
	brief, cancel := context.WithTimeout(p.ctx, 100*time.Millisecond)
	defer cancel()
	_, err = p.Eval(brief, "for (;;);")
	equal(t, err != nil, true)
	equal(t, p.eval("1"), "1")
}

func TestCookiesBelongToOneContext(t *testing.T) {
	p, other := open(t, pages{"/": ""}), open(t, pages{"/": ""})
	p.ok(p.Navigate(p.ctx, p.site+"/login"))
	count := func(in *tab, url string) int {
		cookies, err := in.Cookies(in.ctx, url)
		in.ok(err)
		return len(cookies)
	}
	equal(t, count(p, p.site+"/api"), 1)
	equal(t, count(p, p.site+"/admin/x"), 2)
	equal(t, count(p, ""), 2)
	equal(t, count(other, ""), 0)
	equal(t, p.UserAgent(), p.eval("navigator.userAgent"))
}

func TestTimezoneAndLocale(t *testing.T) {
	b := browsertest.Shared(t)
	p := blank(t, b, pages{"/": ""}, browser.ContextOptions{Timezone: "Asia/Tokyo", Locale: "de-DE"})
	p.ok(p.Navigate(p.ctx, p.site))
	equal(t, p.eval("[new Date(0).getHours(), navigator.language, (1.5).toLocaleString()].join(' ')"), "9 de-DE 1,5")
	_, err := b.NewContext(p.ctx, browser.ContextOptions{Timezone: "Mars/Olympus"})
	explains(t, err, "timezone")
}

func TestFillAndClick(t *testing.T) {
	p := open(t, pages{
		"/": `<input id=name><select><option value=s>Small<option value=l>Large</select><input type=checkbox><div style="height: 3000px"></div>
		<script>const field = document.querySelector('#name'); let tracked = '', seen = ''
		const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')
		Object.defineProperty(field, 'value', {get: native.get, set(text) { tracked = text; native.set.call(this, text) }})
		field.oninput = () => { if (field.value !== tracked) seen = field.value }
		fetch('/slow').then(() => document.body.appendChild(document.createElement('button')).onclick =
			(event) => fetch('/slow').then(() => location.href = '/two?' + event.isTrusted))</script>`,
		"/two": "",
	})
	p.ok(p.Fill(p.ctx, "#name", "Zoë"))
	p.ok(p.Fill(p.ctx, "select", "Large"))
	p.ok(p.Fill(p.ctx, "[type=checkbox]", "true"))
	equal(t, p.eval("seen"), "Zoë")
	equal(t, p.dom("input, select", ""), `["Zoë" "l" true]`)
	explains(t, p.Fill(p.ctx, "div", "x"), "not a field")
	p.ok(p.Click(p.ctx, "button"))
	equal(t, p.eval("location.search"), "?true")
	brief, cancel := context.WithTimeout(p.ctx, 100*time.Millisecond)
	defer cancel()
	explains(t, p.Click(brief, "#nothing"), `cannot click "#nothing"`)
}
