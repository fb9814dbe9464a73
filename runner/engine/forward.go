package engine

import (
	"context"
	"time"

	"crosscheck/runner/engine/drafted"
	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/vars"
)

// AwaitTool is Tools.Await.
func (s *Session) AwaitTool(ctx context.Context, name string) bool {
	return s.tools.Await(ctx, name)
}

// Consent is Approvals.Consent.
func (s *Session) Consent(ctx context.Context, actor witness.Actor, call witness.ToolCall, reason string) error {
	return s.approvals.Consent(ctx, actor, call, reason)
}

// Stops is Tab.Stops.
func (s *Session) Stops() []network.Stop {
	return s.tab.Stops()
}

// Reach is Tab.Reach.
func (s *Session) Reach(address string) error {
	return s.tab.Reach(address)
}

// PageInBounds is Tab.InBounds.
func (s *Session) PageInBounds(ctx context.Context) (string, error) {
	return s.tab.InBounds(ctx)
}

// CheckNow is Contract.CheckNow.
func (s *Session) CheckNow(ctx context.Context, actor witness.Actor) (record.Checked, error) {
	return s.contract.CheckNow(ctx, actor)
}

// Observe is State.Observe.
func (s *Session) Observe(ctx context.Context) (state witness.Observation, err error) {
	return s.state.Observe(ctx)
}

// Seen is State.Seen.
func (s *Session) Seen() (witness.Observation, <-chan struct{}) {
	return s.state.Seen()
}

// Glance is Contract.Glance.
func (s *Session) Glance(ctx context.Context) (witness.Observation, []witness.CheckResult, error) {
	return s.contract.Glance(ctx)
}

// Login is Login.Credentials.
func (s *Session) Login() login.Login {
	return s.login.Credentials()
}

// WhyLoggedOut is Login.WhyLoggedOut.
func (s *Session) WhyLoggedOut(ctx context.Context) error {
	return s.login.WhyLoggedOut(ctx)
}

// Proposable is Proposals.Check.
func (s *Session) Proposable(calls []witness.ToolCall) error {
	return s.proposals.Check(calls)
}

// Propose is Proposals.Propose.
func (s *Session) Propose(ctx context.Context, actor witness.Actor, calls []witness.ToolCall, message string) ([]judge.Call, *Refusal) {
	return s.proposals.Propose(ctx, actor, calls, message)
}

// Ask is Approvals.Ask.
func (s *Session) Ask(ctx context.Context, actor witness.Actor, opened record.RequestOpened, subject string) (witness.Actor, error) {
	return s.approvals.Ask(ctx, actor, opened, subject)
}

// StepLookup is Variables.StepLookup.
func (s *Session) StepLookup() vars.Lookup {
	return s.variables.StepLookup()
}

// TryObserver is Sources.Try.
func (s *Session) TryObserver(ctx context.Context, o scenarios.Observer) witness.Reading {
	return s.sources.Try(ctx, o)
}

// Tools is Tools.List.
func (s *Session) Tools(actor witness.Actor) []record.ListedTool {
	return s.tools.List(actor)
}

// Unlisted is Tools.Unlisted.
func (s *Session) Unlisted() string {
	return s.tools.Unlisted()
}

// WhyNoTools is Tools.WhyNone.
func (s *Session) WhyNoTools(ctx context.Context) string {
	return s.tools.WhyNone(ctx)
}

// AwaitFirstTools is Tools.AwaitFirst.
func (s *Session) AwaitFirstTools(ctx context.Context) {
	s.tools.AwaitFirst(ctx)
}

// Footprint is Tab.Footprint.
func (s *Session) Footprint(ctx context.Context) (Footprint, error) {
	return s.tab.Footprint(ctx)
}

// Today is Variables.Today.
func (s *Session) Today() time.Time {
	return s.variables.Today()
}

// Lookup is Variables.Lookup.
func (s *Session) Lookup() vars.Lookup {
	return s.variables.Lookup()
}

// Screen is drafted.Mark.
func Screen(scenario, declared *scenarios.Scenario) error { return drafted.Mark(scenario, declared) }
