package claims_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

type id = witness.EvidenceID

// history writes entries to a book, an hour apart.
type history struct {
	*claims.Book
	now time.Time
}

func newHistory() *history { return &history{claims.NewBook(), time.Unix(1e9, 0)} }

func (h *history) write(actor witness.Actor, payload record.Payload) id {
	entry, err := record.New(record.Scope{}, actor, payload)
	if err != nil {
		panic(err)
	}
	h.now = h.now.Add(time.Hour)
	entry.Seq, entry.Time = h.Seq+1, h.now
	h.Apply(entry)
	return entry.ID()
}

func (h *history) propose(claim record.Claim) id {
	if claim.Scope == "" {
		claim.Scope = "shop"
	}
	if claim.Evidence == nil {
		claim.Evidence = []record.Citation{{ID: "e0", Digest: "d", Witnessed: true}}
	}
	proposed := h.write(witness.Agent, claim)
	h.write(witness.System, record.EvidenceChecked{ClaimID: proposed})
	return proposed
}

func (h *history) rule(claim id, ruling record.Ruling) id {
	h.write(witness.Operator, record.Reviewed{ClaimID: claim, Ruling: ruling})
	return claim
}

func (h *history) want(t *testing.T, states string) {
	t.Helper()
	var got []string
	for _, s := range h.At(h.now) {
		if got = append(got, string(s.State)); s.State == claims.Admitted && !s.Current() {
			got[len(got)-1] = "withheld"
		}
	}
	if strings.Join(got, " ") != states {
		t.Fatalf("got %v, want %s", got, states)
	}
}

func TestARevisionTakesOverOnlyOnceAdmitted(t *testing.T) {
	h := newHistory()
	first := h.rule(h.propose(record.Claim{}), record.RequestChanges)
	h.want(t, "needs_revision")
	second := h.rule(h.propose(record.Claim{Revises: first}), record.Admit)
	third := h.propose(record.Claim{Supersedes: []id{second}})
	h.want(t, "superseded admitted needs_review")
	h.rule(third, record.Admit)
	h.want(t, "superseded superseded admitted")
}

func TestInvalidationPassesDownAndContradictionWithholdsBoth(t *testing.T) {
	h := newHistory()
	base := h.rule(h.propose(record.Claim{}), record.Admit)
	middle := h.rule(h.propose(record.Claim{DependsOn: []id{base}}), record.Admit)
	h.rule(h.propose(record.Claim{DependsOn: []id{middle}}), record.Admit)
	rival := h.rule(h.propose(record.Claim{Contradicts: []id{base}}), record.Admit)
	h.want(t, "withheld withheld withheld withheld")
	h.rule(rival, record.Withdraw)
	h.want(t, "admitted admitted admitted withdrawn")
	h.write(witness.System, record.Lapsed{ClaimID: base})
	h.want(t, "needs_review dependency_invalidated dependency_invalidated withdrawn")
}

func TestANewPolicySendsBackOnlyWhatFailsIt(t *testing.T) {
	h := newHistory()
	h.rule(h.propose(record.Claim{}), record.Admit)
	h.rule(h.propose(record.Claim{Evidence: []record.Citation{{ID: "e0", Digest: "d"}}}), record.Admit)
	h.write(witness.Agent, record.ReviewPolicy{MinEvidence: 9})
	h.want(t, "admitted admitted")
	h.write(witness.Operator, record.ReviewPolicy{MinEvidence: 1, Witnessed: true})
	h.want(t, "admitted blocked")
	h.write(witness.Operator, record.ReviewPolicy{MinEvidence: 1})
	h.want(t, "admitted needs_review")
}

func TestAQuoteFromALogIsNotWitnessed(t *testing.T) {
	entry, _ := record.New(record.Scope{}, witness.System,
		record.Signals{Gaps: map[string]string{"alerts": "down"}, Logs: []record.Event{{Text: `say "purge" <now>`}}})
	for quote, want := range map[string][2]bool{"": {true, true}, `"purge" <now>`: {false, true}, "never said": {false, false}} {
		if cited, found := claims.Cite(record.Citation{Quote: quote}, entry); [2]bool{cited.Witnessed, found} != want {
			t.Errorf("%q: witnessed %t, found %t", quote, cited.Witnessed, found)
		}
	}
}

func TestAQuoteOfAPagesOrAnAgentsOwnWordIsNotWitnessed(t *testing.T) {
	observed := record.Observed{State: witness.Observation{{Name: "db", Grade: witness.GradeBackend,
		Value: value.Text("from the backend")},
		{Name: "said", Grade: witness.GradeSelfReported, Value: value.Text("from a tool")}}}
	checked := record.Checked{Checks: []witness.CheckResult{{Rule: "equals from a contract",
		Expected: value.Text("from a contract"), Seen: value.Text("from the state")}}}
	for quote, c := range map[string]struct {
		record.Payload
		witnessed bool
	}{"from the backend": {observed, true}, "from a tool": {observed, false}, "from the state": {checked, true},
		"from a contract": {checked, false}} {
		entry, _ := record.New(record.Scope{}, witness.System, c.Payload)
		if cited, found := claims.Cite(record.Citation{Quote: quote}, entry); !found || cited.Witnessed != c.witnessed {
			t.Errorf("%q: witnessed %t, found %t", quote, cited.Witnessed, found)
		}
	}
}

func TestAQuoteOfThePagesTextIsNotWitnessed(t *testing.T) {
	entry, _ := record.New(record.Scope{}, witness.System, record.CallEnded{
		Changes: []value.Change{{Path: "db", After: value.MustParse(`{"messages": "stored"}`)}},
		Effects: witness.Effects{Page: []witness.PageChange{{After: "shown"}},
			Messages: []witness.SocketMessage{{Data: value.Text("pushed")}}}})
	for quote, witnessed := range map[string]bool{"stored": true, "shown": false, "pushed": false} {
		if cited, found := claims.Cite(record.Citation{Quote: quote}, entry); !found || cited.Witnessed != witnessed {
			t.Errorf("%q: witnessed %t, found %t", quote, cited.Witnessed, found)
		}
	}
}

func TestRemarksNeitherPileUpNorBuryARuling(t *testing.T) {
	h := newHistory()
	claim := h.rule(h.propose(record.Claim{}), record.Admit)
	var last id
	for range 600 {
		last = h.write(witness.Agent, record.Remark{ClaimID: claim, About: record.RemarkResponse})
	}
	all := h.At(h.now)
	if events, by := all[0].History, all.Context("shop").Claims[0].AdmittedBy; by != witness.Operator ||
		len(events) > 30 || events[len(events)-1].ID != last {
		t.Fatalf("it was admitted by %q, and keeps %d events", by, len(events))
	}
}

// The model knows only what was written: who ruled last, what lapsed, and each claim's own fields.
func TestNothingUnadmittedExpiredOrRestingOnSuchReachesTheContext(t *testing.T) {
	served := 0
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory()
		var ids []id
		made, admitted, closed, broken := map[id]record.Claim{}, map[id]bool{}, map[id]bool{}, map[id]bool{}
		some := func(t *rapid.T) []id {
			if len(ids) == 0 || rapid.IntRange(0, 2).Draw(t, "linked") > 0 {
				return nil
			}
			return rapid.SliceOfN(rapid.SampledFrom(ids), 1, 2).Draw(t, "links")
		}
		one := func(t *rapid.T) id { return rapid.SampledFrom(append([]id{"e9999"}, ids...)).Draw(t, "claim") }
		var sound func(claim id) bool
		sound = func(claim id) bool {
			c := made[claim]
			return admitted[claim] && !broken[claim] && (c.Expires.IsZero() || h.now.Before(c.Expires)) &&
				!slices.ContainsFunc(c.DependsOn, func(d id) bool { return !sound(d) })
		}
		rule := func(t *rapid.T, actor witness.Actor, ruling record.Ruling) {
			claim := one(t)
			h.write(actor, record.Reviewed{ClaimID: claim, Ruling: ruling})
			if actor == witness.Operator && !closed[claim] {
				admitted[claim], closed[claim] = ruling == record.Admit, ruling == record.Reject || ruling == record.Withdraw
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"propose": func(t *rapid.T) {
				c := record.Claim{Statement: fmt.Sprintf("<%d>", len(ids)),
					Scope:     rapid.SampledFrom([]string{"shop", "blog"}).Draw(t, "scope"),
					DependsOn: some(t), Contradicts: some(t), Supersedes: some(t)}
				if hours := rapid.IntRange(0, 40).Draw(t, "life"); hours%2 == 1 {
					c.Expires = h.now.Add(time.Duration(hours) * time.Hour)
				}
				ids = append(ids, h.propose(c))
				made[ids[len(ids)-1]] = c
			},
			"admit": func(t *rapid.T) { rule(t, witness.Operator, record.Admit) },
			"rule": func(t *rapid.T) {
				rule(t, rapid.SampledFrom([]witness.Actor{witness.Operator, witness.Agent, witness.Scripted}).Draw(t, "actor"),
					rapid.SampledFrom([]record.Ruling{record.Admit, record.Reject, record.Withdraw,
						record.RequestChanges}).Draw(t, "ruling"))
			},
			"lapse": func(t *rapid.T) {
				claim := one(t)
				h.write(witness.System, record.Lapsed{ClaimID: claim})
				admitted[claim] = false
			},
			"lose evidence": func(t *rapid.T) {
				claim := one(t)
				h.write(witness.System, record.EvidenceChecked{ClaimID: claim, Missing: []id{"e0"}})
				broken[claim] = true
			},
			"policy": func(t *rapid.T) {
				h.write(witness.Operator, record.ReviewPolicy{MinEvidence: 1, MaxLifeDays: rapid.IntRange(0, 1).Draw(t, "days")})
			},
			"": func(t *rapid.T) {
				context := h.At(h.now).Context("shop")
				encoded, _ := value.From(context)
				for claim, c := range made {
					if !strings.Contains(encoded.String(), c.Statement) {
						continue
					}
					if served++; !sound(claim) || c.Scope != "shop" {
						t.Fatalf("%s reached the context: %s", claim, encoded)
					}
					for _, other := range slices.Concat(c.Contradicts, c.Supersedes) {
						if strings.Contains(encoded.String(), made[other].Statement) {
							t.Fatalf("%s and %s are both in the context", claim, other)
						}
					}
				}
			},
		})
	})
	if served == 0 {
		t.Fatal("no history ever served a claim, so nothing was tested")
	}
}
