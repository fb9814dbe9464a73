package scenarios

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness/problem"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// The variables that every run has. Today takes an offset in days, as in ${today+1}.
const (
	RunVariable   = "run.id"
	TodayVariable = "today"
)

// Saved is a variable that a step sets.
type Saved struct {
	Name string
	Path value.Path
	// Template is the path as written, if it has variables. Path then has sample values for them.
	Template string
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	dayOffset    = regexp.MustCompile(`^today[+-]\d+$`)
)

func readSaves(d *stepDraft, n *node) error {
	entries, err := n.Entries("name each variable, as in save: {id: reply.id}")
	for _, entry := range entries {
		if !variableName.MatchString(entry.Name) ||
			slices.Contains(append(d.scope.roots(), "run", "fork", TodayVariable), entry.Name) {
			return entry.Key.Errorf("use letters, digits and _, and not an observer's name",
				"a variable cannot be named %s", entry.Key)
		}
		path, err := d.scope.readPath(entry.Value)
		if err != nil {
			return err
		}
		d.Save = append(d.Save, Saved{entry.Name, path, d.scope.template(entry.Value)})
	}
	return err
}

// variables are the names that a scenario can fill in.
type variables []string

// variablesOf lists the variables of a file, which may be read over a scenario that has observers already.
func variablesOf(s *Scenario, root *node) variables {
	document := root.Raw()
	known := append(variables{RunVariable, TodayVariable}, document.Get("observe").Keys()...)
	for _, o := range s.Observe {
		known = append(known, o.Name)
	}
	for _, step := range document.Get("steps").Items() {
		known = append(known, step.Get("save").Keys()...)
	}
	return known
}

func (known variables) has(name string) bool {
	head, _, _ := strings.Cut(name, ".")
	return slices.Contains(known, name) || head != TodayVariable && slices.Contains(known, head) || dayOffset.MatchString(name)
}

func (known variables) escape(text string) string { return vars.Escape(text, known.has) }

// checkVariables refuses a reference that nothing can fill in.
func checkVariables(s *Scenario, root *node) error {
	known := variablesOf(s, root)
	for _, key := range []string{"setup", "observe", "given", "steps", "task", "rewordings", "expect",
		"tools", "expect_calls", "teardown"} {
		if root.Get(key) == nil {
			continue
		}
		err := root.Get(key).EachScalar([]string{"js"}, func(n *node) error {
			for _, name := range vars.Names(n.Written()) {
				if !known.has(name) && !strings.HasPrefix(name, "fork.") {
					return n.Errorf("did you mean ${"+problem.Nearest(name,
						known)+"} or ${env:"+name+"}? Write $${ for those very characters",
						"nothing sets the variable ${%s}", name)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// withSampleValues fills in every reference with a number, so that a template can be checked before a run.
func withSampleValues(text string) string {
	filled, _ := vars.Text(text, func(string) (value.Value, error) { return value.Int(0), nil }, vars.AsIs) // that lookup cannot fail
	return filled
}
