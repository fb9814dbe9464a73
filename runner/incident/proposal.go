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
	"crosscheck/runner/wake"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/recovery"
	"crosscheck/witness/value"
)

// MaxProposedCalls is the most calls in one proposal.
const MaxProposedCalls = 20

// proposal is a staged list of calls on its way.
type proposal struct {
	id     witness.EvidenceID
	staged record.ProposalStaged
	cancel context.CancelFunc
	// decided closes once it has been applied or refused, and done once the live site has been watched too.
	decided, done chan struct{}
}

type proposals struct {
	mu     sync.Mutex
	latest *proposal
	// clock is held by whoever lets the live site's time pass. settled is the count of writes that it has passed for.
	clock   sync.Mutex
	settled int64
}

func (ps *proposals) current() *proposal {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return ps.latest
}

// Stage puts a fork's actions, or else calls that were not rehearsed, to the operator. It returns the proposal's id.
// It takes the place of a proposal that still waits.
func (r *Room) Stage(actor witness.Actor, staged record.ProposalStaged) (witness.EvidenceID, error) {
	if err := cmp.Or(checkProse(staged.Rationale), r.checkEvidence(staged.Evidence)); err != nil {
		return "", err
	}
	forecast, err := r.fill(actor, &staged)
	if err != nil {
		return "", err
	}
	if len(staged.Calls) > MaxProposedCalls {
		return "", engine.Refuse(witness.CodeInvalidArguments, "a proposal holds at most %d calls", MaxProposedCalls)
	}
	if err := r.live.Proposable(staged.Calls); err != nil {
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
	entry, err := r.live.RecordAbout(staged.Fork, actor, staged)
	if err != nil {
		return "", err
	}
	asking, cancel := context.WithCancel(context.Background())
	p := &proposal{id: entry.ID(), staged: staged, cancel: cancel, decided: make(chan struct{}), done: make(chan struct{})}
	if !r.live.Go(func(life context.Context) { r.carry(life, asking, actor, p, forecast) }) {
		cancel()
		return "", errors.New("the session has ended")
	}
	r.proposals.latest = p
	return p.id, nil
}

func sameCall(a, b witness.ToolCall) bool {
	return a.Tool == b.Tool && value.Equal(a.Arguments, b.Arguments)
}

// fill gives a proposal its calls and caveats, and returns the forecast that it rests on, if any.
func (r *Room) fill(actor witness.Actor, staged *record.ProposalStaged) (*record.Outcome, error) {
	switch {
	case (staged.Fork == "") == (len(staged.Calls) == 0):
		return nil, engine.Refuse(witness.CodeInvalidArguments, "give either a fork, or calls where there is no twin")
	case staged.Fork == "" && r.Forks.Mode() == record.Twin && actor.Role() != witness.Operator:
		return nil, problem.New("use scenario_fork and scenario_simulate, then stage that fork", "%w",
			engine.Refuse(witness.CodeInvalidArguments, "this site has a twin, so a fix is rehearsed before it is staged"))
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
		_, checks, _ = f.Session.Glance(context.Background()) // with no reading, they are unobserved
		f.Unlock()
	case w == nil:
		return nil, err
	default:
		staged.Calls, diverged, liveWrites = w.calls, w.diverged, w.liveWrites
	}
	if len(staged.Calls) == 0 {
		return nil, problem.New("try one with scenario_simulate", "%w", engine.Refuse(witness.CodeInvalidArguments, "fork %s has no actions", staged.Fork))
	}
	var forecast *record.Outcome
	if w != nil && w.isDone() && w.outcome != nil {
		forecast = w.outcome
		if !slices.Contains(staged.Evidence, w.id) {
			staged.Evidence = append(staged.Evidence, w.id)
		}
	}
	staged.Caveats = r.caveats(forecast, diverged, liveWrites)
	for _, result := range checks {
		if result.Outcome == witness.Breached {
			staged.Caveats = append(staged.Caveats, "in the fork, this check fails: "+result.Path+" "+result.Rule)
		}
	}
	return forecast, nil
}

func (r *Room) caveats(forecast *record.Outcome, diverged []string, liveWrites int64) []string {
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

// carry asks the operator, applies what is approved, and then watches the live site.
func (r *Room) carry(life, asking context.Context, actor witness.Actor, p *proposal, forecast *record.Outcome) {
	defer close(p.done)
	defer p.cancel()
	message := ""
	if forecast != nil && forecast.Recovered {
		message = "Forecast: recovery in " + recovery.Span(*forecast.RecoverySeconds) + "\n"
	}
	for _, caveat := range p.staged.Caveats {
		message += "Caveat: " + strings.Join(strings.Fields(caveat), " ") + "\n"
	}
	if p.staged.Rationale != "" {
		message += "Rationale, in the proposer's words: " + strings.Join(strings.Fields(p.staged.Rationale), " ")
	}
	results, refusal := r.live.Propose(asking, actor, p.staged.Calls, strings.TrimSpace(message))
	ended := endOf(p, results, refusal)
	var clockErr error
	if r.plan != nil && ended.Status == record.ProposalApplied {
		ended.At, clockErr = r.signals.Now(life)
	}
	_, err := r.live.RecordAbout(p.staged.Fork, witness.System, ended)
	close(p.decided)
	if err != nil || r.plan == nil || ended.Status != record.ProposalApplied {
		return
	}
	observed := record.Outcome{Gap: "the site's clock could not be read"}
	if clockErr == nil {
		observed = r.follow(life, ended.At)
	}
	if life.Err() != nil {
		return
	}
	watched := record.ProposalWatched{ProposalID: p.id, Observed: observed, Finding: recovery.Miss(forecast, observed, r.plan.Step)}
	if watched.Finding != nil {
		r.live.Find(*watched.Finding)
	}
	_, _, _ = r.ReadSignals(life) // the next poll tries again
	_, _ = r.live.RecordAbout(p.staged.Fork, witness.System, watched)
}

func endOf(p *proposal, results []judge.Call, refusal *engine.Refusal) record.ProposalEnded {
	ended := record.ProposalEnded{ProposalID: p.id, Status: record.ProposalApplied}
	for _, result := range results {
		ended.CallIDs = append(ended.CallIDs, result.CallID)
		if result.Status != witness.StatusOK {
			ended.Status, ended.Code, ended.Message = record.ProposalStopped, result.Code, result.Tool+" ended "+string(result.Status)+": "+result.Message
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

// follow watches the live site from a change on: over the horizon, or on wall time until it has recovered.
func (r *Room) follow(ctx context.Context, from time.Time) record.Outcome {
	stride := r.plan.Step
	if r.signals.CanAdvance() {
		stride = r.plan.Horizon
		r.proposals.clock.Lock()
		defer r.proposals.clock.Unlock()
		r.proposals.settled = r.live.Writes()
	}
	for passed := stride; ; passed += stride {
		if err := r.pass(ctx, stride); err != nil {
			return record.Outcome{Gap: "the clock: " + problem.Sentence(err)}
		}
		if outcome := r.outcome(ctx, r.live, r.signals, from, from.Add(passed)); outcome.Recovered || passed >= r.plan.Horizon {
			return outcome
		}
	}
}

// pass lets the live site's time pass: at once, or step by step before an audience.
func (r *Room) pass(ctx context.Context, left time.Duration) error {
	if r.showStep == nil {
		return r.signals.Pass(ctx, left)
	}
	for ; left > 0; left -= r.plan.Step {
		if err := r.signals.Pass(ctx, min(left, r.plan.Step)); err != nil {
			return err
		}
		r.showStep(ctx, func() { _, _, _ = r.ReadSignals(ctx) }) // the next step reads them again
	}
	return nil
}

// AwaitProposal waits, for as long as an answer is held, until a proposal has been decided and watched.
func (r *Room) AwaitProposal(ctx context.Context, id witness.EvidenceID) {
	if p := r.proposals.current(); p != nil && p.id == id {
		r.await(ctx, p.done)
	}
}
