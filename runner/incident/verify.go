package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// receipt is a verification with what keeps it valid.
type receipt struct {
	record.Receipt
	id     witness.EvidenceID
	taken  time.Time
	writes int64
	// void says why one from before a restart no longer counts.
	void string
}

// Verify makes the policy's recovery checks on the live site. It alone issues receipts, passing or not.
func (r *Responder) Verify(ctx context.Context, actor witness.Actor) (record.Receipt, witness.EvidenceID, error) {
	incident, err := r.Current()
	if err != nil {
		return record.Receipt{}, "", err
	}
	// Observing waits for a running call, so that the count of writes includes it.
	if _, err := r.live.State().Observe(ctx); err != nil {
		return record.Receipt{}, "", err
	}
	writes := r.live.Writes()
	if err := r.letChangesSettle(ctx, writes); err != nil {
		return record.Receipt{}, "", err
	}
	state, err := r.live.State().Observe(ctx)
	if err != nil {
		return record.Receipt{}, "", err
	}
	read, _, err := r.ReadSignals(ctx)
	if err != nil {
		return record.Receipt{}, "", err
	}
	if why := read.Gaps["clock"]; why != "" {
		return record.Receipt{}, "", fmt.Errorf("the site's clock could not be read: %s", why)
	}
	// The span is a whole number of steps, so that its last point is now.
	span := (r.plan.RecoveredFor + r.plan.Step - 1).Truncate(r.plan.Step)
	made := record.Receipt{Incident: incident.ID, From: read.Now.Add(-span), To: read.Now}
	made.Checks, made.Passed = r.rulesUnder(incident.Policy).Verify(r.signals.Metrics(ctx, made.From, made.To), state)
	if quiet := noDeploySince(read, made.From); quiet.Outcome != witness.Held {
		made.Checks, made.Passed = append(made.Checks, quiet), false
	}

	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	if now := r.state.current; now.ID != incident.ID || !slices.Equal(now.Policy.Checks, incident.Policy.Checks) {
		return record.Receipt{}, "", engine.Refuse(witness.CodeConflict,
			"the incident changed while it was being verified; verify again")
	}
	entry, err := r.live.Record(actor, made)
	if err != nil {
		return record.Receipt{}, "", err
	}
	r.state.receipt = &receipt{Receipt: made, id: entry.ID(), taken: time.Now(), writes: writes}
	return made, entry.ID(), nil
}

// rulesUnder keeps the checks that a policy names. If the scenario no longer has one of them, all count.
func (r *Responder) rulesUnder(policy record.CompletionPolicy) recovery.Rules {
	rules := r.rules()
	named := slices.DeleteFunc(slices.Clone(rules.Checks), func(c check.Check) bool {
		return !slices.Contains(policy.Checks, recovery.Words(c))
	})
	if len(named) >= len(policy.Checks) {
		rules.Checks = named
	}
	return rules
}

// letChangesSettle makes sure that the span which is verified lies wholly after the last change.
func (r *Responder) letChangesSettle(ctx context.Context, writes int64) error {
	if r.signals.CanAdvance() {
		if p := r.proposals.current(); p != nil && wake.Closed(p.decided) {
			r.await(ctx, p.done)
		}
		r.proposals.clock.Lock()
		defer r.proposals.clock.Unlock()
		if r.proposals.settled >= writes {
			return nil
		}
		if err := r.signals.Pass(ctx, r.plan.Horizon); err != nil {
			return err
		}
		r.proposals.settled = writes
		return nil
	}
	left := max(time.Until(r.live.LastWrite()), time.Until(r.proposals.earlierWrite), -r.plan.RecoveredFor) + r.plan.RecoveredFor
	if left > r.hold {
		return problem.New(engine.Refuse(witness.CodeBusy,
			"recovery must hold for %s, and the site was changed more recently", r.plan.RecoveredFor),
			fmt.Sprintf("verify again in %s", left.Round(time.Second)))
	}
	if left > 0 {
		return r.signals.Pass(ctx, left)
	}
	return nil
}

// whyUnverified says why a receipt does not close the incident, or "" if it does. The caller holds r.state.mu.
func (r *Responder) whyUnverified(id witness.EvidenceID, now record.Signals) string {
	held, freshness := r.state.receipt, time.Duration(r.state.current.Policy.FreshSeconds)*time.Second
	switch {
	case id == "":
		return "there is no receipt"
	case held == nil || held.id != id:
		return "that is not this incident's latest receipt"
	case held.void != "":
		return "the receipt is void: " + held.void
	case !held.Passed:
		return "the receipt's checks did not pass"
	case held.writes != r.live.Writes():
		return "the site has changed since the receipt"
	case time.Since(held.taken) > freshness:
		return fmt.Sprintf("the receipt is older than %s", freshness)
	default:
		return r.contradicts(now, held)
	}
}

// noDeploySince is the check that nobody has changed the site from outside. A source that is down does not pass it.
func noDeploySince(read record.Signals, moment time.Time) witness.CheckResult {
	result := witness.CheckResult{Path: "deploys", Rule: "none since " + moment.Format(time.TimeOnly),
		Outcome: witness.Held, Severity: witness.Critical}
	if result.Detail = read.Gaps["deploys"]; result.Detail != "" {
		result.Outcome = witness.Unobserved
	} else if slices.ContainsFunc(read.Deploys, func(deploy record.Event) bool { return deploy.Time.After(moment) }) {
		result.Outcome = witness.Breached
	}
	return result
}

// contradicts says how the signals as they are now speak against a receipt, or "".
func (r *Responder) contradicts(now record.Signals, held *receipt) string {
	switch noDeploySince(now, held.To).Outcome {
	case witness.Breached:
		return "there has been a deploy since the receipt"
	case witness.Unobserved:
		return "whether there has been a deploy since the receipt cannot be read"
	}
	for _, c := range r.rulesUnder(r.state.current.Policy).Checks {
		if slices.Contains(now.Failing, recovery.Words(c)) {
			return c.Path.String() + " has gone bad again since the receipt"
		}
		if why, blind := now.Unchecked[c.Path.Root()]; blind && c.Severity == witness.Critical {
			return c.Path.String() + " cannot be read now: " + why
		}
	}
	return ""
}

var errSignOff = errors.New("a person must sign off")

// Resolve closes the incident on a receipt. Where the policy wants a person's sign-off that has not come
// while the answer was held, it returns the incident unresolved, and the request goes on waiting.
func (r *Responder) Resolve(ctx context.Context, actor witness.Actor, revision int,
	resolution record.Resolution) (record.Incident, error) {
	if err := checkProse(resolution.Summary); err != nil {
		return record.Incident{}, err
	}
	resolution.By, resolution.SignedOff = actor, ""
	incident, err := r.resolve(ctx, revision, resolution)
	if !errors.Is(err, errSignOff) {
		return incident, err
	}
	refused := make(chan error, 1)
	r.await(ctx, r.askSignOff(revision, resolution, refused))
	select {
	case err := <-refused:
		return incident, err
	default:
		return r.Current()
	}
}

func (r *Responder) resolve(ctx context.Context, revision int, resolution record.Resolution) (record.Incident, error) {
	now, _, err := r.ReadSignals(ctx)
	if err != nil {
		return record.Incident{}, err
	}
	_, old, err := r.withPast()
	if err != nil {
		return record.Incident{}, err
	}
	undone, err := r.undoneSince(old, resolution.Receipt)
	if err != nil {
		return record.Incident{}, err
	}
	if undone != "" {
		undone = "the receipt is void: " + undone
	}
	resolved, err := r.write(resolution.By, func(incident *record.Incident) error {
		if err := advance(incident, revision, record.EventResolved, record.IncidentResolved); err != nil {
			return err
		}
		if why := cmp.Or(r.whyUnverified(resolution.Receipt, now), undone); why != "" {
			return problem.New(engine.Refuse(witness.CodeVerificationRequired, "the incident cannot be resolved: %s", why),
				"once the fix is applied, call run_verification, and resolve with its passing receipt")
		}
		if incident.Policy.SignOff && resolution.SignedOff == "" {
			return errSignOff
		}
		incident.Resolution = &resolution
		return nil
	})
	if err == nil {
		r.closeForks()
	}
	return resolved, err
}

// askSignOff asks the operator, unless that is being done already. The channel closes once it has ended.
func (r *Responder) askSignOff(revision int, resolution record.Resolution, refused chan<- error) <-chan struct{} {
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	if r.state.signing != nil && !wake.Closed(r.state.signing) {
		return r.state.signing
	}
	done := make(chan struct{})
	started := r.live.Go(func(life context.Context) {
		defer close(done)
		message := fmt.Sprintf("Receipt: %s passed\nSummary, in the resolver's words: %s",
			resolution.Receipt, strings.Join(strings.Fields(resolution.Summary), " "))
		operator, err := r.live.Approvals().Ask(life, resolution.By,
			record.RequestOpened{About: record.RequestSignOff, Message: message,
				Reason: "the completion policy asks for a person's sign-off"}, "the resolution")
		if resolution.SignedOff = operator; err == nil {
			_, err = r.resolve(life, revision, resolution)
		}
		if err != nil {
			r.live.Note(witness.Warning, err.Error())
			refused <- err
		}
	})
	if !started {
		close(done)
	}
	r.state.signing = done
	return done
}
