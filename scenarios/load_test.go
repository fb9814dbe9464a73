package scenarios_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"crosscheck/scenarios"
)

// workIn makes a working folder that holds files, and returns its path.
func workIn(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestResolveTakesAnySite(t *testing.T) {
	dir := workIn(t, map[string]string{"dist/my page.html": "", "shop.example/index.html": ""})
	dist := filepath.Join(dir, "dist")
	for target, want := range map[string]scenarios.Site{
		"https://example.com/a.json?b#c":       {URL: "https://example.com/a.json?b#c"},
		"HTTP://example.com":                   {URL: "http://example.com"},
		"localhost:3000":                       {URL: "http://localhost:3000"},
		"127.0.0.1":                            {URL: "http://127.0.0.1"},
		"[::1]:8080/app":                       {URL: "http://[::1]:8080/app"},
		"web:8080":                             {URL: "http://web:8080"},
		"example.com/index.html":               {URL: "https://example.com/index.html"},
		"localhost/?next=http://a.test/b":      {URL: "http://localhost/?next=http://a.test/b"},
		"shop.example":                         {Dir: filepath.Join(dir, "shop.example")},
		"dist/?debug":                          {Dir: dist, Page: "?debug"},
		"dist/my page.html#/cart":              {Dir: dist, Page: "my%20page.html#/cart"},
		"file://" + dist + "/my%20page.html?a": {Dir: dist, Page: "my%20page.html?a"},
	} {
		want.Label = target
		s, err := scenarios.Resolve(target, scenarios.LoadOptions{})
		if err != nil || s.Site != want || s.Name != target || len(s.Steps) > 0 {
			t.Errorf("%s: got %+v, %v", target, s, err)
		}
	}
}

func TestResolveRefusesWithAHint(t *testing.T) {
	workIn(t, map[string]string{"dist/index.html": "", "cart.yaml": "steps: []", "text.yaml": "site: cart.yaml"})
	for target, want := range map[string]string{
		"":                             "the site is empty",
		"dst":                          "no file or folder dst; did you mean dist",
		"index.html":                   "no file or folder index.html",
		"crat.yaml":                    "did you mean cart.yaml",
		"cart.yaml":                    `cart.yaml:1: the scenario has no "site"`,
		"text.yaml":                    "text.yaml:1: .*neither a folder nor",
		"htp://example.com":            "not a web address",
		"http://":                      "not a valid URL",
		"http://127.0.0.1:/shop":       "empty port",
		"localhost:":                   "empty port",
		"localhost:99999":              "no valid port",
		"file://server/share":          "not the URL of a local file",
		"practice:stroe":               "did you mean practice:store",
		"practice:store?fault=discont": `did you mean \?fault=discount`,
		"practice:store?falt=discount": `no option "falt"`,
	} {
		_, err := scenarios.Resolve(target, scenarios.LoadOptions{})
		wantProblem(t, target, err, want)
	}
}

func TestAPracticeSiteBringsItsScenario(t *testing.T) {
	s, err := scenarios.Load("practice:store?fault=discount", scenarios.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if s.Site.Page != "?fault=discount" || len(s.Steps) != 2 || len(s.Observe) != 3 {
		t.Errorf("got %+v", s)
	}
	wantChecks(t, s.Tools["apply_discount"].Expect, `cart.total same_as "reply.total" critical 2s 0s`)
	wantChecks(t, s.Tools["proceed_to_checkout"].Expect, "orders.count changed_by 1 critical 2s 0s")
}

func TestWhereARelativeSiteStarts(t *testing.T) {
	dir := workIn(t,
		map[string]string{"dist/a": "", "evals/dist/a": "", "evals/a.yaml": "site: dist", "evals/b.yaml": "site: ${env:UNSET}"})
	s, err := scenarios.Resolve("evals/a.yaml", scenarios.LoadOptions{})
	if err != nil || s.Site.Dir != filepath.Join(dir, "evals", "dist") || s.Dir != filepath.Join(dir, "evals") {
		t.Errorf("from the file: got %+v, %v", s, err)
	}
	s, err = scenarios.Load("evals/b.yaml", scenarios.LoadOptions{Site: "dist", Env: env})
	if err != nil || s.Site.Dir != filepath.Join(dir, "dist") {
		t.Errorf("from the option: got %+v, %v", s, err)
	}
}

func TestAPasswordInTheSiteIsASecret(t *testing.T) {
	s, err := scenarios.Resolve("https://ci:hunter2@example.com/", scenarios.LoadOptions{})
	if err != nil || s.Name != "https://ci@example.com/" || !slices.Equal(s.Secrets, []string{"hunter2"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestCollect(t *testing.T) {
	workIn(t, map[string]string{
		"e/b.yml": "", "e/a/z.JSON": "", "e/c.yaml": "", "e/notes.md": "", "e/.lint.yml": "",
		"e/.git/x.yaml": "", "e/node_modules/x.json": "", "bare/notes.md": "",
	})
	got, err := scenarios.Collect([]string{"practice:store", "bare/notes.md", "e", "e/.git"})
	want := []string{"practice:store", "bare/notes.md", "e/a/z.JSON", "e/b.yml", "e/c.yaml", "e/.git/x.yaml"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for path, want := range map[string]string{"bare": "no scenario files", "e/d.yaml": "no file or folder",
		"https://example.com": "--site"} {
		_, err := scenarios.Collect([]string{path})
		wantProblem(t, path, err, want)
	}
}

func TestOnlyATypeScriptConfigMayBeLooseJSON(t *testing.T) {
	const loose = "{\n// why\n\"compilerOptions\": {},\n}"
	workIn(t, map[string]string{"tsconfig.app.json": loose, "suite.json": loose})
	for path, want := range map[string]string{"tsconfig.app.json": "neither a scenario nor",
		"suite.json": "suite.json:2: .*no comments"} {
		_, err := scenarios.LoadAll(path, scenarios.LoadOptions{})
		wantProblem(t, path, err, want)
	}
}
