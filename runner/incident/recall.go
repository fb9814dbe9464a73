package incident

import (
	"context"
	"fmt"
	"slices"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// recall brings back what earlier runs of the incident left, and goes on with the proposal that one of them had.
func (r *Responder) recall(ctx context.Context) error {
	incident, old, err := r.withPast()
	if err != nil {
		return err
	}
	r.proposals.earlierWrite = old.lastCall
	recalled := record.Recalled{Forks: r.recallForks(old)}
	if incident.ID == "" {
		recalled.Key = r.state.key
	}
	if len(recalled.Forks) > 0 {
		recalled.Baseline, recalled.Compared = old.Baseline, old.Compared
	}
	if recalled.Receipt, err = r.recallReceipt(ctx, old, incident); err != nil {
		return err
	}
	var endings []record.ProposalEnded
	var unfinished *board.Proposal
	for _, p := range old.Proposals {
		pending, held := p.Status == record.ProposalPending, old.ownedByLiveRun(r.live.Engine(), p.ProposalID)
		if old.Earlier(p.ProposalID) || pending && held {
			continue
		}
		recalled.Proposals = append(recalled.Proposals,
			record.RecalledProposal{Staged: p.ProposalStaged, Ended: p.ProposalEnded, Actor: p.Actor,
				Forecast: p.Forecast, Watched: p.Watched})
		current := p == old.Proposal() && incident.Status != record.IncidentResolved
		unrecovered := p.Status == record.ProposalApplied && (p.Watched == nil || !p.Watched.Observed.Recovered)
		switch {
		case pending && (old.approved[p.ProposalID] || !current || p.Masked):
			endings = append(endings, endAfterRestart(p, old.approved[p.ProposalID]))
		case current && !held && (unrecovered || pending && r.live.Attended()):
			unfinished, recalled.TakenUp = p, p.ProposalID
		}
	}
	if len(recalled.Forks)+len(recalled.Proposals) == 0 && old.Receipt == nil && recalled.Key == "" {
		return nil
	}
	if _, err := r.live.Record(witness.System, recalled); err != nil {
		return err
	}
	for _, ended := range endings {
		if _, err := r.live.Record(witness.System, ended); err != nil {
			return err
		}
		if ended.Status == record.ProposalUnknown {
			r.proposals.earlierWrite = time.Now()
		}
		r.live.Note(witness.Warning, fmt.Sprintf("proposal %s: %s", ended.ProposalID, ended.Message))
	}
	if unfinished == nil {
		return nil
	}
	return r.resumeProposal(unfinished)
}

// endAfterRestart ends a proposal that had no result, and cannot be asked about again.
func endAfterRestart(p *board.Proposal, approved bool) record.ProposalEnded {
	ended := record.ProposalEnded{ProposalID: p.ProposalID, Status: record.ProposalDenied, Code: witness.CodeCanceled}
	switch {
	case approved:
		ended.Status, ended.Code = record.ProposalUnknown, ""
		ended.Message = "it may have been applied: Crosscheck stopped between the approval and the result, " +
			"and has not sent it again"
	case p.Masked:
		ended.Message = "it was not sent: its arguments held a secret, which a restart does not keep; stage it again"
	default:
		ended.Message = "it was not sent: the incident has moved on since it was staged"
	}
	return ended
}

// resumeProposal asks afresh about a proposal that waited, or watches one that was applied.
func (r *Responder) resumeProposal(old *board.Proposal) error {
	r.proposals.mu.Lock()
	defer r.proposals.mu.Unlock()
	p := &proposal{id: old.ProposalID, actor: old.Actor, staged: old.ProposalStaged, forecast: old.Forecast, recalled: true}
	if old.Status == record.ProposalPending {
		return r.startProposal(p, r.askAndApply)
	}
	return r.startProposal(p, func(life, _ context.Context, p *proposal) {
		close(p.decided)
		if old.Watched == nil {
			r.watchLive(life, p, old.At)
		} else {
			r.live.Go(func(life context.Context) { r.awaitLateRecovery(life, p, old.At, 0) })
		}
	})
}

// recallForks keeps the forecasts of the forks that closed only because their run ended.
func (r *Responder) recallForks(old *past) (forks []record.RecalledFork) {
	done := make(chan struct{})
	close(done)
	baseline := &watch{done: done, outcome: old.Baseline}
	r.forecasts.mu.Lock()
	defer r.forecasts.mu.Unlock()
	for _, f := range old.Forks {
		if f.Forecast == nil || old.dropped[f.ID] || old.Earlier(f.ID) || !r.forecasting() {
			continue
		}
		forks = append(forks, record.RecalledFork{Opened: f.ForkOpened, ID: f.ID, Actor: f.Actor, Calls: f.Calls,
			Forecast: f.Forecast, ForecastID: f.ForecastID})
		r.forecasts.watches[f.Name] = &watch{cancel: func() {}, done: done, outcome: f.Forecast,
			id: f.ForecastID, recalled: true,
			calls: f.Calls, diverged: f.Diverged, baseline: baseline}
	}
	return forks
}

// recallReceipt takes up the latest receipt, and returns it unless it is void.
func (r *Responder) recallReceipt(ctx context.Context, old *past,
	incident record.Incident) (kept *record.RecalledReceipt, err error) {
	last := old.Receipt
	if last == nil || incident.Status == record.IncidentResolved || old.ownedByLiveRun(r.live.Engine(), last.ID) {
		return kept, nil
	}
	held := &receipt{Receipt: last.Receipt, id: last.ID, taken: last.Time}
	if time.Since(last.Time) > time.Duration(incident.Policy.FreshSeconds)*time.Second {
		held.void = "it is too old"
	} else if held.void, err = r.changedSince(ctx, old, last.ID); err != nil {
		return nil, err
	}
	r.state.mu.Lock()
	r.state.receipt = held
	r.state.mu.Unlock()
	if held.void == "" {
		kept = &record.RecalledReceipt{Receipt: last.Receipt, ID: last.ID, Time: last.Time}
	} else if last.Passed {
		r.live.Note(witness.Warning, fmt.Sprintf("receipt %s is void: %s; verify again", last.ID, held.void))
	}
	return kept, nil
}

// changedSince says what may have changed since a receipt, by all that any run has recorded, or "".
func (r *Responder) changedSince(ctx context.Context, old *past, id witness.EvidenceID) (string, error) {
	if r.live.Scenario.Site.Practice != "" {
		return "a practice site starts anew with each run", nil
	}
	if _, err := r.live.State().Observe(ctx); err != nil {
		return "", err
	}
	entries := r.live.Engine().Ledger()
	issued, err := r.live.Engine().Entry(id)
	if err != nil {
		return "", err
	}
	then, err := lastBefore[record.Observed](entries, issued)
	if err != nil {
		return "", err
	}
	playbook, err := lastBefore[record.Playbook](entries, issued)
	if err != nil {
		return "", err
	}
	if !slices.Equal(playbook.Recovered, r.allChecks()) || playbook.RecoveredSeconds != r.plan.RecoveredFor.Seconds() {
		return "the recovery checks have changed", nil
	}
	for entry, err := range entries.Entries(ledger.Query{After: issued.Seq, Kinds: []record.Kind{record.KindObserved}}) {
		if err != nil {
			return "", err
		}
		if observed, _ := record.Decode[record.Observed](entry); old.runs[entry.Run] &&
			!then.State.Stable().Same(observed.State.Stable()) {
			return "the observed state has changed since", nil
		}
	}
	return r.undoneSince(old, id)
}

// undoneSince says what any run of the incident has seen or done that voids a receipt, or "".
// This run's own calls are left to its count of writes.
func (r *Responder) undoneSince(old *past, id witness.EvidenceID) (string, error) {
	issued, _ := record.SeqOf(id)
	kinds := []record.Kind{record.KindCallStarted, record.KindCallSent, record.KindPerformed, record.KindSignals}
	for entry, err := range r.live.Engine().Ledger().Entries(ledger.Query{After: issued, Kinds: kinds}) {
		if err != nil {
			return "", err
		}
		switch read, isReading := record.Decode[record.Signals](entry); {
		case !old.runs[entry.Run]:
		case isReading && old.Voids(read):
			return "a recovery check has failed since", nil
		case !isReading && entry.Run != r.live.Scope.Run:
			return "a call or a setup step has run since", nil
		}
	}
	return "", nil
}

// lastBefore returns the latest P that an entry's run recorded before it, or else the zero P.
func lastBefore[P record.Payload](entries ledger.Reader, e record.Entry) (payload P, err error) {
	for entry, failure := range entries.Entries(ledger.Query{Run: e.Run, Before: e.Seq,
		Kinds: []record.Kind{payload.Kind()}, Newest: true, Limit: 1}) {
		payload, _ = record.Decode[P](entry)
		err = failure
	}
	return payload, err
}
