package regress

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/compare"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// placeholderPrefix keeps a name that a page or an agent chose from being that of any other variable.
const placeholderPrefix = "CASE_"

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// Make turns a failed run into a signed case. runID may be the start of an id, or "last". A live run need not have ended.
func Make(db *ledger.Ledger, runID string) (*Case, error) {
	id, err := db.FindRun(runID)
	if err != nil {
		return nil, err
	}
	run, err := history.Run(db, id)
	if err != nil {
		return nil, err
	}
	content, err := contentOf(run)
	if err != nil {
		return nil, err
	}
	key, err := db.Key()
	if err != nil {
		return nil, err
	}
	document, err := value.From(content)
	if err != nil {
		return nil, err
	}
	signed, err := bundle.Sign(bundle.Bundle{Header: bundle.Header{Use: bundle.Case, Subject: id, Created: content.Started},
		Attachments: []bundle.Attachment{{Name: attachment, Text: document.Indented()}}}, key)
	if err != nil {
		return nil, err
	}
	c, err := open(signed)
	if err != nil {
		return nil, fmt.Errorf("run %s makes no valid case: %w", id, err)
	}
	return c, nil
}

func contentOf(run *board.Run) (Content, error) {
	original, scenario := outcomeOf(run.Findings), compare.DocumentOf(run)
	switch {
	case original.Verdict != witness.Failed:
		return Content{}, problem.New(fmt.Errorf("run %s did not fail: its verdict is %s", run.Run, original.Verdict),
			"a case keeps a failure from coming back; `crosscheck runs` lists the failed runs")
	case scenario.IsZero():
		return Content{}, problem.New(fmt.Errorf("the ledger has no scenario for run %s", run.Run),
			"run the scenario itself, outside any fork")
	}
	if !compare.FollowsSteps(run) {
		if err := checkLiteral(run, scenario); err != nil {
			return Content{}, err
		}
		scenario = scenario.With("steps", compare.StepsMade(run))
	}
	// The file's site is not the one that failed if --site took its place.
	if site := scenario.Get("site"); site.Get("dir").Or(site).Str() != run.Site {
		scenario = scenario.With("site", value.Value{})
	}
	scenario = withRelativeURLs(scenario.With("name", value.Value{}), compare.OriginOf(run))
	primary, _ := witness.Primary(run.Findings)
	author, unsent := authorOf(run), unsentTools(run, scenario)
	// A live session's steps may be an armed draft's, so only those that the operator made are known to be the operator's.
	if author == ByOperator && (len(unsent) == 0 || !compare.FollowsSteps(run) || slices.ContainsFunc(run.Calls, isStep)) {
		unsent = nil
	} else if author == ByOperator {
		author = ByAgent
	}
	return Content{Version: caseVersion, Name: run.Name, Run: run.Run, Started: run.Started.UTC().Truncate(time.Second),
		Build:    run.Site,
		ChosenBy: author, Unsent: unsent, Original: original, Finding: primary.Message, Start: compare.StartOf(run),
		Scenario: placeholders{}.fill("", scenario)}, nil
}

// checkLiteral refuses a live call whose text would, as a step, read an observer and send what it holds.
func checkLiteral(run *board.Run, scenario value.Value) error {
	for _, call := range compare.CallsMade(run) {
		for _, name := range scenarios.References(call.Arguments) {
			if slices.Contains(scenario.Get("observe").Keys(), name) {
				return problem.New(
					fmt.Errorf("the call of %s holds the text ${%s}, which as a step would read that observer", call.Tool, name),
					"write the scenario by hand")
			}
		}
	}
	return nil
}

func isStep(call *board.Call) bool { return call.Actor.Role() == witness.Step }

// unsentTools lists the tools that have more steps than calls that were sent. An allowance is for a tool, so one such
// step withholds it.
func unsentTools(run *board.Run, scenario value.Value) (unsent []string) {
	sent := map[string]int{}
	for _, call := range compare.CallsMade(run) {
		if call.Sent {
			sent[call.Tool]++
		}
	}
	for _, step := range scenario.Get("steps").Items() {
		name := step.Get("call").Str()
		if sent[name]--; name != "" && sent[name] == -1 {
			unsent = append(unsent, name)
		}
	}
	return unsent
}

func authorOf(run *board.Run) Author {
	roles := map[witness.Actor]bool{}
	for _, call := range run.Calls {
		roles[call.Actor.Role()] = true
	}
	switch {
	case strings.HasPrefix(run.Source, SourcePrefix), roles[witness.Import]:
		return ByImport
	case !roles[witness.Agent] && (roles[witness.Step] || roles[witness.Operator]):
		return ByOperator
	default:
		return ByAgent
	}
}

// withRelativeURLs makes addresses on the site's own origin follow the site to another build.
func withRelativeURLs(v value.Value, origin string) value.Value {
	return v.Map(func(key string, child value.Value) value.Value {
		path, onOrigin := strings.CutPrefix(child.Str(), origin+"/")
		switch {
		case key == "args" || key == "body" || key == "fill":
			return child
		case onOrigin && origin != "" && !strings.HasPrefix(path, "/") &&
			(key == string(scenarios.ObserveHTTP) || key == string(scenarios.Goto)):
			return value.Text("/" + path)
		default:
			return withRelativeURLs(child, origin)
		}
	})
}

// placeholders counts the uses of each name. Two masked values may differ, so each gets a variable of its own.
type placeholders map[string]int

func (p placeholders) fill(key string, v value.Value) value.Value {
	if v.Kind() != value.String {
		return v.Map(func(inner string, child value.Value) value.Value {
			if v.Kind() == value.List {
				inner = key
			}
			return p.fill(inner, child)
		})
	}
	parts := strings.Split(v.Str(), mask.Masked)
	text := parts[0]
	for _, part := range parts[1:] {
		name := placeholderPrefix + strings.Trim(notInName.ReplaceAllString(strings.ToUpper(key), "_"), "_")
		if p[name]++; p[name] > 1 {
			name = fmt.Sprintf("%s_%d", name, p[name])
		}
		text += "${env:" + name + "}" + part
	}
	return value.Text(text)
}
