package explore

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/lint"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// RunSource is the source of the runs in which sequences are made.
const RunSource = "explore"

// Document is the output of explore. Its fields are only ever added to.
type Document struct {
	Site string `json:"site"`
	Seed int64  `json:"seed"`
	// Findings have been repeated in a fresh context. Accepted are those that the user has accepted for good.
	Findings []Finding `json:"findings"`
	Accepted []Finding `json:"accepted"`
	// Unconfirmed are the suspicions that were dropped, each with the reason.
	Unconfirmed []string   `json:"unconfirmed"`
	Tools       []Coverage `json:"tools"`
	// Lint is nil where the page could not be linted.
	Lint *lint.Report `json:"lint,omitempty"`
	// Suite are the files of the starter suite.
	Suite []string `json:"suite"`
	// Blocked are the origins to which a write was kept from leaving.
	Blocked []string `json:"blocked"`
	// Notes say what else a person should know, such as that a file was left as it is.
	Notes []string `json:"notes"`
	// Sequences were made, and Untried were planned when the time ran out.
	Sequences  int   `json:"sequences"`
	Untried    int   `json:"untried"`
	DurationMS int64 `json:"duration_ms"`
	// Runs are those of the findings' scenarios and of the starter suite.
	Runs []report.Run `json:"runs"`
}

// Finding is a fault of one tool, as one oracle sees it.
type Finding struct {
	// ID is what accepts it.
	ID       string           `json:"id"`
	Oracle   Oracle           `json:"oracle"`
	Class    witness.Class    `json:"class"`
	Severity witness.Severity `json:"severity"`
	Tool     string           `json:"tool"`
	Message  string           `json:"message"`
	Hint     string           `json:"hint"`
	// Sequence is the shortest that was found, and ends in the call that Said and Saw are about.
	Sequence []witness.ToolCall `json:"sequence"`
	Said     value.Value        `json:"said"`
	Saw      string             `json:"saw"`
	// Scenario is a path. `crosscheck COMMAND SCENARIO FLAGS` exits 1 until the tool is mended.
	Scenario string   `json:"scenario"`
	Command  string   `json:"command"`
	Flags    []string `json:"flags,omitempty"`
	// Run is the run that shows it.
	Run string `json:"run"`
	// AfterMS is how long it took to find.
	AfterMS int64 `json:"after_ms"`
}

// Finding reports a suspect that has been proved.
func (s Suspect) Finding() Finding {
	c := s.Trace.last()
	f := Finding{ID: s.ID(), Oracle: s.name, Class: s.class, Severity: s.severity, Tool: c.Tool, Hint: s.hint,
		Said: c.said().Or(value.Text(c.Message)), Saw: s.saw, Run: s.Trace.Run}
	for _, made := range s.Trace.Calls {
		f.Sequence = append(f.Sequence, witness.ToolCall{Tool: made.Tool, Arguments: made.Args})
	}
	// The reply stays out of it, since a message is not masked by field.
	switch s.name {
	case ReadOnlyWrites, RefusedYetWrote:
		f.Message = c.Tool + ": " + s.saw
	default:
		f.Message = c.Tool + " said ok, but " + s.saw
	}
	return f
}

// AsRun is the finding as a run has it.
func (f Finding) AsRun() witness.Finding {
	return witness.Finding{Class: f.Class, Severity: f.Severity, Tool: f.Tool, Message: f.Message, Hint: f.Hint}
}

// Coverage is how far one tool was explored.
type Coverage struct {
	Name      string `json:"name"`
	Calls     int    `json:"calls"`
	Succeeded int    `json:"succeeded"`
	// Effect says that a call was seen to change something, and Sealed that it was called in a sealed fork.
	Effect bool `json:"effect"`
	Sealed bool `json:"sealed,omitempty"`
	// Why says what kept it from being explored in full, and Help what would let it be.
	Why  string `json:"why,omitempty"`
	Help string `json:"help,omitempty"`
}

// TimeRanOut is why a tool whose calls were still waiting was not tried.
const TimeRanOut = "the time ran out before its turn"

// Coverage lists the tools in the order in which they were met.
func (e *Explorer) Coverage() []Coverage {
	const giveExample = "explore a scenario file with a step that calls it with values that work, " +
		"and with any login as its setup"
	all := []Coverage{}
	for _, t := range e.tools {
		c := Coverage{Name: t.Name, Calls: t.calls, Succeeded: t.succeeded, Effect: t.acted, Sealed: t.sealed}
		switch {
		case t.barred != "" && t.succeeded == 0:
			c.Why, c.Help = t.barred, "change its access, if it is safe to call"
		case t.calls == 0 && t.lastRefusal != "":
			c.Why, c.Help = "its arguments were rejected: "+t.lastRefusal, giveExample
		case t.calls == 0 && e.planned["first "+t.Name] && !e.isQueued(t.Name):
			c.Why, c.Help = "it was gone when its turn came", "explore the page on which it is registered"
		case t.calls == 0:
			c.Why, c.Help = TimeRanOut, "give a longer --time"
		case t.faulty:
			// Its finding says what was seen.
		case t.sealed && t.succeeded == 0:
			c.Why, c.Help = "it needs approval, so it ran only in a sealed fork, where it said: "+
				t.lastRefusal, "write a scenario for it, with `decision: approve`"
		case t.succeeded == 0 && t.doubted != "":
			c.Why = "its replies could mean that it did nothing, so none was taken as a success: " + t.doubted
			c.Help = "if it did its work, write a scenario that checks it; if not, " + giveExample
		case t.succeeded == 0 && t.lastRefusal == "":
			c.Why, c.Help = "it was called only in ways that should fail", giveExample
		case t.succeeded == 0:
			c.Why, c.Help = "no call worked; the last error: "+t.lastRefusal, giveExample
		case !t.acted && !onlyReads(t.Tool) && !t.sealed:
			c.Why = "no call was seen to change anything"
			c.Help = "if it changes something that no observer reads, add one to a scenario file and explore that"
		}
		all = append(all, c)
	}
	return all
}

// Unexplored counts the tools that were never called, and those that were and have neither a success nor a finding.
func (d Document) Unexplored() (untried, unsuccessful int) {
	for _, t := range d.Tools {
		if t.Calls == 0 {
			untried++
		} else if t.Succeeded == 0 && t.Why != "" {
			unsuccessful++
		}
	}
	return untried, unsuccessful
}

// ExitCode is 1 for a critical finding, or with strict for any, else 2 if no tool could be tried, else 0.
func (d Document) ExitCode(strict bool) int {
	switch {
	case slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Severity == witness.Critical || strict }):
		return 1
	case !slices.ContainsFunc(d.Tools, func(t Coverage) bool { return t.Calls > 0 }):
		return 2
	default:
		return 0
	}
}

// FailWarnings fails the runs of the findings that are only warnings.
func (d Document) FailWarnings() {
	for i, run := range d.Runs {
		if slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Run == run.ID }) {
			d.Runs[i].Verdict = witness.Failed
		}
	}
}

// Accepted reads the ids in a file of accepted findings: one a line, and after " #" the reason.
func Accepted(file string) (ids []string) {
	for line := range strings.Lines(file) {
		id, _, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		if id = strings.TrimSpace(id); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Oracles lists the oracles' names, the surest first.
func Oracles() (names []string) {
	for _, o := range oracles {
		names = append(names, string(o.name))
	}
	return names
}

// IsID reports whether text could be a finding's id.
func IsID(text string) bool {
	i := strings.LastIndex(text, ":")
	return i > 0 && slices.Contains(Oracles(), text[i+1:]) && !strings.ContainsAny(text, "\r\n\t") &&
		!strings.Contains(" "+text, " #")
}

// FileName is a name for a scenario about a tool, which is safe on any system.
func FileName(kind, id string) string {
	const longest = 80
	name := notIdentifier.ReplaceAllString(id, "-")
	return kind + "-" + name[:min(len(name), longest)]
}
