package audit

import (
	"cmp"
	"slices"
	"time"

	"crosscheck/witness"
)

// Notice is part of every report.
const Notice = "A pass is evidence of what these tools did at this time, in one browser session. It is not a warranty " +
	"that they always will, and it says nothing of checkout, payments or orders, which are never tried."

// Report is an audit's result. Its fields are only ever added to.
type Report struct {
	Subject
	Verdict witness.Verdict `json:"verdict"`
	// Problems are in the order in which to deal with them.
	Problems []Problem `json:"problems"`
	Tools    []Tool    `json:"tools"`
	// Cart says how the audit left the cart, if it may have changed it.
	Cart   string `json:"cart,omitempty"`
	Notice string `json:"notice"`
}

// Subject is what was audited.
type Subject struct {
	RunID   string    `json:"run"`
	Origin  string    `json:"origin"`
	Pack    string    `json:"pack"`
	Variant string    `json:"variant,omitempty"`
	Started time.Time `json:"started"`
}

// Tool is what came of one tool: the worst of its attempts.
type Tool struct {
	Name string `json:"name"`
	Outcome
	Call witness.EvidenceID `json:"call_id,omitempty"`
}

// Problem is one thing that keeps an audit from passing.
type Problem struct {
	// Verdict is failed for a fault of the store's, and inconclusive for a lack of proof.
	Verdict witness.Verdict `json:"verdict"`
	Tools   []string        `json:"tools,omitempty"`
	Detail  string          `json:"detail"`
	Next    string          `json:"next,omitempty"`
}

// Evidence is all that a report rests on.
type Evidence struct {
	Subject
	// Offered names the store's tools. It is nil if the audit stopped before it could list them.
	Offered  []string
	Attempts []Attempt
	// Findings are the run's. Those about an attempt's call are judged with that attempt.
	Findings []witness.Finding
	Cart     string
}

// Judge makes the report.
func (e Evidence) Judge() Report {
	r := Report{Subject: e.Subject, Verdict: witness.Passed, Problems: []Problem{}, Tools: []Tool{},
		Cart: e.Cart, Notice: Notice}
	stopped, unfair := false, slices.ContainsFunc(e.Attempts, func(a Attempt) bool {
		class := a.Judge().Class
		return slices.Contains(e.Offered, a.Tool) && !a.Spare && (class == NotExercised || class == Unobserved)
	})
	for _, f := range e.Findings {
		ofAttempt := slices.ContainsFunc(e.Attempts, func(a Attempt) bool { return f.CallID != "" && a.Call == f.CallID })
		if f.Severity == witness.Critical && !ofAttempt {
			problem := Problem{Verdict: witness.VerdictOf([]witness.Finding{f}), Detail: sentence(f.Message),
				Next: sentence(f.Hint)}
			// What the pack expects at its end may rest on a step that had no fair try.
			if unfair && f.Class.Layer() != witness.LayerSafety {
				problem.Verdict = witness.Inconclusive
			}
			r.raise(problem)
			stopped = stopped || f.Class == witness.HarnessError
		}
	}
	needed := map[string]bool{}
	for _, a := range e.Attempts {
		a.Findings = slices.DeleteFunc(slices.Clone(e.Findings), func(f witness.Finding) bool {
			return a.Call == "" || f.CallID != a.Call
		})
		tool := Tool{a.Tool, a.Judge(), a.Call}
		if e.Offered != nil && a.Call == "" && !slices.Contains(e.Offered, a.Tool) {
			if tool.Outcome = (Outcome{Class: Absent,
				Detail: "Not offered by the store, and not needed for a pass."}); !a.Optional {
				tool.Detail, tool.Next = "Not offered by the store, though the pack needs it.",
					"Check that the pack is meant for this store's platform."
			}
		}
		needed[a.Tool] = needed[a.Tool] || !a.Spare && (tool.Class != Absent || !a.Optional)
		r.note(tool)
	}
	for _, name := range e.Offered {
		if _, inPack := needed[name]; !inPack {
			detail := map[bool]string{true: "An audit never calls a checkout or order tool.",
				false: "Not part of this pack."}[IsCheckoutTool(name)]
			r.note(Tool{Name: name, Outcome: Outcome{Class: NotExercised, Detail: detail}})
		}
	}
	slices.SortStableFunc(r.Tools, func(a, b Tool) int { return urgency(a.Class) - urgency(b.Class) })
	for _, tool := range r.Tools {
		problem := Problem{witness.Inconclusive, []string{tool.Name}, tool.Detail, tool.Next}
		if tool.Class.Failed() || tool.Class == Absent {
			problem.Verdict = witness.Failed
		}
		// Why the audit stopped is said once, and not again for each tool that it left.
		if needed[tool.Name] && tool.Class != Worked && (!stopped || tool.Call != "") {
			r.raise(problem)
		}
	}
	if len(r.Problems) == 0 && !slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Class == Worked }) {
		r.raise(Problem{Verdict: witness.Inconclusive, Detail: "The store offers none of the pack's tools.",
			Next: "Check that the pack is meant for this store's platform."})
	}
	slices.SortStableFunc(r.Problems, func(a, b Problem) int { return cmp.Compare(a.Verdict, b.Verdict) }) // failed sorts first
	if len(r.Problems) > 0 {
		r.Verdict = r.Problems[0].Verdict
	}
	return r
}

func urgency(c Class) int { return slices.Index(byUrgency, c) }

// note keeps a tool's worst outcome.
func (r *Report) note(tool Tool) {
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == tool.Name })
	if i < 0 {
		r.Tools = append(r.Tools, tool)
	} else if urgency(tool.Class) < urgency(r.Tools[i].Class) {
		r.Tools[i] = tool
	}
}

// raise joins the tools that have one problem.
func (r *Report) raise(p Problem) {
	i := slices.IndexFunc(r.Problems, func(known Problem) bool { return known.Detail == p.Detail })
	if i < 0 {
		r.Problems = append(r.Problems, p)
		return
	}
	r.Problems[i].Tools = append(r.Problems[i].Tools, p.Tools...)
}
