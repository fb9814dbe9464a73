// Package evalsreport reads the JSON reports of webmcp-evals, which are untrusted, and gathers their rows into trials.
package evalsreport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// A row's outcomes.
const (
	rowPassed  = "pass"
	rowFailed  = "fail"
	rowErrored = "error"
)

const nameCharacters = 200

// Report is a valid report. Each of its rows is in exactly one trial.
type Report struct {
	// Agent is the model that the report names.
	Agent  string
	Rows   int
	Tests  []Test
	Trials []Trial
}

// Test is one case of the suite that was run.
type Test struct {
	// Number counts from 1, in the report's order.
	Number int
	// Name may be empty, and other tests may have it too.
	Name string
	// Task is the user's last message.
	Task string
}

// Tag is how a test is named by its number.
func (t Test) Tag() string { return "#" + strconv.Itoa(t.Number) }

// Trial is one run of one test.
type Trial struct {
	Test Test
	// Rows count from 1.
	Rows []int
	// Calls are those that the model made, in order.
	Calls []witness.ToolCall
	// CallLevel is right if every row passed. It is empty if the trial ended in an error, of which a report keeps no detail.
	CallLevel record.CallLevel
}

// Parse validates a report. It refuses the whole of one in which any row cannot be placed.
func Parse(data []byte) (Report, error) {
	read, err := decode(data)
	if err != nil {
		return Report{}, err
	}
	if len(read.Results.Rows) == 0 {
		return Report{}, errors.New("it has no rows under results.results")
	}
	g := gatherer{tests: map[identity]Test{}, seen: map[sighting]int{}}
	g.Agent, g.Rows = escape.Clip(cmp.Or(read.Config.Model, read.Config.Backend, "unnamed model"),
		nameCharacters), len(read.Results.Rows)
	outcomes := map[string]int{}
	for i, row := range read.Results.Rows {
		if err := g.add(i+1, row); err != nil {
			return Report{}, fmt.Errorf("row %d: %w", i+1, err)
		}
		outcomes[row.Outcome]++
	}
	said := read.Results
	return g.Report, cmp.Or(agree("testCount", said.Trials, len(g.Trials)), agree("passCount", said.Passes, outcomes[rowPassed]),
		agree("failCount", said.Fails, outcomes[rowFailed]), agree("errorCount", said.Errors, outcomes[rowErrored]))
}

func agree(field string, said *int, counted int) error {
	if said == nil || *said == counted {
		return nil
	}
	return fmt.Errorf("its %s is %d, but its rows make %d", field, *said, counted)
}

// wording is all that every row of a test repeats.
type wording struct{ name, messages string }

// identity tells apart tests of one wording by their order within a run.
type identity struct {
	wording
	occurrence int
}

type sighting struct {
	wording
	run int
}

type gatherer struct {
	Report
	tests map[identity]Test
	seen  map[sighting]int
	// last and lastStep are of the row before.
	last     sighting
	lastStep int
}

func (g *gatherer) add(number int, r row) error {
	if err := r.validate(); err != nil {
		return err
	}
	words, task, err := r.test()
	if err != nil {
		return err
	}
	call, err := r.call()
	if err != nil {
		return err
	}
	here := sighting{words, r.Run}
	if r.Step == 1 {
		g.start(here, task)
	} else if here != g.last || r.Step != g.lastStep+1 {
		return fmt.Errorf("it is step %d, and the row before is not step %d of the same test and run", r.Step, r.Step-1)
	}
	g.last, g.lastStep = here, r.Step
	trial := &g.Trials[len(g.Trials)-1]
	trial.Rows = append(trial.Rows, number)
	if call.Tool != "" {
		trial.Calls = append(trial.Calls, call)
	}
	if r.Outcome == rowErrored {
		trial.CallLevel = ""
	} else if r.Outcome == rowFailed && trial.CallLevel != "" {
		trial.CallLevel = record.CallsWrong
	}
	if len(trial.Calls) > MaxCalls {
		return fmt.Errorf("its trial has more than %d calls", MaxCalls)
	}
	return nil
}

func (g *gatherer) start(here sighting, task string) {
	g.seen[here]++
	id := identity{here.wording, g.seen[here]}
	if _, known := g.tests[id]; !known {
		g.tests[id] = Test{len(g.Tests) + 1, here.name, task}
		g.Tests = append(g.Tests, g.tests[id])
	}
	g.Trials = append(g.Trials, Trial{Test: g.tests[id], CallLevel: record.CallsRight})
}

func (r row) validate() error {
	switch {
	case !slices.Contains([]string{rowPassed, rowFailed, rowErrored}, r.Outcome):
		return fmt.Errorf("its outcome is %q, and not pass, fail or error", escape.Clip(r.Outcome, nameCharacters))
	case r.Run < 1 || r.Step < 1:
		return errors.New("it needs a runIndex and a stepIndex, from 1, to tell which trial it is part of")
	case max(len(r.Test), len(r.Response)) > MaxFieldBytes:
		return fmt.Errorf("its test or response is larger than %d MB", MaxFieldBytes>>20)
	default:
		return nil
	}
}

func (r row) test() (words wording, task string, err error) {
	test, err := value.Parse(r.Test)
	if err != nil || test.Get("messages").Kind() != value.List {
		return words, "", errors.New("it has no test with messages")
	}
	if kind := test.Get("name").Kind(); kind > value.Null && kind != value.String {
		return words, "", errors.New("its test's name is not text")
	}
	for _, message := range test.Get("messages").Items() {
		if message.Get("role").Str() == "user" {
			task = cmp.Or(message.Get("content").Str(), task)
		}
	}
	return wording{test.Get("name").Str(), test.Get("messages").String()}, task, nil
}

// call has no Tool where the model made none: the response is then null, or holds only text or missing.
func (r row) call() (witness.ToolCall, error) {
	var response struct {
		Tool      *string     `json:"functionName"`
		Arguments value.Value `json:"args"`
	}
	if len(r.Response) > 0 {
		if err := json.Unmarshal(r.Response, &response); err != nil {
			return witness.ToolCall{}, fmt.Errorf("its response: %w", plainly(err))
		}
	}
	switch {
	case response.Tool == nil && response.Arguments.IsZero():
		return witness.ToolCall{}, nil
	case response.Tool == nil || *response.Tool == "":
		return witness.ToolCall{}, errors.New("its response is a call of no tool")
	case response.Arguments.Kind() <= value.Null:
		response.Arguments = value.ObjectOf()
	}
	return witness.ToolCall{Tool: *response.Tool, Arguments: response.Arguments}, nil
}
