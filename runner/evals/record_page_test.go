package evals_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

func reader(name, execute string) string {
	return browsertest.Tool(name, execute, "annotations: {readOnlyHint: true}")
}

// Each tool of this page does nothing when the address names it.
var inMemory = `<time id=clock></time><ul id=todos></ul><p>Open: <b id=open>0</b></p><label><input type=checkbox id=wrap>Gift wrap</label>
	<button id=bold aria-pressed=false>Bold</button><dialog id=done><h2>All booked</h2><img alt=Logo><p id=ref></p></dialog>
	<script>
	setInterval(() => clock.textContent = Date.now(), 50);
	let items = [], secret = 0;
	const draw = () => {
		todos.innerHTML = items.map((item) => '<li><input type=checkbox><span>' + item + '</span><button aria-label=Delete></button></li>').join('');
		document.querySelector('#open').textContent = items.length;
	};
	const toast = (text) => {
		const shown = document.body.appendChild(Object.assign(document.createElement('div'), {textContent: text}));
		setTimeout(() => shown.remove(), 1000);
	};
	const unless = (name, act) => (args) => { if (location.search !== '?' + name) act(args); return 'ok' };
	</script>` +
	browsertest.Tool("add", `unless('add', ({text}) => { items.push(text); draw(); toast('Saved ' + text) })`) +
	browsertest.Tool("remove",
		`unless('remove', ({text}) => { items = items.filter((item) => location.search === '?other' ? item === text : item !== text); draw() })`) +
	browsertest.Tool("tick", `unless('tick', () => wrap.checked = true)`) +
	browsertest.Tool("press", `unless('press', () => bold.ariaPressed = 'true')`) +
	browsertest.Tool("route", `unless('route', () => location.hash = '/settings')`) +
	browsertest.Tool("book",
		`unless('book', () => { ref.textContent = 'Ref ' + Math.random().toFixed(6).slice(2); done.show() })`)

func TestThePageIsRecorded(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": inMemory}, nil)
	d := open(t, enginetest.New(t, engine.Options{}), site.URL)
	d.call("add", `{"text": "milk"}`)
	d.call("add", `{"text": "eggs"}`)
	d.call("remove", `{"text": "milk"}`)
	for _, tool := range []string{"tick", "press", "route", "book"} {
		d.call(tool, `{}`)
	}
	path := d.save(d.propose(), `{dom: "#todos"}`, "contains: milk", `equals: "2"`, "!clock", "!Saved",
		"!body", "!run.id", "!given")
	d.rerun(path, "", witness.Passed)
	for broken := range strings.FieldsSeq("add remove other tick press route book") {
		t.Run(broken, func(t *testing.T) {
			t.Parallel()
			d := d
			d.t = t
			d.rerun(path, site.URL+"/?"+broken, witness.Failed)
		})
	}
}

func TestAReadOnlyToolIsOfferedAsAnObserver(t *testing.T) {
	t.Parallel()
	site := enginetest.NewSite(t, enginetest.Pages{"/": `<script>const cart = {items: [], total: 0}</script>` +
		browsertest.Tool("add_to_cart",
			`({sku}) => { if (!location.search) { cart.items.push({sku}); cart.total += 4 } return 'ok' }`) +
		browsertest.Tool("get_unmarked", `() => fetch('/add', {method: 'POST'})`) +
		reader("get_cart", `() => ({content: [{type: 'text', text: JSON.stringify(cart)}]})`) +
		reader("get_cart_page", `() => { location.hash = 'cart'; return cart }`)}, nil)
	d := open(t, enginetest.New(t, engine.Options{}), site.URL)
	d.call("add_to_cart", `{"sku": "mug"}`)
	path := d.save(d.propose(), "cart: {tool: get_cart}", "{path: cart.total, equals: 4}",
		"contains: {sku: mug}", "!get_cart_page")
	if site.Writes() != 0 {
		t.Error("a tool that is not marked read-only was called")
	}
	d.rerun(path, "", witness.Passed)
	d.rerun(path, site.URL+"/?broken", witness.Failed)
}

func TestAPageThatAServerDrawsDoesNotPassOnLeftovers(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	rows, dropping := []string{"<li>older</li>"}, false
	list := func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if text := r.FormValue("text"); text != "" && !dropping {
			rows = append(rows, "<li>"+text+"</li>")
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<ul id=notes>%s</ul><p id=count>%d notes</p>`, strings.Join(rows, ""), len(rows))
	}
	site := enginetest.NewSite(t, nil, enginetest.Routes{"/list": list, "/": func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<!doctype html><main>")
		list(w, r)
		fmt.Fprint(w, "</main>"+browsertest.Tool("add_note", `async (args) => {
			document.querySelector('main').innerHTML = await (await fetch('/list', {method: 'POST', body: new URLSearchParams(args)})).text() }`))
	}})
	d := open(t, enginetest.New(t, engine.Options{}), site.URL)
	d.call("add_note", `{"text": "rent"}`)
	path := d.save(d.propose(), "changed_by: 1", "as: number")
	d.rerun(path, "", witness.Passed)
	mu.Lock()
	dropping = true
	mu.Unlock()
	d.rerun(path, "", witness.Failed)
}
