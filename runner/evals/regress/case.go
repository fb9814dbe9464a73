// Package regress turns failed runs into signed regression cases, and runs them again. Call Make and Case.Write to
// save one, and Read and Run to run it. trust.go limits what a case from elsewhere may do.
package regress

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"crosscheck/data/bundle"
	"crosscheck/data/signing"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	attachment  = "case.json"
	caseVersion = 1
	hintMake    = "name a file that `crosscheck case make` wrote"
)

// Author is who chose a case's calls.
type Author string

// The authors.
const (
	ByOperator Author = "operator"
	ByAgent    Author = "agent"
	// ByImport marks a case made from the run of another case. Signing it again does not make it the operator's.
	ByImport Author = "import"
)

// Outcome is what two runs of a case are compared by.
type Outcome struct {
	Verdict witness.Verdict `json:"verdict"`
	// Classes are those of the critical findings, sorted, each once.
	Classes []witness.Class `json:"critical_classes"`
}

// Content is what a case file says. docs/schemas/case.schema.json describes it.
type Content struct {
	Version int       `json:"version"`
	Name    string    `json:"name"`
	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	// Build is the site that failed, as it was named.
	Build    string  `json:"build"`
	ChosenBy Author  `json:"chosen_by"`
	Original Outcome `json:"original"`
	// Unsent are the tools with a step that the operator did not write and that never reached the page.
	Unsent []string `json:"unsent,omitempty"`
	// Finding is the run's primary finding, for people.
	Finding  string      `json:"finding"`
	Start    value.Value `json:"starting_state"`
	Scenario value.Value `json:"scenario"`
}

// Case is a signed case. Changing its Content changes nothing that Write writes.
type Case struct {
	Content
	signed *bundle.Signed
}

// Hash is the content hash. The same run always gives the same one.
func (c *Case) Hash() string { return c.signed.Hash }

// Signer is the key that signed the case.
func (c *Case) Signer() signing.PublicKey { return c.signed.Signer }

// Env lists the environment variables that the case needs, the placeholders of masked values among them.
func (c *Case) Env() []string { return scenarios.EnvNames(c.Scenario) }

// Write puts the case at path. It replaces nothing but another case.
func (c *Case) Write(path string) error {
	if _, err := os.Lstat(path); err == nil {
		if earlier, err := bundle.Read(path); err != nil || earlier.Use != bundle.Case {
			return problem.New(fmt.Errorf("%s is already there, and is not a case", path),
				"move it away, or name another place")
		}
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = c.signed.Write(path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return problem.New(fmt.Errorf("%s cannot be written: %w", path, failure.Err),
			"name a folder that you can write to")
	}
	return err
}

// Read returns the case at path, if it is intact and valid.
func Read(path string) (*Case, error) {
	signed, err := bundle.Read(path)
	if _, altered := errors.AsType[bundle.Altered](err); altered {
		return nil, err
	} else if err != nil {
		return nil, problem.New(err, hintMake)
	}
	c, err := open(signed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func open(signed *bundle.Signed) (*Case, error) {
	text, ok := signed.Attachment(attachment)
	if !ok || signed.Use != bundle.Case {
		return nil, problem.New(fmt.Errorf("this bundle is a %s, not a case", signed.Use), hintMake)
	}
	c := &Case{signed: signed}
	err := json.Unmarshal([]byte(text), &c.Content, json.RejectUnknownMembers(true))
	switch {
	case c.Version > caseVersion:
		return nil, problem.New(fmt.Errorf("the case has version %d, and this Crosscheck knows only up to %d",
			c.Version, caseVersion),
			"upgrade Crosscheck")
	case err != nil:
		return nil, problem.New(fmt.Errorf("the case cannot be read: %w", err), hintMake)
	}
	return c, c.validate()
}

func (c Content) validate() error {
	switch {
	case c.Version != caseVersion, c.Build == "", c.Scenario.Kind() != value.Object,
		!slices.Contains([]Author{ByOperator, ByAgent, ByImport}, c.ChosenBy):
		return problem.New(errors.New("the case lacks its version, its build, its scenario or who chose its calls"),
			hintMake)
	case c.Original.Verdict != witness.Failed || len(c.Original.Classes) == 0:
		return problem.New(errors.New("the case records no failure"), hintMake)
	case !c.Scenario.Get("include").IsZero():
		return problem.New(errors.New("a case cannot include another file"), hintMake)
	}
	// The environment is not read, so each kind of value that it might hold stands in for it.
	var err error
	for _, sample := range []string{"1s", "http://localhost", "1"} {
		stand := scenarios.LoadOptions{Site: "http://localhost", Env: func(string) (string, bool) { return sample, true }}
		stand.Login.BasicAuth = "user:password"
		if _, err = parse(c.Scenario, ".", stand); err == nil {
			break
		}
	}
	return err
}

func parse(document value.Value, dir string, options scenarios.LoadOptions) (*scenarios.Scenario, error) {
	return scenarios.Parse([]byte(document.Indented()), "the case's scenario", dir, options)
}

func outcomeOf(findings []witness.Finding) Outcome {
	outcome := Outcome{witness.VerdictOf(findings), []witness.Class{}}
	for _, f := range findings {
		if f.Severity == witness.Critical && !slices.Contains(outcome.Classes, f.Class) {
			outcome.Classes = append(outcome.Classes, f.Class)
		}
	}
	slices.Sort(outcome.Classes)
	return outcome
}
