// The agent tools that run scenarios, and read, compare and export runs.

package evals

import (
	"cmp"
	"context"

	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/compare"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
	"crosscheck/witness/value"
)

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

func runScenario(ctx context.Context, r toolCall, in scenarioInput) (agent.Result, error) {
	return RunFor(ctx, r.runs, r.caller, "run "+escape.Clip(in.ScenarioID, valueCharacters),
		func(ctx context.Context) (runSummary, error) {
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

type rerunResult struct {
	runSummary
	Diff compare.Diff `json:"diff"`
}

func rerunAndDiff(ctx context.Context, r toolCall, in runInput) (agent.Result, error) {
	return RunFor(ctx, r.runs, r.caller, "repeat run "+escape.Clip(in.RunID, valueCharacters),
		func(ctx context.Context) (rerunResult, error) {
			run, diff, err := r.Rerun(ctx, in.RunID)
			if err != nil {
				return rerunResult{}, err
			}
			diff.Fixed, diff.New, diff.Unchanged, diff.Unchecked = shortFindings(diff.Fixed),
				shortFindings(diff.New), shortFindings(diff.Unchanged), shortFindings(diff.Unchecked)
			diff.Differences = FirstFew(diff.Differences)
			for i, change := range diff.Differences {
				diff.Differences[i].Before, diff.Differences[i].After = ShortValue(change.Before), ShortValue(change.After)
			}
			return rerunResult{summaryOf(report.Of(run)), diff}, nil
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

func inspectRun(_ context.Context, r toolCall, in runInput) (runDetail, error) {
	past, err := r.Past(in.RunID)
	if err != nil {
		return runDetail{}, err
	}
	run := report.Of(past)
	detail := runDetail{summaryOf(run), len(run.Calls), []callLine{}, shortChecks(run.Checks)}
	for _, c := range FirstFew(run.Calls) {
		detail.Calls = append(detail.Calls, callLine{c.ID, c.Actor, c.Tool, ShortValue(c.Arguments), c.Status,
			escape.Clip(c.Said, valueCharacters), escape.Clip(c.Saw, valueCharacters)})
	}
	return detail, nil
}

type exportInput struct {
	RunID  string `json:"run_id" jsonschema:"a run_id from an earlier result"`
	Format string `json:"format,omitempty" jsonschema:"markdown (the default), junit, html or json"`
}

type exportResult struct {
	Path string `json:"path"`
}

func exportReport(_ context.Context, r toolCall, in exportInput) (exportResult, error) {
	path, err := r.Export(in.RunID, cmp.Or(in.Format, "markdown"))
	return exportResult{path}, err
}
