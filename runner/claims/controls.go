package claims

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/origin"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Issuer issues a credential once an operator has typed the code, and returns its secret. Only a console has one.
type Issuer interface {
	Issue(ctx context.Context, session string, grant record.Grant) (secret string, err error)
}

// Controls is what only an operator does with claims, their policy and drafts. It belongs to an approver's console.
type Controls struct {
	Service  *Service
	Operator witness.Actor
	// Issuer is the same operator's. Activate needs it for a drafted credential.
	Issuer Issuer
}

// Admit asks for the typed code in a session's console, and then admits a claim.
func (c Controls) Admit(ctx context.Context, session string, id witness.EvidenceID) error {
	live, err := c.Service.engine.Session(session)
	if err != nil {
		return err
	}
	ctx, done := c.Service.openRequests.begin(ctx, id)
	defer done()
	return c.Service.askToAdmit(ctx, c.Operator, live, id)
}

// Rule requests changes to a claim, rejects it or withdraws it. These only take knowledge away, so they need no code.
func (c Controls) Rule(id witness.EvidenceID, ruling record.Ruling, note string) error {
	if len(note) > MaxStatementBytes {
		return invalid("a note may hold at most %d bytes", MaxStatementBytes)
	}
	_, err := c.Service.write(c.Operator, record.Reviewed{ClaimID: id, Ruling: ruling, Note: note}, func(w Workspace) error {
		claim, err := w.find(id)
		switch {
		case err != nil:
			return err
		case ruling == record.Admit:
			return problem.New(errors.New("admitting a claim takes the typed code"),
				"open its request, and type the code")
		case !claim.State.InQueue() && claim.State != claims.Admitted:
			return fmt.Errorf("claim %s is closed: %s", id, claim.Reason)
		default:
			return nil
		}
	})
	if err == nil {
		c.Service.openRequests.withdraw(id)
	}
	return err
}

// SetPolicy shows how policy differs from the version that it names, and makes it the next by typed code.
func (c Controls) SetPolicy(ctx context.Context, session string, policy record.ReviewPolicy) error {
	return c.setPolicy(ctx, session, policy, "")
}

// setPolicy is SetPolicy, with the agent that drafted the policy, if one did.
func (c Controls) setPolicy(ctx context.Context, session string, policy record.ReviewPolicy, drafter witness.Actor) error {
	w, err := c.Service.Workspace()
	if err := cmp.Or(err, CheckPolicy(policy), w.atVersion(policy.Version)); err != nil {
		return err
	}
	live, err := c.Service.engine.Session(session)
	if err != nil {
		return err
	}
	differences := PolicyDiff(w.Policy, policy)
	if len(differences) == 0 {
		return problem.New(errors.New("that is the policy already"), "there is nothing to do")
	}
	differences = append(differences, "effect: "+effect(w.Claims.LeavingUnder(policy)))
	if drafter != "" {
		differences = append(differences, "drafted by: agent "+drafter.Name())
	}
	operator, err := live.Approvals().Ask(ctx, c.Operator, record.RequestOpened{About: record.RequestChange,
		Topic:  fmt.Sprintf("changing version %d of the review policy", policy.Version),
		Reason: "only an operator sets the policy", Message: message(differences...)}, "the policy")
	if err != nil {
		return err
	}
	base := policy.Version
	policy.Version++
	var stale []claims.Draft
	_, err = c.Service.write(operator, policy, func(w Workspace) error {
		stale = w.Drafts
		return w.atVersion(base)
	})
	if err != nil {
		return err
	}
	for _, draft := range stale {
		c.Service.openRequests.withdraw(draft.ID)
	}
	return nil
}

func effect(leaving []witness.EvidenceID) string {
	if len(leaving) == 0 {
		return "no admitted claim leaves the context"
	}
	return fmt.Sprintf("%s the context: %s", plural.Irregular(len(leaving), "admitted claim leaves",
		"admitted claims leave"), strings.Trim(fmt.Sprint(leaving), "[]"))
}

// Activate carries out a draft by typed code. For a credential it returns the secret, which nothing can show again.
func (c Controls) Activate(ctx context.Context, session string, id witness.EvidenceID) (secret string, err error) {
	ctx, done := c.Service.openRequests.begin(ctx, id)
	defer done()
	w, err := c.Service.Workspace()
	i := slices.IndexFunc(w.Drafts, func(d claims.Draft) bool { return d.ID == id })
	if err != nil || i < 0 {
		return "", cmp.Or(err, fmt.Errorf("draft %s no longer waits", id))
	}
	draft := w.Drafts[i]
	if err := w.atVersion(draft.BaseVersion); err != nil {
		return "", err
	}
	if draft.Grant != nil {
		secret, err = c.Issuer.Issue(ctx, session, *draft.Grant)
	} else {
		err = c.setPolicy(ctx, session, *draft.Policy, draft.By)
	}
	if err == nil {
		_, err = c.Service.write(c.Operator, record.DraftClosed{DraftID: id, Activated: true}, nil)
	}
	return secret, err
}

// Discard drops a draft, and any request to activate it.
func (c Controls) Discard(id witness.EvidenceID) error {
	_, err := c.Service.write(c.Operator, record.DraftClosed{DraftID: id}, nil)
	c.Service.openRequests.withdraw(id)
	return err
}

func (w Workspace) atVersion(version int) error {
	if version == w.Policy.Version {
		return nil
	}
	return problem.New(engine.Refuse(witness.CodeStaleRevision,
		"that was made from version %d of the policy, which is now at %d", version, w.Policy.Version),
		"draft it again from the policy as it is")
}

// PolicyDiff lists what differs between two policies, line by line.
func PolicyDiff(from, to record.ReviewPolicy) []string {
	to.Version = from.Version
	before, _ := value.From(from) // a policy always encodes
	after, _ := value.From(to)
	var lines []string
	for _, change := range value.Diff("", before, after) {
		lines = append(lines, fmt.Sprintf("%s: %s → %s", change.Path, change.Before, change.After))
	}
	return lines
}

// CheckPolicy refuses a policy that could not be set.
func CheckPolicy(p record.ReviewPolicy) error {
	const mostDays = 36_500
	endpoint, err := url.Parse(p.ModelURL)
	switch {
	case p.MinEvidence < 1 || p.MinEvidence > maxLinks:
		return problem.New(fmt.Errorf("min_evidence cannot be %d", p.MinEvidence),
			fmt.Sprintf("choose from 1 to %d", maxLinks))
	case min(p.MaxLifeDays, p.RetentionDays, p.BackupHours) < 0 || max(p.MaxLifeDays, p.RetentionDays, p.BackupHours) > mostDays:
		return problem.New(fmt.Errorf("days and hours run from 0 to %d", mostDays), "0 turns each off")
	case p.ModelURL != "" && (err != nil || endpoint.Host == "" || endpoint.User != nil || p.Model == "" ||
		len(p.ModelURL+p.Model) > MaxStatementBytes):
		return problem.New(errors.New("the model's endpoint is incomplete"),
			"give a URL such as http://localhost:11434/v1, with no password, and a model's name")
	default:
		return origin.CheckPort(p.ModelURL, "the model's endpoint")
	}
}
