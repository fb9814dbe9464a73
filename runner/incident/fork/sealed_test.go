package fork_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/incident/fork"
	"crosscheck/witness"
)

func TestASealedForkAsksTheServerNothingAgain(t *testing.T) {
	const confirmed = `<meta charset=latin1><link rel=icon href="data:,"><p id=n></p><p id=word>caf\xe9</p><iframe src=/frame></iframe><img src=/pixel><script>
		history.replaceState(null, '', '/thanks');
		const show = async (answer) => { n.textContent = (await (await answer).json()).n };
		show(fetch('/moved'))</script>`
	for name, order := range map[string]string{
		"by GET":  `() => { location.href = '/confirm?order=1'; return 'ok' }`,
		"by POST": `() => { document.forms[0].submit(); return 'ok' }`,
	} {
		t.Run(name, func(t *testing.T) {
			var hits atomic.Int64
			counted := func(route http.HandlerFunc) http.HandlerFunc {
				return func(w http.ResponseWriter, r *http.Request) { hits.Add(1); route(w, r) }
			}
			page := strings.Replace(confirmed, `\xe9`, "\xe9", 1) + browsertest.Tool("add",
				`async () => { await show(fetch('/add', {method: 'POST'})); return 'ok' }`)
			site := enginetest.NewSite(t,
				enginetest.Pages{"/": `<form method=post action=/confirm></form>` + browsertest.Tool("order", order)},
				enginetest.Routes{
					"/confirm": counted(enginetest.Answer(200, page, "Content-Type", "text/html", "Cache-Control", "no-store")),
					"/thanks":  counted(enginetest.Answer(404, "")),
					"/frame":   counted(enginetest.Answer(200, "<p>paid", "Content-Type", "text/html")),
					"/pixel":   counted(enginetest.Answer(204, "")),
					"/moved":   counted(enginetest.Answer(302, "", "Location", "/state")),
				})
			live := enginetest.New(t, engine.Options{Allow: []string{"order", "add"}}).Open(t,
				site.Scenario(t, `observe: {n: {dom: "#n"}, word: {dom: "#word"}}`))
			for _, tool := range []string{"order", "add", "add"} {
				live.Result(live.Start(tool, "{}"))
			}
			before, set := hits.Load(), &fork.Set{Live: live.Session()}
			for _, spec := range []fork.Spec{{Name: "a"}, {Name: "b", From: "a"}} {
				opened, err := set.Open(enginetest.Context(t), witness.Agent, spec)
				enginetest.Must(t, err)
				state, _ := opened.Session.State().Seen()
				if got := fmt.Sprint(state.Reading("n").Value.Plain(), state.Reading("word").Value.Plain(),
					opened.Diverged); got != "2café[]" {
					t.Errorf("fork %s shows %s", spec.Name, got)
				}
				opened.Unlock()
			}
			if hits.Load() != before || site.Writes() != 2 {
				t.Errorf("the forks sent %d requests again, and %d writes", hits.Load()-before, site.Writes()-2)
			}
		})
	}
}
