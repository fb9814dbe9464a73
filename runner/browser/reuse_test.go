package browser_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// quiet opens a page whose tool runs what next is given, and calls it until its readings are reused.
func quiet(t *testing.T, page string, opts browser.ContextOptions) (p *tab, next func(script string) string) {
	p = blank(t, browsertest.Shared(t), doing(page, `await eval(window.next)`), opts)
	p.ok(p.Navigate(p.ctx, p.site))
	next = func(script string) string {
		p.eval("window.next = " + value.Text(script).String())
		return p.look().Line()
	}
	next("")
	next("")
	return p, next
}

func TestAQuietPageStillShowsEveryChange(t *testing.T) {
	t.Parallel()
	p, next := quiet(t, "<title>Old</title><input id=field aria-label=Name>", browser.ContextOptions{})
	for _, c := range []struct{ script, want string }{
		{`document.cookie = 'a=1'`, `cookies.a`},
		{`document.cookie = 'b=1; path=/elsewhere'`, `cookies.b`},
		{`cookieStore.set({name: 'c', value: '1', path: '/elsewhere'})`, `cookies.c`},
		{`fetch('/login')`, `cookies.sid`},
		{`localStorage.d = 1`, `localStorage.d`},
		{`sessionStorage.e = 1`, `sessionStorage.e`},
		{`field.value = 'Ada'`, `"Ada"`},
		{`document.title = 'New'`, `"New"`},
		{`history.pushState(null, '', '/new')`, `/new`},
	} {
		if saw := next(c.script); !strings.Contains(saw, c.want) {
			t.Errorf("after %s: saw %s, want %s", c.script, saw, c.want)
		}
		equal(t, next(""), "no change")
	}
	address, title, err := p.Page(p.ctx)
	p.ok(err)
	equal(t, title+" "+address, "New "+strings.TrimSuffix(p.site, "/")+"/new")
}

func TestWhatChangesBetweenCallsIsNeitherMissedNorCredited(t *testing.T) {
	t.Parallel()
	p, next := quiet(t, "<title>0</title><input id=field aria-label=Name>", browser.ContextOptions{})
	for n := 1; n <= 3; n++ {
		p.eval(fmt.Sprintf(
			`document.title = field.value = %d; document.cookie = 'own=%[1]d; path=/elsewhere'; location.hash = %[1]d`, n))
		address, title, err := p.Page(p.ctx)
		p.ok(err)
		if want := fmt.Sprint(n); title != want || !strings.HasSuffix(address, "#"+want) {
			t.Errorf("round %d reads %q at %s", n, title, address)
		}
		equal(t, next(""), "no change")
		p.eval(fmt.Sprintf(`document.title = 'Alone %d'`, n))
		_, title, err = p.Page(p.ctx)
		p.ok(err)
		equal(t, title, fmt.Sprint("Alone ", n))
		equal(t, next(""), "no change")
	}
}

func TestAPasswordFieldThatComesLaterIsLearned(t *testing.T) {
	t.Parallel()
	masker := mask.New()
	_, next := quiet(t, "<main id=main></main>", browser.ContextOptions{Masker: masker})
	next(`main.innerHTML = '<p><input type=password hidden value=late-password-7391></p>'`)
	equal(t, masker.Text("late-password-7391"), mask.Masked)
}

// Only the touched rows of a large page are read again, and that must give what a whole reading would.
func TestAPatchedListIsThePagesList(t *testing.T) {
	t.Parallel()
	p, next := quiet(t, `<ul id=list></ul><div hidden>`+strings.Repeat("<i></i>", 2000)+`</div><script>let count = 0;
		const row = () => Object.assign(document.createElement('li'), {textContent: 'row' + ++count});
		const at = (n) => list.children[n % list.children.length];
		for (let n = 0; n < 30; n++) list.append(row())</script>`, browser.ContextOptions{})
	changes := []string{"at(%d).before(row())", "at(%d).after(row(), ' ', row())", "at(%d).remove()", "list.append(at(%d))",
		"list.prepend(at(%d))", "at(%d).toggleAttribute('hidden')", "at(%d).textContent += 'x'", "at(%d).replaceWith(row())"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		var script []string
		for range 1 + random.IntN(4) {
			script = append(script, fmt.Sprintf(changes[random.IntN(len(changes))], random.IntN(100)))
		}
		next(strings.Join(script, "; "))
		lines, _ := p.Outline(p.ctx)
		want := p.eval(`[...list.children].filter((li) => !li.hidden).map((li) => 'row "' + li.textContent + '"').join()`)
		if _, got, _ := strings.Cut(strings.Join(lines, ","), ",row"); "row"+got != want {
			t.Fatalf("after %s:\n got row%s\nwant %s", script, got, want)
		}
	}
}

func TestAnOutlineCountsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	p, next := quiet(t, "<ul id=list>"+strings.Repeat("<li>row", 500)+"</ul>", browser.ContextOptions{})
	_, before := p.Outline(p.ctx)
	next("list.lastChild.remove()")
	if lines, after := p.Outline(p.ctx); len(lines) != 200 || before != 301 || after != 300 {
		t.Errorf("%d lines, with %d and then %d more", len(lines), before, after)
	}
}
