package record

import "crosscheck/witness"

// The kinds of entry about benchmarks.
const (
	KindBenchmarkStarted Kind = "benchmark_started"
	KindTrialEnded       Kind = "trial_ended"
)

func (BenchmarkStarted) Kind() Kind { return KindBenchmarkStarted }
func (TrialEnded) Kind() Kind       { return KindTrialEnded }

// BenchmarkStarted opens a set of trials. Its entry's id is the benchmark's id.
type BenchmarkStarted struct {
	Name string `json:"name"`
	// Key is a digest of all that decides the trials, by which an interrupted benchmark is found again.
	Key     string `json:"key,omitempty"`
	Planned int    `json:"planned"`
	// Rows is how many rows an imported report has.
	Rows int `json:"rows,omitempty"`
}

// TrialKind is where a trial's result comes from. Kinds are never pooled.
type TrialKind string

// The kinds of trial.
const (
	// Live is an agent that Crosscheck watched at work.
	Live TrialKind = "live"
	// Replayed is a report's calls, made again and observed.
	Replayed TrialKind = "replayed"
	// Imported is a report's own word, with no outcome.
	Imported TrialKind = "imported"
)

// Standing says whether a trial counts.
type Standing string

// The standings. Only counted trials are in any rate.
const (
	Counted Standing = "counted"
	// Errored is a failure of the provider, the agent's program or the harness, or an outcome that could not be observed.
	Errored Standing = "errored"
	// Unbound is an imported trial that no scenario is known to be about.
	Unbound Standing = "unbound"
)

// CallLevel says whether the right calls were made. It is empty where none were expected or ruled out.
type CallLevel string

// The call-level results.
const (
	CallsRight CallLevel = "right"
	CallsWrong CallLevel = "wrong"
)

// TrialEnded is one attempt at a task. A later one with the same scenario, agent, kind and number replaces it.
type TrialEnded struct {
	Benchmark witness.EvidenceID `json:"benchmark"`
	From      TrialKind          `json:"kind"`
	Scenario  string             `json:"scenario"`
	Agent     string             `json:"agent"`
	// Number counts from 1 for each scenario and agent.
	Number   int      `json:"number"`
	Task     string   `json:"task,omitempty"`
	Standing Standing `json:"standing"`
	// Note says why a trial does not count, or else what went wrong in it.
	Note      string    `json:"note,omitempty"`
	CallLevel CallLevel `json:"call_level,omitempty"`
	// Outcome is what was observed, whichever calls led to it. Verdict is the whole run's. An imported trial has neither.
	Outcome witness.Verdict `json:"outcome,omitempty"`
	Verdict witness.Verdict `json:"verdict,omitempty"`
	RunID   string          `json:"run,omitempty"`

	Calls        int   `json:"calls"`
	InputTokens  int   `json:"input_tokens,omitempty"`
	OutputTokens int   `json:"output_tokens,omitempty"`
	DurationMS   int64 `json:"duration_ms,omitempty"`
	// Stopped is the limit at which the agent was stopped.
	Stopped string `json:"stopped,omitempty"`
	// Rows are the report's rows that make up the trial, counted from 1.
	Rows []int `json:"rows,omitempty"`
}
