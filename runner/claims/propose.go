package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Limits of what agents write.
const (
	MaxStatementBytes = 2000
	maxTextBytes      = 32 << 10
	maxNameBytes      = 200
	maxLinks          = 20
	MaxQueued         = 500
	maxDrafts         = 20
	// MaxAsked is how many requests to admit may wait at once, so that the gate has room for calls. Beyond it,
	// open_review marks a claim and opens no request.
	MaxAsked = 8
)

func invalid(format string, args ...any) error {
	return engine.Refuse(witness.CodeInvalidArguments, format, args...)
}

// Submit stores a text as evidence, and returns its citation.
func (s *Service) Submit(actor witness.Actor, evidence record.Submitted) (record.Citation, error) {
	switch {
	case strings.TrimSpace(evidence.Text) == "" || strings.TrimSpace(evidence.Source) == "":
		return record.Citation{}, invalid("evidence needs both a text and its source")
	case len(evidence.Text) > maxTextBytes || len(evidence.Source) > MaxStatementBytes:
		return record.Citation{}, invalid("a text may hold at most %d KB, and its source %d bytes",
			maxTextBytes>>10, MaxStatementBytes)
	}
	id, err := s.write(actor, evidence, nil)
	if err != nil {
		return record.Citation{}, err
	}
	cited, _, err := s.cite(record.Citation{ID: id})
	return cited, err
}

// Propose enters a claim for review. One that its evidence does not support is entered as blocked.
func (s *Service) Propose(actor witness.Actor, live *engine.Session, claim record.Claim) (claims.Standing, error) {
	if err := wellFormed(claim); err != nil {
		return claims.Standing{}, err
	}
	if !claim.Check.IsZero() {
		if _, err := checksOf(claim, live); err != nil {
			return claims.Standing{}, problem.New(invalid("the check: %v", err), problem.Hint(err))
		}
		claim.Site = scopeOf(live)
	}
	for i, citation := range claim.Evidence {
		var err error
		if claim.Evidence[i], _, err = s.cite(citation); err != nil {
			return claims.Standing{}, err
		}
	}
	w, err := s.Workspace()
	if err != nil {
		return claims.Standing{}, err
	}
	if claim.Expires.IsZero() && w.Policy.MaxLifeDays > 0 {
		claim.Expires = time.Now().AddDate(0, 0, w.Policy.MaxLifeDays)
	}
	id, err := s.write(actor, claim, func(w Workspace) error { return w.checkNewClaim(claim) })
	if err != nil {
		return claims.Standing{}, err
	}
	return s.Check(id)
}

func wellFormed(claim record.Claim) error {
	long := func(c record.Citation) bool { return len(c.Quote) > MaxStatementBytes }
	// Other agents are shown the ids, so an id must not carry free text.
	noID := func(c record.Citation) bool {
		_, isID := record.SeqOf(c.ID)
		return !isID || len(c.ID) > maxNameBytes
	}
	switch {
	case strings.TrimSpace(claim.Statement) == "":
		return invalid("the statement is empty")
	case len(claim.Statement) > MaxStatementBytes || len(claim.Scope) > maxNameBytes ||
		slices.ContainsFunc(claim.Evidence, long):
		return invalid("a statement or a quote may hold at most %d bytes, and a scope %d", MaxStatementBytes, maxNameBytes)
	case len(claim.Check.String()) > MaxStatementBytes:
		return invalid("a check may hold at most %d bytes", MaxStatementBytes)
	case slices.ContainsFunc(claim.Evidence, noID):
		return problem.New(engine.Refuse(witness.CodeBadEvidence, "evidence is cited by an id such as e12"),
			"cite the call_id or evidence_id of an earlier result, or store a text with submit_evidence")
	case len(claim.Evidence) > maxLinks || len(claims.Claim{Claim: claim}.Links()) > maxLinks:
		return invalid("a claim may cite at most %d entries, and name as many other claims", maxLinks)
	default:
		return nil
	}
}

// checkNewClaim refuses a claim that names what it may not, or that finds the queue full.
func (w Workspace) checkNewClaim(claim record.Claim) error {
	for _, link := range (claims.Claim{Claim: claim}).Links() {
		other, err := w.find(link.To)
		if err != nil {
			return err
		}
		if link.How != "depends on" && other.Scope != claim.Scope {
			return invalid("a claim %s only claims of its own scope", link.How)
		}
	}
	// An expired claim counts for a day, or an agent could evade the limit with claims that expire at once.
	settled := func(c claims.Standing) bool {
		return !c.State.InQueue() && (c.State != claims.Expired || time.Since(c.Proposed) > 24*time.Hour)
	}
	if len(slices.DeleteFunc(w.Claims, settled)) >= MaxQueued {
		return engine.Refuse(witness.CodeBusy, "%d claims wait for review, or have expired within a day", MaxQueued)
	}
	return nil
}

// Remark adds advice to a claim.
func (s *Service) Remark(actor witness.Actor, remark record.Remark) error {
	if len(remark.Text) > MaxStatementBytes {
		return invalid("a remark may hold at most %d bytes", MaxStatementBytes)
	}
	_, err := s.write(actor, remark, func(w Workspace) error {
		_, err := w.find(remark.ClaimID)
		return err
	})
	return err
}

// Flag marks a claim for the operator. If it could be admitted, that also becomes a request, which waits like any other.
func (s *Service) Flag(actor witness.Actor, live *engine.Session, id witness.EvidenceID, note string) error {
	if err := s.Remark(actor, record.Remark{ClaimID: id, About: record.RemarkFlag, Text: note}); err != nil {
		return err
	}
	claim, err := s.Check(id)
	if err != nil || !live.Attended() || claim.State != claims.NeedsReview {
		return err
	}
	ctx, done, began := s.openRequests.beginIfFree(id)
	if began && !live.Go(func(life context.Context) {
		defer done()
		defer context.AfterFunc(life, done)()
		_ = s.askToAdmit(ctx, actor, live, id) // with no answer it stays in the queue
	}) {
		done()
	}
	return nil
}

// askToAdmit is the only way in which a claim is admitted: by the typed code, with its checks made before and again after.
func (s *Service) askToAdmit(ctx context.Context, asker witness.Actor, live *engine.Session, id witness.EvidenceID) error {
	claim, err := s.admissible(ctx, live, id)
	if err != nil {
		return err
	}
	operator, err := live.Approvals().Ask(ctx, asker,
		record.RequestOpened{About: record.RequestChange, Topic: "admitting claim " + string(id),
			Reason: "later agents will be given this as known", Message: message(describe(claim)...)}, "the admission")
	if err != nil {
		return err
	}
	if _, err = s.admissible(ctx, live, id); err == nil {
		_, err = s.write(operator, record.Reviewed{ClaimID: id, Ruling: record.Admit}, func(w Workspace) error {
			claim, _ := w.Claims.Of(id)
			return refuseAdmission(claim, claim.WhyNotAdmissible())
		})
	}
	if err != nil {
		live.Note(witness.Warning, err.Error())
	}
	return err
}

func (s *Service) admissible(ctx context.Context, live *engine.Session, id witness.EvidenceID) (claims.Standing, error) {
	claim, err := s.Check(id)
	if err != nil {
		return claim, err
	}
	why := claim.WhyNotAdmissible()
	if why == "" && !claim.Check.IsZero() {
		state, _ := live.State().Observe(ctx) // with no reading, the check is unobserved
		if result := s.evaluate(claim, live, state); result.Outcome != witness.Held {
			why = "its check is " + string(result.Outcome) + " in this session"
		}
	}
	return claim, refuseAdmission(claim, why)
}

func refuseAdmission(claim claims.Standing, why string) error {
	if why == "" {
		return nil
	}
	return engine.Refuse(witness.CodeConflict, "claim %s cannot be admitted: %s", claim.ID, why)
}

// message joins a prompt's lines. Each is escaped, so that no agent's text can pass for another line.
func message(lines ...string) string {
	for i, line := range lines {
		lines[i] = escape.Line(line)
	}
	return strings.Join(lines, "\n")
}

// describe spells a claim out for the prompt.
func describe(claim claims.Standing) []string {
	lines := []string{"Statement: " + claim.Statement, "Scope: " + claim.Scope, "Proposed by: " + string(claim.By)}
	for _, citation := range claim.Evidence {
		line := fmt.Sprintf("Evidence: %s, only submitted, or hearsay", citation.ID)
		if citation.Witnessed {
			line = fmt.Sprintf("Evidence: %s, witnessed", citation.ID)
		}
		if citation.Quote != "" {
			line += ", quoting " + citation.Quote
		}
		lines = append(lines, line)
	}
	for _, link := range claim.Links() {
		lines = append(lines, "Lineage: it "+link.How+" "+string(link.To))
	}
	if !claim.Check.IsZero() {
		lines = append(lines, "Check: it returns to review when this fails: "+claim.Check.String())
	}
	if !claim.Expires.IsZero() {
		lines = append(lines, "Expires: "+claim.Expires.Format(time.DateTime+" MST"))
	}
	return lines
}

// Draft stores a change for an operator to activate.
func (s *Service) Draft(actor witness.Actor, draft record.Drafted) (witness.EvidenceID, error) {
	var err error
	if draft.Grant != nil {
		*draft.Grant, err = agent.CheckGrant(*draft.Grant)
	} else {
		err = CheckPolicy(*draft.Policy)
	}
	if err != nil {
		return "", problem.New(invalid("%v", err), problem.Hint(err))
	}
	if len(draft.Reason) > MaxStatementBytes {
		return "", invalid("a reason may hold at most %d bytes", MaxStatementBytes)
	}
	return s.write(actor, draft, func(w Workspace) error {
		if len(w.Drafts) >= maxDrafts {
			return engine.Refuse(witness.CodeBusy, "%d drafts wait for an operator already", maxDrafts)
		}
		return w.atVersion(draft.BaseVersion)
	})
}
