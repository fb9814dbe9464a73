package browser_test

import (
	"bytes"
	"strings"
	"testing"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness/mask"
)

func TestAScreenshotShowsAllButSecrets(t *testing.T) {
	t.Parallel()
	const narrow, wide = "iiiillll1111", "WWWWMMMM77777"
	masker := mask.New()
	masker.AddSecret(narrow)
	masker.AddSecret(wide)
	page, err := browsertest.Shared(t).NewContext(t.Context(), browser.ContextOptions{Masker: masker})
	if err != nil {
		t.Fatal(err)
	}
	defer page.Close()
	const scrolled = `<div style="height: 2000px"></div><p>PLAIN</p><p>SECRET</p><script>scrollTo(0, 2000)</script><div style="height: 100px"></div>`
	for name, part := range map[string]string{
		"text":        `<p>Your key:   <b>SECRET</b>, keep it safe</p>`,
		"split":       `<p><script>document.write('SECRET'.replace(/./g, '<i>$&</i>'))</script></p>`,
		"long text":   "<pre>PLAIN  é\n\n   SECRET\n\nend</pre>",
		"capitals":    `<p style="text-transform: uppercase; text-align: center">SECRET</p>`,
		"input":       `<input id=a><script>a.value = 'SECRET'</script>`,
		"password":    `<input id=a type=password><script>a.value = 'ab'.repeat('SECRET'.length)</script>`,
		"placeholder": `<input placeholder="SECRET">`,
		"textarea":    `<textarea>a SECRET</textarea>`,
		"select":      `<select style="width: 300px"><option>one<option selected>SECRET</select>`,
		"generated":   `<style>p::after {content: attr(title)}</style><p title="SECRET"></p>`,
		"SVG":         `<svg><text y=20>SECRET</text></svg>`,
		"shadow":      `<div id=a></div><script>a.attachShadow({mode: 'closed'}).innerHTML = '<p>SECRET</p><input value=SECRET>'</script>`,
		"scrolled":    scrolled,
		"frame":       `<iframe style="margin: 40px; border: 9px solid; padding: 5px" src="/inner"></iframe>`,
		"cross-site":  `<iframe style="margin: 40px" src="$OTHER/inner"></iframe>`,
	} {
		t.Run(name, func(t *testing.T) {
			shoot := func(secret, plain string) []byte {
				with := strings.NewReplacer("SECRET", secret, "PLAIN", plain).Replace
				if !strings.Contains(part, "PLAIN") && !strings.Contains(part, "/inner") {
					part = "<p>PLAIN</p>" + part
				}
				site := browsertest.Serve(t,
					map[string]string{"/": with(part), "/inner": with("<p>PLAIN</p><p>SECRET</p>")}, nil)
				err := page.Navigate(t.Context(), site)
				if err == nil {
					_, err = page.Eval(t.Context(),
						`new Promise((done) => document.readyState === 'complete' ? done() : onload = () => done())`)
				}
				picture, shotErr := page.Screenshot(t.Context())
				if err != nil || shotErr != nil {
					t.Fatal(err, shotErr)
				}
				return picture
			}
			first := shoot(narrow, "one")
			if !bytes.Equal(first, shoot(wide, "one")) {
				t.Error("the picture depends on the secret")
			}
			if bytes.Equal(first, shoot(narrow, "two")) {
				t.Error("the picture does not show the text beside it")
			}
		})
	}
}
