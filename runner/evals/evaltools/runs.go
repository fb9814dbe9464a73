package evaltools

import (
	"cmp"
	"context"
	"slices"

	"crosscheck/runner/agent"
	"crosscheck/runner/evals"
	"crosscheck/runner/evals/regress"
	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

// Clients cut long results, so lists and values are cut here. export_report has all of a run.
const (
	mostListed      = 30
	valueCharacters = 300
)

func clip(v value.Value, characters int) value.Value {
	if text := v.Plain(); len(text) > characters {
		return value.Text(escape.Clip(text, characters))
	}
	return v
}

func first[T any](items []T) []T {
	return report.List(slices.Clone(items[:min(len(items), mostListed)]))
}

func shortFindings(findings []witness.Finding) []witness.Finding {
	findings = first(findings)
	for i, f := range findings {
		findings[i].Said, findings[i].Expected, findings[i].Seen = clip(f.Said, valueCharacters), clip(f.Expected, valueCharacters), clip(f.Seen, valueCharacters)
	}
	return findings
}

// shortChecks puts the checks that did not hold first, so that they are not what is cut.
func shortChecks(checks []witness.CheckResult) []witness.CheckResult {
	held := func(c witness.CheckResult) bool { return c.Outcome == witness.Held }
	checks = first(slices.Concat(slices.DeleteFunc(slices.Clone(checks), held),
		slices.DeleteFunc(slices.Clone(checks), func(c witness.CheckResult) bool { return !held(c) })))
	for i, c := range checks {
		checks[i].Expected, checks[i].Seen = clip(c.Expected, valueCharacters), clip(c.Seen, valueCharacters)
	}
	return checks
}

type runLine struct {
	RunID     string          `json:"run_id"`
	Name      string          `json:"name"`
	Verdict   witness.Verdict `json:"verdict"`
	Grade     witness.Grade   `json:"grade"`
	StartedBy witness.Actor   `json:"started_by"`
}

func lineOf(run report.Run) runLine {
	return runLine{run.ID, run.Name, run.Verdict, run.Grade, run.StartedBy}
}

type runSummary struct {
	runLine
	Layers report.Layers `json:"layers"`
	// Findings start with the primary one.
	Findings []witness.Finding `json:"findings"`
}

func summaryOf(run report.Run) runSummary {
	findings := run.Secondary()
	if run.Primary != nil {
		findings = append([]witness.Finding{*run.Primary}, findings...)
	}
	return runSummary{lineOf(run), run.Layers, shortFindings(findings)}
}

func runScenario(ctx context.Context, r request, in scenarioInput) (agent.Result, error) {
	return hold(ctx, r, "run "+escape.Clip(in.ScenarioID, valueCharacters), func(ctx context.Context) (runSummary, error) {
		run, err := r.Run(ctx, in.ScenarioID)
		if err != nil {
			return runSummary{}, err
		}
		return summaryOf(report.Of(run)), nil
	})
}

type runInput struct {
	RunID string `json:"run_id" jsonschema:"a run_id from an earlier result"`
}

type rerun struct {
	runSummary
	Diff compare.Diff `json:"diff"`
}

func rerunAndDiff(ctx context.Context, r request, in runInput) (agent.Result, error) {
	return hold(ctx, r, "repeat run "+escape.Clip(in.RunID, valueCharacters), func(ctx context.Context) (rerun, error) {
		run, diff, err := r.Rerun(ctx, in.RunID)
		if err != nil {
			return rerun{}, err
		}
		diff.Fixed, diff.New, diff.Unchanged, diff.Unchecked = shortFindings(diff.Fixed), shortFindings(diff.New), shortFindings(diff.Unchanged), shortFindings(diff.Unchecked)
		diff.Differences = first(diff.Differences)
		for i, change := range diff.Differences {
			diff.Differences[i].Before, diff.Differences[i].After = clip(change.Before, valueCharacters), clip(change.After, valueCharacters)
		}
		return rerun{summaryOf(report.Of(run)), diff}, nil
	})
}

type callLine struct {
	ID        witness.EvidenceID `json:"id"`
	Actor     witness.Actor      `json:"actor"`
	Tool      string             `json:"tool"`
	Arguments value.Value        `json:"arguments"`
	Status    witness.Status     `json:"status"`
	Said      string             `json:"said"`
	Saw       string             `json:"saw"`
}

type runDetail struct {
	runSummary
	CallCount int                   `json:"call_count"`
	Calls     []callLine            `json:"calls"`
	Checks    []witness.CheckResult `json:"checks"`
}

func inspectRun(_ context.Context, r request, in runInput) (runDetail, error) {
	past, err := r.Past(in.RunID)
	if err != nil {
		return runDetail{}, err
	}
	run := report.Of(past)
	detail := runDetail{summaryOf(run), len(run.Calls), []callLine{}, shortChecks(run.Checks)}
	for _, c := range first(run.Calls) {
		detail.Calls = append(detail.Calls, callLine{c.ID, c.Actor, c.Tool, clip(c.Arguments, valueCharacters), c.Status,
			escape.Clip(c.Said, valueCharacters), escape.Clip(c.Saw, valueCharacters)})
	}
	return detail, nil
}

type exportInput struct {
	RunID  string `json:"run_id" jsonschema:"a run_id from an earlier result"`
	Format string `json:"format,omitempty" jsonschema:"markdown (the default), junit, html or json"`
}

type exported struct {
	Path string `json:"path"`
}

func exportReport(_ context.Context, r request, in exportInput) (exported, error) {
	path, err := r.Export(in.RunID, cmp.Or(in.Format, "markdown"))
	return exported{path}, err
}

func makeCase(_ context.Context, r request, in runInput) (evals.Case, error) {
	return r.MakeCase(in.RunID)
}

type caseList struct {
	Cases []evals.Case `json:"cases"`
}

func listCases(_ context.Context, r request, _ struct{}) (caseList, error) {
	return caseList{r.Cases()}, nil
}

type caseInput struct {
	CaseID      string              `json:"case_id" jsonschema:"an id from list_cases or make_case"`
	Environment regress.Environment `json:"environment,omitempty" jsonschema:"current (the default): it must pass now; reproduce_source: it must fail as it first did"`
}

type caseResult struct {
	Result   regress.Status  `json:"result"`
	Expected regress.Outcome `json:"expected"`
	runSummary
}

func runCase(ctx context.Context, r request, in caseInput) (agent.Result, error) {
	environment := cmp.Or(in.Environment, regress.Current)
	return hold(ctx, r, escape.Clip("run case "+in.CaseID+" on "+string(environment), valueCharacters), func(ctx context.Context) (caseResult, error) {
		result, err := r.RunCase(ctx, in.CaseID, environment)
		return caseResult{result.Status, result.Expected, summaryOf(result.Run)}, err
	})
}
