package browser_test

import (
	"strings"
	"testing"
)

func form(attributes, fields string) pages {
	return pages{
		"/": `<iframe name=sink></iframe><form toolname=book tooldescription="Book." method=post ` + attributes + `>
			<input name=guest>` + fields + `<button>Book</button></form>`,
		"/plain": "", "/linked": linked,
	}
}

func TestFormsThatSubmitThemselves(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		const responds = `onsubmit="event.preventDefault(); event.respondWith(fetch('/slow').then(() => 'booked'))"`
		for _, c := range []struct{ name, attributes, fields, args, want, requests string }{
			{"to a plain page", `toolautosubmit action=/plain`, "", `{}`, "navigated: absent", "POST /plain 200"},
			{"to JSON-LD", `toolautosubmit action=/redirect/linked`, "", `{}`, `navigated: [{"@type":"Order"}]`,
				"POST /redirect/linked 303; GET /linked 200"},
			{"to another site", `toolautosubmit action=$OTHER/linked`, "", `{}`, "navigated: absent",
				"POST /linked 200 third-party"},
			{"to an error", `toolautosubmit action=/status/500`, "", `{}`, "navigated: absent", "POST /status/500 500"},
			{"to no content", `toolautosubmit action=/status/204`, "", `{}`, "navigated: absent", "POST /status/204 204"},
			{"to a frame", `toolautosubmit action=/plain target=sink`, "", `{}`, "navigated: absent", "POST /plain 200"},
			{"to a popup", `toolautosubmit action=/plain target=_blank`, "", `{}`, "navigated: absent", "POST /plain 200"},
			{"to a dead server", `toolautosubmit action=/drop`, "", `{}`,
				"no answer: absent the form was submitted, but no response came", "POST /drop 0 net::ERR_EMPTY_RESPONSE"},
			{"with a reply", `toolautosubmit ` + responds, "", `{}`, `replied: "booked"`, "GET /slow 200"},
			{"by the page's own script", responds + ` oninput="setTimeout(() => this.requestSubmit())"`,
				"", `{"guest": "Al"}`, `replied: "booked"`, "GET /slow 200"},
			{"with an unknown argument", `toolautosubmit`, "", `{"ghost": 1}`,
				`refused: absent Input contains a parameter "ghost"`, ""},
			{"with an unknown argument, unsubmitted", ``, "", `{"ghost": 1}`,
				`refused: absent Input contains a parameter "ghost"`, ""},
			{"with a bad option", `toolautosubmit`, "<select name=s><option>a</select>", `{"s": "b"}`, `refused: absent`, ""},
			{"with a missing field", `toolautosubmit`, "<input name=day required>", `{}`,
				"refused: absent Form validation failed: day", ""},
		} {
			t.Run(c.name, func(t *testing.T) {
				p := open(t, form(c.attributes, c.fields))
				call := p.invoke("book", c.args)
				if answer := p.wait(call); !strings.HasPrefix(answer, c.want) {
					t.Errorf("got %s, want %s", answer, c.want)
				}
				call.Settle(p.ctx)
				equal(t, requests(call.Effects()), c.requests)
			})
		}
	})
}

func TestAFormWaitsForItsSubmit(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, form(`action=/linked`, `<input name=action required>`))
		equal(t, p.tool("book").Form, true)
		call := p.invoke("book", `{"guest": "Zoë"}`)
		equal(t, p.wait(call), "awaiting submit: absent")
		call.Settle(p.ctx)
		explains(t, call.SubmitForm(p.ctx), "the field action is invalid")
		p.ok(p.Fill(p.ctx, "[name=action]", "dine"))
		fields, err := call.FormFields(p.ctx)
		p.ok(err)
		equal(t, fields.String(), `{"action":"`+p.site+`/linked","method":"POST","fields":{"guest":"Zoë","action":"dine"}}`)
		equal(t, requests(call.Effects()), "")
		p.ok(call.SubmitForm(p.ctx))
		equal(t, p.wait(call), `navigated: [{"@type":"Order"}]`)
		call.Settle(p.ctx)
		equal(t, requests(call.Effects()), "POST /linked 200")
		equal(t, call.SubmitForm(p.ctx) != nil, true)
	})
}

func TestASubmittedFormsScriptIsTheCallsDoing(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, form(
			`onsubmit="event.preventDefault(); event.respondWith(fetch('/status/500', {method: 'POST'}).then(() => 'booked'))"`, ""))
		call := p.invoke("book", `{}`)
		equal(t, p.wait(call), "awaiting submit: absent")
		p.ok(call.SubmitForm(p.ctx))
		equal(t, p.wait(call), `replied: "booked"`)
		call.Settle(p.ctx)
		equal(t, requests(call.Effects()), "POST /status/500 500")
	})
}

func TestAFormThatIsLeftWasNotSubmitted(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		p := open(t, form(`action=/linked`, ""))
		call := p.invoke("book", `{}`)
		equal(t, p.wait(call), "awaiting submit: absent")
		p.ok(p.Navigate(p.ctx, p.site+"/linked"))
		equal(t, p.wait(call)[:9], "no answer")
	})
}

func TestAWaitingFormIsSubmittedBySomeoneElse(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, open opener) {
		const booked = `navigated: [{"@type":"Order"}]`
		click := func(selector string) func(*tab) { return func(p *tab) { p.ok(p.Click(p.ctx, selector)) } }
		for _, c := range []struct {
			name           string
			submit         func(*tab)
			want, requests string
		}{
			{"a click", click("[toolname] button:not([type])"), booked, "POST /linked 200"},
			{"a button's own script", click("#direct"), booked, "POST /linked 200"},
			{"a person, after another call", func(p *tab) {
				p.call("other")
				p.eval("document.forms[0].requestSubmit()")
			}, booked, "POST /linked 200"},
			{"another form", click("#search"), "no answer: absent the page left before the form was submitted", ""},
		} {
			t.Run(c.name, func(t *testing.T) {
				site := form(`action=/linked`, `<button id=direct type=button onclick="form.submit()">Now</button>`)
				site["/"] += `<form action=/plain><button id=search>Search</button></form>` + tool("other", "() => 1")
				p := open(t, site)
				call := p.invoke("book", `{"guest": "Al"}`)
				equal(t, p.wait(call), "awaiting submit: absent")
				call.Settle(p.ctx)
				c.submit(p)
				equal(t, p.wait(call), c.want)
				call.Settle(p.ctx)
				equal(t, requests(call.Effects()), c.requests)
			})
		}
	})
}
