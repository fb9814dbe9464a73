package credentials

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Controls issues, rotates and revokes credentials. It belongs to an approver's console.
type Controls struct {
	Store    *Store
	Operator witness.Actor
}

// List returns every credential.
func (c Controls) List() ([]agent.Credential, error) { return c.Store.List() }

// Issue asks for the typed code in a session's console, and then returns the new secret. Nothing can show it again.
func (c Controls) Issue(ctx context.Context, session string, grant record.Grant) (string, error) {
	grant, err := agent.CheckGrant(grant)
	if err != nil {
		return "", err
	}
	return c.approved(ctx, session, grant, "")
}

// Rotate is Issue for an existing credential's grant. The old one ends as if revoked, as the new one starts.
func (c Controls) Rotate(ctx context.Context, session string, id witness.EvidenceID) (string, error) {
	old, err := c.find(id)
	if err != nil {
		return "", err
	}
	secret, err := c.approved(ctx, session, old.Grant, id)
	if err == nil {
		_ = c.Store.endWork(old, c.Operator) // the secret shows only once, and a request that is left still needs a code
	}
	return secret, err
}

// Revoke ends a credential and its connections at once, and denies its agent's waiting requests. It needs no code.
func (c Controls) Revoke(id witness.EvidenceID) error {
	credential, err := c.find(id)
	if err != nil {
		return err
	}
	if err := c.Store.write(c.Operator, record.Revoked{ID: id}, id); err != nil {
		return err
	}
	if !credential.Valid(time.Now()) {
		return nil // its work ended when it did, and its name may be another credential's by now
	}
	return c.Store.endWork(credential, c.Operator)
}

func (c Controls) find(id witness.EvidenceID) (agent.Credential, error) {
	all, err := c.Store.List()
	if err != nil {
		return agent.Credential{}, err
	}
	return unrevoked(all, id)
}

func (c Controls) approved(ctx context.Context, session string, grant record.Grant,
	replaces witness.EvidenceID) (string, error) {
	live, err := c.Store.engine.Session(session)
	if err != nil {
		return "", err
	}
	all, err := c.Store.List()
	if err = cmp.Or(err, nameFree(all, grant.Agent, replaces)); err != nil {
		return "", err
	}
	lines := agent.DescribeGrant(grant)
	if replaces != "" {
		lines = append(lines, fmt.Sprintf("replaces: %s, whose secret stops working", replaces))
	}
	operator, err := live.Approvals().Ask(ctx, c.Operator,
		record.RequestOpened{About: record.RequestChange, Topic: "a credential for " + grant.Agent,
			Message: strings.Join(lines, "\n"), Reason: "only an operator issues a credential"}, "the credential")
	if err != nil {
		return "", err
	}
	return c.Store.issue(operator, grant, replaces)
}
