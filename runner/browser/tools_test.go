package browser_test

import (
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness"
)

func TestAToolIsListedAsThePageDescribesIt(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("t", "() => 1", "inputSchema: {title: 'Café'}",
			"annotations: {readOnlyHint: true, consequentialHint: true, untrustedContentHint: true}")})
		next[browser.ToolsChanged](p)
		listed := p.tool("")
		equal(t, listed.Name+" "+listed.Origin+" "+listed.Schema.String(), "t "+p.site+` {"title":"Café"}`)
		equal(t, listed.Route, p.route)
		equal(t, listed.Hints, witness.Hints{ReadOnly: true, Consequential: true, UntrustedContent: true})
	})
}

func TestAFormsSchemaKeepsItsAccents(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, form("", `<input name=dish toolparamdescription="Entrée">`))
		equal(t, p.tool("book").Schema.Get("properties").Get("dish").Get("description").Str(), "Entrée")
	})
}

func TestFramesAndPopupsShareAName(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		where := tool("where", "() => location.hostname + location.search")
		p := open(t, pages{
			"/": `<iframe src="/in?same"></iframe><iframe allow=tools src="$OTHER/in?cross"></iframe><iframe src="$OTHER/in?barred"></iframe>` +
				where + tool("pop", `() => { window.popup = open('/in?popup') }`),
			"/in": where,
		})
		p.tool("where#3")
		_, call := p.call("pop")
		equal(t, strings.Join(call.Effects().ToolsAdded, " "), "where#4")
		for name, want := range map[string]string{"where": "127.0.0.1", "where#2": "127.0.0.1?same",
			"where#3": "localhost?cross", "where#4": "127.0.0.1?popup"} {
			answer, _ := p.call(name)
			equal(t, answer, `replied: "`+want+`"`)
		}
		equal(t, p.tool("where#3").Origin, strings.Replace(p.site, "127.0.0.1", "localhost", 1))
		p.eval(`popup.close(); document.querySelectorAll('iframe').forEach((frame) => frame.remove())`)
		for p.names() != "where pop" {
			next[browser.ToolsChanged](p)
		}
	})
}

func TestAPopupWithNoOpenerIsFollowed(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("pop", `() => { open('$OTHER/in', '', 'noopener') }`), "/in": tool("inner", "() => 1")})
		p.call("pop")
		equal(t, p.tool("inner").Origin, strings.Replace(p.site, "127.0.0.1", "localhost", 1))
	})
}

func TestToolsLiveAsLongAsTheirDocument(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{
			"/": tool("route", `() => { location.hash = '#/cart'; history.pushState(0, '', '/cart') }`) +
				tool("empty", `() => { location.href = '/status/204' }`) + tool("mail",
				`() => { location.href = 'javascript:void 0' }`) +
				tool("go", `() => { location.href = '/two' }`),
			"/two": `<script src=/slow></script>` + tool("two", "() => history.back()"),
		})
		before := p.tool("go")
		for _, name := range []string{"route", "empty", "mail"} {
			p.call(name)
			equal(t, p.tool("go").Registration, before.Registration)
		}
		_, call := p.call("go")
		equal(t, p.names(), "two")
		equal(t, strings.Join(call.Effects().ToolsRemoved, " "), "route empty mail go")
	})
}

func TestALateToolIsWaitedFor(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": `<script>fetch('/slow').then(() => document.modelContext.registerTool({name: 'late', description: 'Late.', execute() {}}))</script>`})
		equal(t, p.tool("").Name, "late")
	})
}

func TestToolsAreCapped(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": `<script>for (let n = 0; n < 600; n++) document.modelContext.registerTool({name: 't' + n, description: 'One.', execute() {}})</script>`})
		p.tool("t499")
		for p.Unlisted() == "" {
			_, err := p.Eval(p.ctx, "0")
			p.ok(err)
		}
		equal(t, len(p.Tools()), 500)
		equal(t, p.Unlisted(), "the page has more than 500 tools, and the later ones are not listed")
	})
}

func TestASchemaThatComesLateIsCappedToo(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, pages{"/": tool("huge", "() => 1", "inputSchema: {title: 'é' + 'x'.repeat(1200000)}")})
		eventually(t, "the tool is left out", func() bool { return p.Unlisted() != "" })
		equal(t, len(p.Tools()), 0)
	})
}

func TestNavigate(t *testing.T) {
	p := blank(t, browsertest.Shared(t), pages{
		"/hop":   `<script>location.replace('/final')</script>`,
		"/final": `<img src=/hang>` + tool("t", "() => 1"),
	}, browser.ContextOptions{})
	p.ok(p.Navigate(p.ctx, p.site+"/redirect/hop"))
	equal(t, p.names(), "t")
	p.ok(p.Navigate(p.ctx, p.site+"/final#part"))
	explains(t, p.Navigate(p.ctx, p.site+"/missing"), "answered 404 Not Found")
	explains(t, p.Navigate(p.ctx, p.site+"/status/503"), "answered 503")
	explains(t, p.Navigate(p.ctx, p.site+"/status/204"), "not a page")
	explains(t, p.Navigate(p.ctx, "not an address"), "cannot open")
	explains(t, p.Navigate(p.ctx, p.site+"/drop"), "cannot reach")
	if found, err := p.Elements(p.ctx, browser.Query{Selector: "#total"}); err == nil {
		t.Errorf("the browser's error page was read as the site: %v", found)
	}
	p.ok(p.Navigate(p.ctx, p.site+"/final"))
}

func TestWhyNoTools(t *testing.T) {
	for want, page := range map[string]string{
		"register one":           `<h1>Hello</h1>`,
		"a polyfill":             `<script>navigator.modelContext = {registerTool() {}}</script>`,
		"navigator.modelContext": `<script>if (window.never) navigator.modelContext.registerTool({})</script>`,
		"boom is not defined":    `<script>boom()</script>`,
		`allow="tools"`:          `<iframe src="$OTHER/in"></iframe>`,
	} {
		p := open(t, pages{"/": page, "/in": tool("t", "() => 1")})
		explains(t, p.WhyNoTools(p.ctx), want)
	}
	p := open(t, pages{"/": ""})
	p.ok(p.Navigate(p.ctx, "data:text/html,hello"))
	explains(t, p.WhyNoTools(p.ctx), "origin is not secure")
}
