package agent

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// Bounds of a credential's life.
const (
	DefaultLifetime = 7 * 24 * time.Hour
	maxLifetime     = 366 * 24 * time.Hour
)

// Bounds of a grant's lists of sessions and scopes, which the operator reads before typing the code.
const (
	mostNames    = 32
	maxNameBytes = 200
)

var agentName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,31}$`)

// Credential is what the ledger says of an agent's credential. It holds no secret, and nothing here can issue one.
type Credential struct {
	record.Grant
	ID       witness.EvidenceID `json:"id"`
	IssuedBy witness.Actor      `json:"issued_by"`
	Expires  time.Time          `json:"expires"`
	Revoked  bool               `json:"revoked"`
	// Suspended says that it comes from a backup, which cannot know whether it was revoked since. It can be rotated.
	Suspended bool `json:"suspended,omitempty"`
}

// Valid reports whether the credential works at a moment.
func (c Credential) Valid(now time.Time) bool {
	return !c.Revoked && !c.Suspended && now.Before(c.Expires)
}

// Actor is the agent that the ledger names for its calls.
func (c Credential) Actor() witness.Actor { return witness.Agent.Named(c.Agent) }

// CheckGrant fills in a grant's defaults, and refuses one that could not be issued.
func CheckGrant(grant record.Grant) (record.Grant, error) {
	if grant.LifetimeSeconds == 0 {
		grant.LifetimeSeconds = int64(DefaultLifetime.Seconds())
	}
	_, err := ParseToolsets(grant.Toolsets)
	names := slices.Concat(grant.Toolsets, grant.Sessions, grant.Scopes)
	switch {
	case err != nil:
		return grant, err
	case len(names) > mostNames:
		return grant, problem.New(fmt.Errorf("a credential names at most %d toolsets, sessions and scopes", mostNames),
			"leave sessions or scopes out to cover them all")
	case slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" || len(name) > maxNameBytes }):
		return grant, problem.New(fmt.Errorf("a session or a scope has from 1 to %d bytes", maxNameBytes),
			"leave the list out to cover them all")
	case !agentName.MatchString(grant.Agent):
		return grant, problem.New(fmt.Errorf("an agent cannot be named %q", grant.Agent),
			"use up to 32 letters, digits, ., - and _")
	case len(grant.Toolsets) == 0:
		return grant, problem.New(errors.New("the credential has no toolset"), "name at least one, such as page")
	case grant.LifetimeSeconds < 0 || grant.LifetimeSeconds > int64(maxLifetime.Seconds()):
		return grant, problem.New(errors.New("a credential lasts at most a year"), "rotate it when it runs out")
	}
	return grant, nil
}

// DescribeGrant lists a grant line by line. Names are escaped, so that none can pass for another line.
func DescribeGrant(grant record.Grant) []string {
	orAll := func(names []string) string { return escape.Line(cmp.Or(strings.Join(names, ", "), "all")) }
	return []string{"agent: " + grant.Agent, "toolsets: " + orAll(grant.Toolsets), "sessions: " + orAll(grant.Sessions),
		"claim scopes: " + orAll(grant.Scopes), "lasts: " + FormatLife(grant.LifetimeSeconds)}
}
