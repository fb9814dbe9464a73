package evals

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/tui/widget"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/explore"
	"crosscheck/witness/plural"
	"crosscheck/witness/report"
)

func (v *runs) exploreAction() view.Action {
	return view.Action{Keys: []string{"e"}, Hint: "explore",
		Help: "look for false successes on the session's site, in contexts of their own", Acts: true,
		Disabled: view.Unless(!v.exploring, "the site is being explored already"), Run: view.Now(v.askToExplore)}
}

func (v *runs) askToExplore() {
	session := v.Home
	text := "For about a minute, Crosscheck calls the tools of " + v.RunOf(session).Site + " in contexts of their own. " +
		"This will change data on the site's server. Tools that need approval run only in a sealed fork."
	v.Confirm("Explore the site?", text, func() tea.Cmd {
		v.exploring = true
		v.Say("Exploring…")
		return view.Await(func() (explore.Document, error) { return v.EvalControls.Explore(v.Lifetime, session) }, v.explored)
	})
}

// explored selects the first finding's run. It opens nothing, since the operator may be typing by now.
func (v *runs) explored(document explore.Document, err error) tea.Cmd {
	v.exploring = false
	if err != nil {
		v.Fail(err)
		return nil
	}
	v.exploration = &document
	if len(document.Findings) > 0 {
		v.follow(document.Findings[0].Run)
	}
	v.Say("Explored: " + plural.Count(len(document.Findings),
		"finding") + ". In the Runs tab, F lists them and each tool's calls.")
	return nil
}

func (v *runs) explorationAction() view.Action {
	return view.Action{Keys: []string{"F"}, Help: "read what the latest exploring found and covered",
		Disabled: view.Unless(v.exploration != nil, "press e to explore first"), Run: view.Now(func() {
			v.Page("Explored", v.describeExploration)
		})}
}

func (v *runs) describeExploration(doc *widget.Doc) {
	t := v.Theme
	for _, f := range v.exploration.Findings {
		style, _ := v.Severity(f.Severity)
		doc.Heading(f.ID)
		for _, call := range f.Sequence {
			doc.Field("Call", t.Plain, view.CallText(call))
		}
		doc.Field("Said", t.Plain, f.Said.Plain())
		doc.Field("Saw", style, f.Saw)
		doc.Field("Run", t.Plain, escape.Shell(slices.Concat([]string{"crosscheck", f.Command, f.Scenario}, f.Flags)...))
	}
	doc.Heading("Coverage")
	for _, tool := range v.exploration.Tools {
		doc.Field("Tool", t.Plain,
			strings.TrimRight(tool.Name+": "+plural.Count(tool.Calls, "call")+"; "+tool.Why+"; "+tool.Help, "; "))
	}
	doc.Field("Blocked", t.Warn, strings.Join(v.exploration.Blocked, ", "))
	doc.Field("Notes", t.Faint, strings.Join(v.exploration.Notes, "; "))
}

// isScratch reports whether a run is one of an exploration's many sequences, which has ended and is no finding.
func (v *runs) isScratch(run report.Run) bool {
	isFinding := v.exploration != nil && slices.ContainsFunc(v.exploration.Findings, func(f explore.Finding) bool {
		return f.Run == run.ID
	})
	return run.Source == explore.RunSource && run.Verdict != report.Running && run.Verdict != witness.Failed && !isFinding
}
