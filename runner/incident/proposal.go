package incident

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// maxProposedCalls is the most calls in one proposal.
const maxProposedCalls = 20

// proposal is a list of calls that has been put to the operator.
type proposal struct {
	id     witness.EvidenceID
	actor  witness.Actor
	staged record.ProposalStaged
	// forecast is what it rests on, or nil. recalled says that it was staged before a restart.
	forecast *record.Outcome
	recalled bool
	cancel   context.CancelFunc
	// decided closes once it has been applied or refused, and done once the live site has been watched too.
	decided, done chan struct{}
}

type proposals struct {
	mu     sync.Mutex
	latest *proposal
	// clock is held by whoever lets the live site's time pass. settled is the count of writes that it has passed for.
	clock   sync.Mutex
	settled int64
	// earlierWrite is the latest time at which an earlier run may have changed the site.
	earlierWrite time.Time
}

func (ps *proposals) current() *proposal {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return ps.latest
}

// Stage puts a fork's actions, or else calls that were not rehearsed, to the operator. It returns the proposal's id.
// It takes the place of a proposal that still waits.
func (r *Responder) Stage(actor witness.Actor, staged record.ProposalStaged) (witness.EvidenceID, error) {
	if err := cmp.Or(checkProse(staged.Rationale), r.checkEvidence(staged.Evidence)); err != nil {
		return "", err
	}
	forecast, err := r.fill(actor, &staged)
	if err != nil {
		return "", err
	}
	if len(staged.Calls) > maxProposedCalls {
		return "", engine.Refuse(witness.CodeInvalidArguments, "a proposal holds at most %d calls", maxProposedCalls)
	}
	if err := r.live.Proposals().Check(staged.Calls); err != nil {
		return "", err
	}
	if err := r.openForFix(actor); err != nil {
		return "", err
	}
	r.proposals.mu.Lock()
	defer r.proposals.mu.Unlock()
	if earlier := r.proposals.latest; earlier != nil && !wake.Closed(earlier.decided) {
		if earlier.staged.Fork == staged.Fork && slices.EqualFunc(earlier.staged.Calls, staged.Calls, sameCall) {
			return earlier.id, nil
		}
		earlier.cancel()
		<-earlier.decided
	}
	staged.Masked = !slices.EqualFunc(staged.Calls, mask.Deep(r.live.Engine().Masker(), staged).Calls, sameCall)
	entry, err := r.live.RecordAbout(staged.Fork, actor, staged)
	if err != nil {
		return "", err
	}
	return entry.ID(), r.startProposal(&proposal{id: entry.ID(), actor: actor, staged: staged,
		forecast: forecast}, r.askAndApply)
}

// startProposal makes p the latest proposal, and runs work in the background. The caller holds r.proposals.mu.
func (r *Responder) startProposal(p *proposal, work func(life, asking context.Context, p *proposal)) error {
	asking, cancel := context.WithCancel(context.Background())
	p.cancel, p.decided, p.done = cancel, make(chan struct{}), make(chan struct{})
	started := r.live.Go(func(life context.Context) {
		defer close(p.done)
		defer cancel()
		work(life, asking, p)
	})
	if !started {
		cancel()
		return errors.New("the session has ended")
	}
	r.proposals.latest = p
	return nil
}

func sameCall(a, b witness.ToolCall) bool {
	return a.Tool == b.Tool && value.Equal(a.Arguments, b.Arguments)
}

// fill gives a proposal its calls and caveats, and returns the forecast that it rests on, if any.
func (r *Responder) fill(actor witness.Actor, staged *record.ProposalStaged) (*record.Outcome, error) {
	switch {
	case (staged.Fork == "") == (len(staged.Calls) == 0):
		return nil, engine.Refuse(witness.CodeInvalidArguments, "give either a fork, or calls where there is no twin")
	case staged.Fork == "" && r.Forks.Mode() == record.Twin && actor.Role() != witness.Operator:
		return nil, problem.New(engine.Refuse(witness.CodeInvalidArguments,
			"this site has a twin, so a fix is rehearsed before it is staged"),
			"use scenario_fork and scenario_simulate, then stage that fork")
	case staged.Fork == "":
		for i, call := range staged.Calls {
			staged.Calls[i] = r.withDefaults(call)
		}
		staged.Caveats = []string{record.NotRehearsed}
		return nil, nil
	}
	f, err := r.Forks.Lock(staged.Fork)
	w := r.forecasts.of(staged.Fork) // under the lock, it is the forecast of these very calls
	var diverged []string
	var liveWrites int64
	var checks []witness.CheckResult
	switch {
	case err == nil:
		staged.Calls, diverged, liveWrites = f.Calls, f.Diverged, f.LiveWrites
		_, checks, _ = f.Session.Contract().Glance(context.Background()) // with no reading, they are unobserved
		f.Unlock()
	case w == nil:
		return nil, err
	default:
		staged.Calls, diverged, liveWrites = w.calls, w.diverged, w.liveWrites
	}
	if len(staged.Calls) == 0 {
		return nil, problem.New(engine.Refuse(witness.CodeInvalidArguments, "fork %s has no actions", staged.Fork),
			"try one with scenario_simulate")
	}
	var forecast *record.Outcome
	if w != nil && w.isDone() && w.outcome != nil {
		forecast = w.outcome
		if !slices.Contains(staged.Evidence, w.id) {
			staged.Evidence = append(staged.Evidence, w.id)
		}
	}
	staged.Caveats = r.caveats(forecast, diverged, liveWrites)
	if w != nil && w.recalled {
		staged.Caveats = append(staged.Caveats, "it was rehearsed before a restart, and the live site may have changed since")
	}
	for _, result := range checks {
		if result.Outcome == witness.Breached {
			staged.Caveats = append(staged.Caveats, "in the fork, this check fails: "+result.Path+" "+result.Rule)
		}
	}
	return forecast, nil
}

func (r *Responder) caveats(forecast *record.Outcome, diverged []string, liveWrites int64) []string {
	var caveats []string
	switch {
	case r.Forks.Mode() == record.Sealed:
		caveats = append(caveats, record.NotRehearsed+" against a backend: the fork was sealed")
	case r.plan != nil && (forecast == nil || forecast.Gap != ""):
		caveats = append(caveats, "its recovery was not observed in the fork")
	case r.plan != nil && !forecast.Recovered:
		caveats = append(caveats, "it did not recover in the fork")
	}
	if len(diverged) > 0 {
		caveats = append(caveats, "the fork had diverged: "+strings.Join(diverged, ", "))
	}
	if liveWrites != r.live.Writes() {
		caveats = append(caveats, "the live site has changed since the fork was made")
	}
	return caveats
}

// askAndApply asks the operator, applies what is approved, and then watches the live site.
func (r *Responder) askAndApply(life, asking context.Context, p *proposal) {
	if p.recalled {
		r.live.Tools().Await(life, p.staged.Calls[0].Tool) // the page has only just opened
	}
	results, refusal := r.live.Proposals().Propose(asking, p.actor, p.staged.Calls, r.grounds(p))
	if r.plan != nil && len(results) == 0 && refusal != nil && refusal.Code == witness.CodeCanceled && asking.Err() == nil {
		close(p.decided) // Crosscheck is stopping, and the next run asks again
		return
	}
	ended := endOf(p, results, refusal)
	if r.plan != nil && ended.Status == record.ProposalApplied {
		ended.At, _ = r.signals.Now(life) // with no time, the watch reports a gap
	}
	_, err := r.live.RecordAbout(p.staged.Fork, witness.System, ended)
	close(p.decided)
	if err == nil && r.plan != nil && ended.Status == record.ProposalApplied {
		r.watchLive(life, p, ended.At)
	}
}

func endOf(p *proposal, results []judge.Call, refusal *engine.Refusal) record.ProposalEnded {
	ended := record.ProposalEnded{ProposalID: p.id, Status: record.ProposalApplied}
	for _, result := range results {
		ended.CallIDs = append(ended.CallIDs, result.CallID)
		if result.Status != witness.StatusOK {
			ended.Status, ended.Code, ended.Message = record.ProposalStopped, result.Code, result.Tool+
				" ended "+string(result.Status)+": "+result.Message
		}
	}
	if refusal != nil {
		ended.Status, ended.Code, ended.Message = record.ProposalDenied, refusal.Code, refusal.Message
		if len(results) > 0 {
			ended.Status = record.ProposalStopped
		}
	}
	return ended
}

// AwaitProposal waits, for as long as an answer is held, until a proposal has been decided and watched.
func (r *Responder) AwaitProposal(ctx context.Context, id witness.EvidenceID) {
	if p := r.proposals.current(); p != nil && p.id == id {
		r.await(ctx, p.done)
	}
}
