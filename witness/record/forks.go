package record

import (
	"time"

	"crosscheck/witness"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/value"
)

// Entries about forks have the live session's scope, with Fork set. A fork's own calls are in a session of its own.

// ForkMode is how a fork is kept from the live site.
type ForkMode string

// The modes.
const (
	Sealed ForkMode = "sealed"
	Twin   ForkMode = "twin"
)

// ForkOpened opens a fork, or gives one that was rebuilt its new session.
type ForkOpened struct {
	Name string `json:"fork"`
	// From is the parent fork, or empty for the live session.
	From       string   `json:"from,omitempty"`
	Hypothesis string   `json:"hypothesis,omitempty"`
	Mode       ForkMode `json:"mode"`
	Session    string   `json:"session"`
	// Diverged says where the fork's state differed from its parent's when it opened.
	Diverged []string `json:"diverged,omitempty"`
}

// ForkClosed closes a fork. What was seen in it stays.
type ForkClosed struct {
	Name string `json:"fork"`
}

// ForkFocused is the operator choosing the fork that scenario_tune acts on. An empty name chooses none.
type ForkFocused struct {
	Name string `json:"fork"`
}

// ForkActed lists all the actions that a fork now has, its parents' included.
type ForkActed struct {
	Name  string             `json:"fork"`
	Calls []witness.ToolCall `json:"calls"`
	// Watching says that a Forecast will follow.
	Watching bool `json:"watching,omitempty"`
}

// Outcome is what the metrics did after a point in time.
type Outcome struct {
	Series series.Set `json:"series,omitempty"`
	// Recovered says that the recovery checks came to hold, and held to the end and for long enough.
	Recovered       bool     `json:"recovered"`
	RecoverySeconds *float64 `json:"recovery_seconds"`
	// Lost is nil where no loss is declared, or its metric has a gap.
	Lost *float64 `json:"requests_lost"`
	// Gap says what could not be observed.
	Gap string `json:"gap,omitempty"`
	// AtMost says that a gap comes just before the recovery, which may so have been sooner.
	AtMost bool `json:"recovery_at_most,omitempty"`
	// CutShort says when the operator ended the watch, if that was before the horizon.
	CutShort string `json:"cut_short,omitempty"`
}

// ForkProgress is how far the watch of a fork has come.
type ForkProgress struct {
	Name string `json:"fork"`
	// Waiting says what the twin has yet to show before its action is made.
	Waiting string     `json:"waiting,omitempty"`
	Series  series.Set `json:"series,omitempty"`
	// Until is the wall time at which the wait or the watch ends. It is zero once a wait is over.
	Until time.Time `json:"until,omitzero"`
}

// TwinProcess is written before a twin's start command runs, and again once the twin has been stopped.
type TwinProcess struct {
	// Scenario is the file that has its commands.
	Scenario string `json:"scenario"`
	Name     string `json:"fork"`
	Port     int    `json:"port"`
	Stopped  bool   `json:"stopped,omitempty"`
}

// Forecast is what was observed in a fork after its actions. With no Name, it is the twin in which nothing was done.
type Forecast struct {
	Name string `json:"fork,omitempty"`
	Outcome
}

// Compared is a comparison of forks, the best first.
type Compared struct {
	Ranking []Ranked `json:"ranking"`
	// Reason says how the order came about.
	Reason string `json:"reason"`
	// Differences are the observed paths on which the forks do not agree.
	Differences []Difference `json:"differences,omitempty"`
}

// Ranked is one fork in a comparison. Its figures are observed, but for those in Declared.
type Ranked struct {
	Fork    string             `json:"fork"`
	Rank    int                `json:"rank"`
	Actions []witness.ToolCall `json:"actions"`
	// Figures is nil with no incident section.
	*Figures
	Checks   []witness.CheckResult `json:"checks,omitempty"`
	Diverged []string              `json:"diverged,omitempty"`
	// Reason says why it stands where it does.
	Reason string `json:"reason"`
}

// Figures are a fork's outcome against doing nothing.
type Figures struct {
	Recovers        bool     `json:"recovers"`
	RecoverySeconds *float64 `json:"recovery_seconds"`
	RequestsLost    *float64 `json:"requests_lost"`
	// RequestsSaved is how many fewer were lost than by doing nothing.
	RequestsSaved *float64 `json:"requests_saved"`
	// BlastRadius counts the metrics that got worse than by doing nothing, and Worsened describes them.
	BlastRadius *int     `json:"blast_radius"`
	Worsened    []string `json:"worsened,omitempty"`
	// ResidualRisk is what is still wrong at the end.
	ResidualRisk string   `json:"residual_risk"`
	Gap          string   `json:"gap,omitempty"`
	Declared     Declared `json:"declared"`
	CutShort     string   `json:"cut_short,omitempty"`
	// Missing says why a figure is null, by the figure's name.
	Missing map[string]string `json:"missing,omitempty"`
	// StepSeconds and StepLoss are what one step of the outage takes and loses. Forks that differ by no more are tied.
	StepSeconds, StepLoss float64 `json:"-"`
}

// Declared is what a scenario's author says of an action. Nothing has observed it.
type Declared struct {
	// Risk is low, medium or high, and Confidence runs from 0 to 1.
	Risk       string  `json:"risk,omitempty"`
	Confidence float64 `json:"confidence"`
	Reversible bool    `json:"reversible"`
	// Leaves says what the action leaves unsolved.
	Leaves string `json:"leaves,omitempty"`
}

// Difference is one path's value on the live site and in each fork.
type Difference struct {
	Path string `json:"path"`
	// Values has a member for "live" and for each fork. A value that is absent or unavailable is left out.
	Values value.Value `json:"values"`
}

// ProposalStaged puts a list of calls to the operator. Its entry's id is the proposal's id.
type ProposalStaged struct {
	// Fork is empty for a proposal that was not rehearsed.
	Fork      string               `json:"fork,omitempty"`
	Calls     []witness.ToolCall   `json:"calls"`
	Rationale string               `json:"rationale,omitempty"`
	Evidence  []witness.EvidenceID `json:"evidence,omitempty"`
	// Caveats say why the rehearsal may not hold for the live site.
	Caveats []string `json:"caveats,omitempty"`
	// Masked says that the arguments held a secret, so the ledger's copy of the calls cannot be sent.
	Masked bool `json:"masked,omitempty"`
}

// NotRehearsed starts the caveat of a proposal that no twin has seen.
const NotRehearsed = "not rehearsed"

// ProposalStatus is how far a proposal got.
type ProposalStatus string

// The statuses of a proposal.
const (
	ProposalPending ProposalStatus = "pending"
	ProposalApplied ProposalStatus = "applied"
	// ProposalStopped was approved, and stopped at a call that was not ok.
	ProposalStopped ProposalStatus = "stopped"
	ProposalDenied  ProposalStatus = "denied"
	// ProposalUnknown was approved, and Crosscheck stopped before it had a result. It may have been applied.
	ProposalUnknown ProposalStatus = "unknown"
)

// ProposalEnded says what came of a proposal.
type ProposalEnded struct {
	ProposalID witness.EvidenceID   `json:"proposal_id"`
	Status     ProposalStatus       `json:"status"`
	Code       witness.Code         `json:"code,omitempty"`
	Message    string               `json:"message,omitempty"`
	CallIDs    []witness.EvidenceID `json:"call_ids,omitempty"`
	// At is the site's time when it was applied.
	At time.Time `json:"at,omitzero"`
}

// Reached reports whether the proposal may have changed the live site.
func (p ProposalEnded) Reached() bool { return len(p.CallIDs) > 0 || p.Status == ProposalUnknown }

// ProposalWatched is what the live site did after a proposal, against its forecast. A late recovery is a second one.
type ProposalWatched struct {
	ProposalID witness.EvidenceID `json:"proposal_id"`
	Observed   Outcome            `json:"observed"`
	// Finding is set when the forecast did not come true, or could not be checked.
	Finding *witness.Finding `json:"finding,omitempty"`
}

// The kinds of entry about forks and proposals.
const (
	KindForkOpened      Kind = "fork_opened"
	KindForkClosed      Kind = "fork_closed"
	KindForkFocused     Kind = "fork_focused"
	KindForkActed       Kind = "fork_acted"
	KindForkProgress    Kind = "fork_progress"
	KindTwinProcess     Kind = "twin_process"
	KindForecast        Kind = "forecast"
	KindCompared        Kind = "compared"
	KindProposalStaged  Kind = "proposal_staged"
	KindProposalEnded   Kind = "proposal_ended"
	KindProposalWatched Kind = "proposal_watched"
)

func (ForkOpened) Kind() Kind      { return KindForkOpened }
func (ForkClosed) Kind() Kind      { return KindForkClosed }
func (ForkFocused) Kind() Kind     { return KindForkFocused }
func (ForkActed) Kind() Kind       { return KindForkActed }
func (ForkProgress) Kind() Kind    { return KindForkProgress }
func (TwinProcess) Kind() Kind     { return KindTwinProcess }
func (Forecast) Kind() Kind        { return KindForecast }
func (Compared) Kind() Kind        { return KindCompared }
func (ProposalStaged) Kind() Kind  { return KindProposalStaged }
func (ProposalEnded) Kind() Kind   { return KindProposalEnded }
func (ProposalWatched) Kind() Kind { return KindProposalWatched }
