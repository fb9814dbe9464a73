package incident

import (
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// past is every run of an incident, folded as if it were one.
type past struct {
	*board.Run
	runs map[string]bool
	// holder is the entry of the run that last owned a proposal, fork or receipt.
	holder map[witness.EvidenceID]record.Entry
	// approved has the proposals whose latest request was approved, and asking each run's latest request about one.
	approved map[witness.EvidenceID]bool
	asking   map[string]witness.EvidenceID
	// latestProposal is each run's latest proposal.
	latestProposal map[string]witness.EvidenceID
	ended          map[string]bool
	// dropped has the forks that someone chose to close, or that a resolution closed.
	dropped map[witness.EvidenceID]bool
	// lastCall is the time of the latest sign of a call.
	lastCall time.Time
}

var pastKinds = []record.Kind{record.KindIncident, record.KindRecalled, record.KindRunEnded, record.KindForkOpened,
	record.KindForkActed, record.KindForkClosed, record.KindForecast, record.KindCompared, record.KindProposalStaged,
	record.KindProposalEnded, record.KindProposalWatched, record.KindRequestOpened, record.KindRequestClosed,
	record.KindReceipt, record.KindCallEnded}

// withPast returns the incident as it stands, and what its runs in every process have done.
func (r *Responder) withPast() (record.Incident, *past, error) {
	incident, err := r.Current()
	if err != nil {
		return incident, nil, err
	}
	old, err := readPast(r.live.Engine().Ledger(), r.state.key, incident.ID)
	return incident, old, err
}

func readPast(entries ledger.Reader, key record.IncidentKey, id record.IncidentID) (*past, error) {
	p := &past{runs: map[string]bool{}, holder: map[witness.EvidenceID]record.Entry{}, approved: map[witness.EvidenceID]bool{},
		asking: map[string]witness.EvidenceID{}, latestProposal: map[string]witness.EvidenceID{}, ended: map[string]bool{},
		dropped: map[witness.EvidenceID]bool{}}
	var first int64
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident, record.KindRecalled}}) {
		if err != nil {
			return nil, err
		}
		state, _ := record.Decode[record.Incident](entry)
		recalled, _ := record.Decode[record.Recalled](entry)
		switch {
		case state.Key == key && state.ID != id:
			// What was done with no incident counts for the first one alone.
			p.runs, first = map[string]bool{}, 0
		case state.Key == key || recalled.Key == key:
			if p.runs[entry.Run] = true; first == 0 {
				first = entry.Seq
			}
		}
	}
	const all = "all"
	opening, err := record.New(record.Scope{Run: all}, witness.System, record.RunStarted{})
	if err != nil {
		return nil, err
	}
	folded := board.NewLive()
	folded.Apply(opening)
	if p.Run = folded.Run(all); first == 0 {
		return p, nil
	}
	for entry, err := range entries.Entries(ledger.Query{After: first - 1, Kinds: pastKinds}) {
		if err != nil {
			return nil, err
		}
		if p.runs[entry.Run] && p.note(entry) {
			entry.Run = all
			folded.Apply(entry)
		}
	}
	return p, nil
}

// note keeps what a board.Run does not track, and reports whether the run needs the entry too.
func (p *past) note(e record.Entry) bool {
	if recalled, ok := record.Decode[record.Recalled](e); ok {
		p.holder[recalled.TakenUp], p.latestProposal[e.Run] = e, recalled.TakenUp
		if recalled.Receipt == nil {
			p.Receipt = nil // once void, it stays so
		}
		for _, old := range recalled.Proposals {
			// The run that ended it may have been pruned since.
			if known := p.ProposalWithID(old.Ended.ProposalID); known != nil && known.Status == record.ProposalPending {
				known.ProposalEnded, known.Watched = old.Ended, old.Watched
			}
		}
		return false
	}
	if opened, ok := record.Decode[record.RequestOpened](e); ok {
		if opened.About == record.RequestProposal {
			p.asking[e.Run], p.approved[p.latestProposal[e.Run]] = e.ID(), false
		}
		return false
	}
	if closed, ok := record.Decode[record.RequestClosed](e); ok && closed.RequestID == p.asking[e.Run] {
		p.approved[p.latestProposal[e.Run]] = closed.Decision == record.Approved
	}
	closed, _ := record.Decode[record.ForkClosed](e)
	incident, _ := record.Decode[record.Incident](e)
	for _, f := range p.Forks {
		if incident.Event == record.EventResolved || f.Name == closed.Name && e.Actor != witness.System {
			p.dropped[f.ID] = true
		}
	}
	if opened, ok := record.Decode[record.ForkOpened](e); ok {
		// A killed run did not close the fork whose name this one takes.
		p.Forks = slices.DeleteFunc(p.Forks, func(f *board.Fork) bool {
			return f.Name == opened.Name && p.holder[f.ID].Run != e.Run
		})
		p.holder[e.ID()] = e
	}
	if e.Kind == record.KindProposalStaged {
		p.holder[e.ID()], p.latestProposal[e.Run] = e, e.ID()
	}
	if e.Kind == record.KindReceipt {
		p.holder[e.ID()] = e
	}
	if e.Kind == record.KindCallEnded {
		p.lastCall = e.Time
	}
	p.ended[e.Run] = p.ended[e.Run] || e.Kind == record.KindRunEnded
	return e.Kind != record.KindCallEnded && e.Kind != record.KindRunEnded
}

// ownedByLiveRun reports whether a run that is still going has a proposal or a receipt.
func (p *past) ownedByLiveRun(e *engine.Engine, id witness.EvidenceID) bool {
	return !p.ended[p.holder[id].Run] && e.Alive(p.holder[id].Owner)
}
