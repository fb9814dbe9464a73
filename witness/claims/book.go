// Package claims derives the state of claims from ledger entries, and says which may reach an agent. Start with
// NewBook, hand each entry to Book.Apply, and read Book.At.
package claims

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

const (
	keptEvents = 500
	// keptRemarks is for one claim. Remarks push out only each other, so that no agent can bury a ruling.
	keptRemarks = 20
)

// Book is the fold of the entries about claims. It is not safe for concurrent use.
type Book struct {
	Policy record.ReviewPolicy
	// Drafts are those that wait for an operator.
	Drafts []Draft
	// Activity is the latest events, oldest first.
	Activity []Event
	// Seq is that of the last entry.
	Seq int64

	claims []*Claim
	byID   map[witness.EvidenceID]*Claim
	// derived holds from derivedAt until a claim expires or an entry changes one.
	derived   Standings
	derivedAt time.Time
}

// Claim is a claim with its history.
type Claim struct {
	record.Claim
	ID       witness.EvidenceID `json:"id"`
	By       witness.Actor      `json:"proposed_by"`
	Proposed time.Time          `json:"proposed"`
	History  []Event            `json:"history"`
	// Flagged says that an agent has asked for a review since the last ruling.
	Flagged bool `json:"flagged,omitempty"`

	// ruling is the operator's last, or empty while the claim is in review. returned says why it went back there.
	ruling   record.Ruling
	returned string
	// failedPolicy is the version of the policy that sent it back, or 0.
	failedPolicy int
	everAdmitted bool
	evidence     *record.EvidenceChecked
	remarks      []witness.EvidenceID
}

// Event is one thing that happened.
type Event struct {
	ID    witness.EvidenceID `json:"id"`
	Time  time.Time          `json:"time"`
	Actor witness.Actor      `json:"actor"`
	What  string             `json:"what"`
	// Scope is empty for an event of the policy.
	Scope  string               `json:"scope,omitempty"`
	Claims []witness.EvidenceID `json:"claims,omitempty"`
	// Text is a note, a remark or a task.
	Text string `json:"text,omitempty"`
}

// Draft is a record.Drafted with its place.
type Draft struct {
	record.Drafted
	ID witness.EvidenceID `json:"id"`
	By witness.Actor      `json:"drafted_by"`
	// Base is the policy that it was drafted from.
	Base record.ReviewPolicy `json:"-"`
}

// NewBook returns an empty book under the default policy.
func NewBook() *Book {
	return &Book{Policy: record.ReviewPolicy{Version: 1, MinEvidence: 1}, byID: map[witness.EvidenceID]*Claim{}}
}

// Apply folds in one entry.
func (b *Book) Apply(e record.Entry) {
	if b.Seq = e.Seq; e.Kind != (record.Retrieved{}).Kind() && e.Kind != (record.Submitted{}).Kind() {
		b.derived = nil
	}
	byOperator := e.Actor.Role() == witness.Operator
	if p, ok := record.Decode[record.Claim](e); ok {
		claim := &Claim{Claim: p, ID: e.ID(), By: e.Actor, Proposed: e.Time}
		b.claims, b.byID[claim.ID] = append(b.claims, claim), claim
		b.note(e, claim, "proposed", "")
	} else if p, ok := record.Decode[record.EvidenceChecked](e); ok && b.byID[p.ClaimID] != nil {
		b.byID[p.ClaimID].evidence = &p
	} else if p, ok := record.Decode[record.Reviewed](e); ok && byOperator && b.byID[p.ClaimID] != nil {
		b.rule(e, b.byID[p.ClaimID], p)
	} else if p, ok := record.Decode[record.Lapsed](e); ok && b.byID[p.ClaimID] != nil {
		b.sendBack(e, b.byID[p.ClaimID], "its check was seen to fail")
	} else if p, ok := record.Decode[record.Remark](e); ok && b.byID[p.ClaimID] != nil {
		claim := b.byID[p.ClaimID]
		claim.Flagged = claim.Flagged || p.About == record.RemarkFlag
		b.note(e, claim, strings.TrimSuffix(string(p.About)+": "+p.Advice, ": "), p.Text)
	} else if p, ok := record.Decode[record.Retrieved](e); ok {
		b.log(Event{e.ID(), e.Time, e.Actor, "retrieved", p.Scope, p.Claims, p.Task})
	} else if p, ok := record.Decode[record.ReviewPolicy](e); ok && byOperator {
		b.setPolicy(e, p)
	} else if p, ok := record.Decode[record.Drafted](e); ok {
		b.Drafts = append(b.Drafts, Draft{p, e.ID(), e.Actor, b.Policy})
		b.log(Event{ID: e.ID(), Time: e.Time, Actor: e.Actor, What: "drafted a change"})
	} else if p, ok := record.Decode[record.DraftClosed](e); ok {
		b.Drafts = slices.DeleteFunc(b.Drafts, func(d Draft) bool { return d.ID == p.DraftID })
	}
}

func (b *Book) rule(e record.Entry, claim *Claim, p record.Reviewed) {
	if claim.ruling == record.Reject || claim.ruling == record.Withdraw {
		return
	}
	claim.ruling, claim.returned, claim.failedPolicy, claim.Flagged = p.Ruling, "", 0, false
	claim.everAdmitted = claim.everAdmitted || p.Ruling == record.Admit
	b.note(e, claim, string(p.Ruling), p.Note)
}

func (b *Book) sendBack(e record.Entry, claim *Claim, why string) {
	if claim.ruling == record.Admit {
		claim.ruling, claim.returned = "", why
		b.note(e, claim, "returned to review: "+why, "")
	}
}

func (b *Book) setPolicy(e record.Entry, policy record.ReviewPolicy) {
	b.Policy = policy
	b.log(Event{ID: e.ID(), Time: e.Time, Actor: e.Actor, What: "changed the policy"})
	for _, claim := range b.claims {
		if claim.ruling == record.Admit && firstFailure(policyTests(claim, policy)) != "" {
			claim.failedPolicy = policy.Version
			b.sendBack(e, claim, fmt.Sprintf("it failed version %d of the policy", policy.Version))
		}
	}
}

func (b *Book) note(e record.Entry, claim *Claim, what, text string) {
	event := Event{e.ID(), e.Time, e.Actor, what, claim.Scope, []witness.EvidenceID{claim.ID}, text}
	claim.History = append(slices.Clone(claim.History), event) // a Standing may share the old one
	if e.Kind == record.KindRemark {
		if claim.remarks = append(claim.remarks, event.ID); len(claim.remarks) > keptRemarks {
			claim.History = slices.DeleteFunc(claim.History, func(old Event) bool { return old.ID == claim.remarks[0] })
			claim.remarks = claim.remarks[1:]
		}
	}
	b.log(event)
}

func (b *Book) log(event Event) {
	b.Activity = append(b.Activity[max(0, len(b.Activity)+1-keptEvents):], event)
}

// LastChecked reports whether the claim's evidence was last found to be just so.
func (c Claim) LastChecked(found record.EvidenceChecked) bool {
	return c.evidence != nil && slices.Equal(c.evidence.Missing, found.Missing) && slices.Equal(c.evidence.Misquoted,
		found.Misquoted)
}
