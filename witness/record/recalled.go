package record

import (
	"time"

	"crosscheck/witness"
)

// Recalled copies into a run what earlier runs of its incident left. Each part keeps the id of its first entry.
type Recalled struct {
	// Key is set while the site has had no incident, so that later runs can find this one.
	Key       IncidentKey        `json:"key,omitempty"`
	Forks     []RecalledFork     `json:"forks,omitempty"`
	Baseline  *Outcome           `json:"baseline,omitempty"`
	Compared  *Compared          `json:"compared,omitempty"`
	Proposals []RecalledProposal `json:"proposals,omitempty"`
	// Receipt is left out if it is void.
	Receipt *RecalledReceipt `json:"receipt,omitempty"`
	// TakenUp is the proposal that this run goes on asking about or watching, if any.
	TakenUp witness.EvidenceID `json:"taken_up,omitempty"`
}

// RecalledFork is a fork whose twin is gone, and whose forecast stays.
type RecalledFork struct {
	Opened     ForkOpened         `json:"opened"`
	ID         witness.EvidenceID `json:"id"`
	Actor      witness.Actor      `json:"actor"`
	Calls      []witness.ToolCall `json:"calls"`
	Forecast   *Outcome           `json:"forecast"`
	ForecastID witness.EvidenceID `json:"forecast_id"`
}

// RecalledProposal is a proposal as far as it had come.
type RecalledProposal struct {
	Staged   ProposalStaged   `json:"staged"`
	Ended    ProposalEnded    `json:"ended"`
	Actor    witness.Actor    `json:"actor"`
	Forecast *Outcome         `json:"forecast,omitempty"`
	Watched  *ProposalWatched `json:"watched,omitempty"`
}

// RecalledReceipt is a receipt with its place.
type RecalledReceipt struct {
	Receipt
	ID   witness.EvidenceID `json:"id"`
	Time time.Time          `json:"time"`
}

// KindRecalled is the kind of Recalled.
const KindRecalled Kind = "recalled"

func (Recalled) Kind() Kind { return KindRecalled }
