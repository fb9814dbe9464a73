package reference

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
)

const consoleSource = "../console"

// place is a section of the page, with the folders and files whose keys it lists. A file's place wins over its folder's.
type place struct {
	title   string
	sources []string
}

var places = []place{
	{"On every view", []string{"keys.go", "export.go"}},
	{"Sessions, and their list", []string{"sessions.go"}},
	{"Lists and panes", []string{"view", "list"}},
	{"Live", []string{"live"}},
	{"An open request", []string{"approval"}},
	{"Incident", []string{"incident"}},
	{"Runs", []string{"evals"}},
	{"Trials", []string{"trials"}},
	{"Review", []string{"claims"}},
	{"Admin", []string{"admin"}},
	{"A new credential's secret", []string{"admin/secret.go"}},
	{"A demo", []string{"caption.go"}},
	{"Replay", []string{"playback.go"}},
	{"Forms", []string{"form"}},
	{"Recording a scenario", []string{"recorder"}},
	{"Pages, questions and pickers", []string{"view/overlays.go", "view/picker.go", "view/history.go", "view/pager.go"}},
}

// notes say what a place's actions alone do not.
var notes = map[string]string{
	"An open request": "To approve, type the code and press `Enter`. Only once the request has ended does `Enter` close it.",
	"Lists and panes": "While you type a filter, `Enter` keeps it.",
}

// computed has words for the keys and hints that the console works out as it runs, by folder and expression.
var computed = map[string]string{
	". strconv.Itoa(i + 1)": "1 2 3 …",
	`. "show " + v.Title()`: "show the view with that number",
	"form f.verb":           "send the form",
	"form mode":             "switch between fields and JSON",
	"recorder other":        "switch between the file's name and the list",
	"approval hint":         "also allow the tool; on a page's prompt, switch between the answer and the code",
}

// keys reads the source, since a running console binds only the keys that its present state calls for.
func keys(t *testing.T, p *page) {
	rows := map[string][][]string{}
	enginetest.Must(t, fs.WalkDir(os.DirFS(consoleSource), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(consoleSource, name), nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if cells := keyRow(t, name, node); cells != nil {
				title := placeOf(t, name)
				rows[title] = append(rows[title], cells)
			}
		}
		return nil
	}))
	p.paragraph("# Console keys")
	p.paragraph("Every key of the [console](console.md). `?` lists those that work at the moment. " +
		"A viewer gets no key that acts.")
	for _, place := range places {
		if rows[place.title] == nil {
			t.Errorf("no key was found in %v: correct places", place.sources)
		}
		p.paragraph("## " + place.title)
		p.paragraph(notes[place.title])
		p.table(rows[place.title], "Key", "Does")
	}
}

func placeOf(t *testing.T, file string) string {
	for _, source := range []string{file, path.Dir(file)} {
		if i := slices.IndexFunc(places, func(p place) bool { return slices.Contains(p.sources, source) }); i >= 0 {
			return places[i].title
		}
	}
	t.Errorf("%s binds keys: add it to places", file)
	return ""
}

// keyRow describes a view.Action literal. One with no words is the other half of a pair, whose label names both.
func keyRow(t *testing.T, file string, node ast.Node) []string {
	literal, ok := node.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	fields := map[string]ast.Expr{}
	for _, element := range literal.Elts {
		if field, ok := element.(*ast.KeyValueExpr); ok {
			fields[types.ExprString(field.Key)] = field.Value
		}
	}
	name, does := cmp.Or(fields["Label"], fields["Keys"]), cmp.Or(fields["Help"], fields["Hint"])
	if fields["Keys"] == nil || does == nil {
		return nil
	}
	if list, ok := name.(*ast.CompositeLit); ok {
		name = list.Elts[0]
	}
	return []string{code(words(t, file, name)), prose(words(t, file, does))}
}

func words(t *testing.T, file string, expression ast.Expr) string {
	source := types.ExprString(expression)
	if text, err := strconv.Unquote(source); err == nil {
		return text
	}
	text, known := computed[path.Dir(file)+" "+source]
	if !known {
		t.Errorf("%s describes a key by %s: add words for it to computed", file, source)
	}
	return text
}
