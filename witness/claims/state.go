package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/plural"
	"crosscheck/witness/record"
)

// State is where a claim stands.
type State string

// The states.
const (
	NeedsReview           State = "needs_review"
	Blocked               State = "blocked"
	NeedsRevision         State = "needs_revision"
	Admitted              State = "admitted"
	Rejected              State = "rejected"
	Superseded            State = "superseded"
	Withdrawn             State = "withdrawn"
	Expired               State = "expired"
	DependencyInvalidated State = "dependency_invalidated"
)

// InQueue reports whether a claim in this state waits for someone.
func (s State) InQueue() bool {
	return s == NeedsReview || s == Blocked || s == NeedsRevision || s == DependencyInvalidated
}

// Test is one deterministic check. Passing them all authorises nothing.
type Test struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail,omitempty"`
}

// Standing is a claim at one moment.
type Standing struct {
	Claim
	State State `json:"state"`
	// Reason says why it is not in the context, and never quotes it. It is empty for a claim that is.
	Reason string `json:"reason,omitempty"`
	Tests  []Test `json:"checks"`
}

// Current reports whether the claim may reach an agent.
func (s Standing) Current() bool { return s.State == Admitted && s.Reason == "" }

// WhyNotAdmissible says what keeps an operator from admitting the claim, or "".
func (s Standing) WhyNotAdmissible() string {
	if s.State == NeedsReview || s.State == NeedsRevision {
		return firstFailure(s.Tests)
	}
	return cmp.Or(s.Reason, "it is admitted already")
}

// Standings is every claim at one moment, the oldest first.
type Standings []Standing

// Of returns the claim with that id.
func (all Standings) Of(id witness.EvidenceID) (Standing, bool) {
	seq, _ := record.SeqOf(id)
	i, found := slices.BinarySearchFunc(all, seq, func(s Standing, seq int64) int {
		own, _ := record.SeqOf(s.ID)
		return cmp.Compare(own, seq)
	})
	if !found || all[i].ID != id {
		return Standing{}, false
	}
	return all[i], true
}

// At returns every claim's state. The list is the caller's, but the lists inside each claim are shared.
func (b *Book) At(now time.Time) Standings {
	crossed := func(c *Claim) bool { return now.Before(c.Expires) != b.derivedAt.Before(c.Expires) }
	if b.derived == nil || slices.ContainsFunc(b.claims, crossed) {
		b.derived, b.derivedAt = b.derive(now), now
	}
	return slices.Clone(b.derived)
}

// derive makes one pass, which settles dependencies since a claim can name only earlier ones.
func (b *Book) derive(now time.Time) Standings {
	replacedBy := b.replacements()
	all := make(Standings, 0, len(b.claims))
	for _, claim := range b.claims {
		s := Standing{Claim: *claim,
			Tests: slices.Concat(ownTests(claim, now), policyTests(claim, b.Policy), linkTests(claim, all))}
		s.State, s.Reason = s.derive(replacedBy[claim.ID], now)
		all = append(all, s)
	}
	all.withholdDisputed()
	return all
}

// replacements maps a claim to the one that has taken its place. Until that is admitted, it replaces only a claim
// whose revision the operator asked for.
func (b *Book) replacements() map[witness.EvidenceID]witness.EvidenceID {
	replacedBy := map[witness.EvidenceID]witness.EvidenceID{}
	for _, claim := range b.claims {
		for _, id := range append(slices.Clip(claim.Supersedes), claim.Revises) {
			old := b.byID[id]
			if old != nil && old != claim && old.Scope == claim.Scope &&
				(claim.everAdmitted || id == claim.Revises && old.ruling == record.RequestChanges) {
				replacedBy[id] = claim.ID
			}
		}
	}
	return replacedBy
}

const dependenciesTest = "dependencies admitted"

func (s Standing) derive(replacedBy witness.EvidenceID, now time.Time) (State, string) {
	failure := firstFailure(s.Tests)
	lostDependency := slices.ContainsFunc(s.Tests, func(t Test) bool { return t.Name == dependenciesTest && !t.Passed })
	switch {
	case s.ruling == record.Reject:
		return Rejected, "an operator rejected it"
	case s.ruling == record.Withdraw:
		return Withdrawn, "an operator withdrew it"
	case replacedBy != "":
		return Superseded, "superseded by " + string(replacedBy)
	case !s.Expires.IsZero() && !now.Before(s.Expires):
		return Expired, "it has expired"
	case s.ruling == record.RequestChanges:
		return NeedsRevision, "an operator asked for changes"
	case s.ruling == record.Admit && lostDependency:
		return DependencyInvalidated, failure
	case failure != "":
		return Blocked, strings.TrimPrefix(s.returned+"; "+failure, "; ")
	case s.ruling == record.Admit:
		return Admitted, ""
	case s.failedPolicy != 0:
		return NeedsReview,
			fmt.Sprintf("it meets the policy again, but version %d sent it back, so an operator must admit it anew",
				s.failedPolicy)
	default:
		return NeedsReview, cmp.Or(s.returned, "no operator has admitted it")
	}
}

// withholdDisputed keeps both sides of an open contradiction out of the context, and all that rests on them.
func (all Standings) withholdDisputed() {
	stands := func(s Standing) bool {
		return s.State == Admitted || s.State == NeedsReview || s.State == NeedsRevision
	}
	disputedBy := map[witness.EvidenceID]witness.EvidenceID{}
	for _, s := range all {
		for _, id := range s.Contradicts {
			if other, ok := all.Of(id); ok && stands(s) && stands(other) {
				disputedBy[s.ID], disputedBy[id] = id, s.ID
			}
		}
	}
	all.Withhold(func(s Standing) string {
		if other := disputedBy[s.ID]; other != "" {
			return fmt.Sprintf("it and %s contradict each other, until an operator rejects or withdraws one", other)
		}
		return ""
	})
}

// Withhold keeps out of the context each current claim for which why gives a reason, and all that rests on it.
func (all Standings) Withhold(why func(Standing) string) {
	for i, s := range all {
		if !s.Current() {
			continue
		}
		all[i].Reason = why(s)
		for _, id := range s.DependsOn {
			if dependency, _ := all.Of(id); !dependency.Current() {
				all[i].Reason = fmt.Sprintf("it depends on %s, which is withheld", id)
			}
		}
	}
}

// LeavingUnder lists the claims that a policy would take out of the context, with those that rest on them.
func (all Standings) LeavingUnder(policy record.ReviewPolicy) (leaving []witness.EvidenceID) {
	after := slices.Clone(all)
	after.Withhold(func(s Standing) string { return firstFailure(policyTests(&s.Claim, policy)) })
	for i, s := range all {
		if s.Current() && !after[i].Current() {
			leaving = append(leaving, s.ID)
		}
	}
	return leaving
}

// listed names cited entries. An id that an agent made up is not repeated, since other agents read reasons.
func listed(ids []witness.EvidenceID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = "an id that is no entry's"
		if seq, ok := record.SeqOf(id); ok {
			names[i] = string(record.Entry{Seq: seq}.ID())
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

func test(name string, passed bool, format string, args ...any) Test {
	if passed {
		return Test{Name: name, Passed: true}
	}
	return Test{Name: name, Detail: fmt.Sprintf(format, args...)}
}

func firstFailure(tests []Test) string {
	for _, t := range tests {
		if !t.Passed {
			return t.Detail
		}
	}
	return ""
}

func ownTests(c *Claim, now time.Time) []Test {
	read := cmp.Or(c.evidence, &record.EvidenceChecked{})
	return []Test{
		test("scope given", strings.TrimSpace(c.Scope) != "", "it has no scope"),
		test("evidence read", c.evidence != nil, "its evidence has not been read"),
		test("evidence present and intact", len(read.Missing) == 0, "what it cites is missing or altered: %s",
			listed(read.Missing)),
		test("quotes match", len(read.Misquoted) == 0, "what it quotes does not occur in %s", listed(read.Misquoted)),
		test("not expired", c.Expires.IsZero() || now.Before(c.Expires), "it has expired"),
	}
}

func policyTests(c *Claim, policy record.ReviewPolicy) []Test {
	// One entry cited twice, or by two of its ids, counts once.
	counted, kind := map[record.Digest]bool{}, "evidence"
	for _, citation := range c.Evidence {
		if citation.Digest != "" && (citation.Witnessed || !policy.Witnessed) {
			counted[citation.Digest] = true
		}
	}
	if policy.Witnessed {
		kind = "witnessed evidence"
	}
	withinLife := policy.MaxLifeDays == 0 ||
		!c.Expires.IsZero() && !c.Expires.After(c.Proposed.AddDate(0, 0, policy.MaxLifeDays))
	return []Test{
		test("enough evidence", len(counted) >= policy.MinEvidence, "the policy asks for %s of %s, and it has %d",
			plural.Count(policy.MinEvidence, "piece"), kind, len(counted)),
		test("within the longest life", withinLife, "the policy lets a claim live for %s",
			plural.Count(policy.MaxLifeDays, "day")),
	}
}

func linkTests(c *Claim, earlier Standings) []Test {
	var unmet witness.EvidenceID
	for _, id := range c.DependsOn {
		if dependency, _ := earlier.Of(id); dependency.State != Admitted || slices.Contains(c.Supersedes, id) ||
			c.Revises == id {
			unmet = id
		}
	}
	return []Test{test(dependenciesTest, unmet == "", "it depends on %s, which is not admitted", unmet)}
}
