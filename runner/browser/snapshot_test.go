package browser_test

import (
	"testing"

	"crosscheck/runner/network"
)

func TestRestoreCarriesStateOverOnce(t *testing.T) {
	t.Parallel()
	live := count(t, false, pages{"/": `<link rel="icon" href="data:,"><script>
		const first = JSON.stringify([localStorage.getItem('a'), sessionStorage.getItem('b'), document.cookie])</script>`})
	parent := under(t, nil)
	parent.ok(parent.Navigate(parent.ctx, live.URL))
	document := parent.Document()
	parent.eval(`localStorage.a = '\ud800é'; sessionStorage.b = 2; document.cookie = 'c=3'; history.pushState(0, '', '?q'); location.hash = 'h';
		fetch('/login').then(() => {})`)
	equal(t, parent.Document(), document)
	saved, err := parent.Snapshot(parent.ctx)
	parent.ok(err)
	equal(t, saved.URL, live.URL+"/?q#h")

	for _, policy := range []*network.Policy{nil, {}} {
		p, before := under(t, policy), len(live.requests())
		p.ok(p.Restore(p.ctx, saved))
		equal(t, len(live.requests()), before)
		p.ok(p.Navigate(p.ctx, saved.URL))
		equal(t, p.eval(`'=' + first`), `=["\ud800é","2","c=3"]`)
		equal(t, p.eval(`fetch('/echo?Cookie').then((r) => r.text()).then((text) => text.split('; ').sort().join())`),
			"c=3,sid=1")
		document = p.Document()
		p.eval(`localStorage.clear(); sessionStorage.b = 4; location.reload()`)
		eventually(t, "the page has reloaded", func() bool { return p.Document() != document })
		equal(t, p.eval(`'=' + first`), `=[null,"4","c=3"]`)
		equal(t, p.Restore(p.ctx, saved) != nil, true)
	}

	twin := under(t, &network.Policy{Never: []string{live.URL}})
	equal(t, twin.Restore(twin.ctx, saved) != nil, true)
	cookies, err := twin.Cookies(twin.ctx, "")
	twin.ok(err)
	equal(t, len(cookies), 0)
}
