// Package credentials keeps agents' bearer credentials in the ledger, as hashes. Call NewStore, and Store.Authenticate
// for each request. Only a console gets Controls, which issues, rotates and revokes them.
package credentials

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// The prefix lets secret scanners, and people, tell what a leaked one is.
const prefix = "cck_"

// ErrInvalid is the answer for a secret that is unknown, expired, revoked or suspended. It does not say which.
var ErrInvalid = errors.New("the credential is not valid")

// Store is the credentials of one home folder. It only reads and checks them; Controls issues them.
type Store struct {
	// URL is where agents present them, or empty if this process serves no HTTP. Set it before any console opens.
	URL string

	engine *engine.Engine

	mu   sync.Mutex
	seq  int64
	list []agent.Credential
	// digests has the hash of each secret, in the order of list.
	digests []record.Digest
	inUse   map[witness.EvidenceID]*use
}

// NewStore returns the store of an engine's ledger.
func NewStore(e *engine.Engine) *Store {
	return &Store{engine: e, inUse: map[witness.EvidenceID]*use{}}
}

// catchUp folds in what has been issued and revoked, by any process. The store is locked.
func (s *Store) catchUp(entries ledger.Reader) error {
	kinds := []record.Kind{record.KindIssued, record.KindRevoked, record.KindRestored}
	for entry, err := range entries.Entries(ledger.Query{After: s.seq, Kinds: kinds}) {
		if err != nil {
			return err
		}
		s.apply(entry)
	}
	return nil
}

// Fold returns the credentials that entries tell of, the oldest first.
func Fold(entries []record.Entry) []agent.Credential {
	var s Store
	for _, entry := range entries {
		s.apply(entry)
	}
	return s.list
}

func (s *Store) apply(entry record.Entry) {
	s.seq = entry.Seq
	if issued, ok := record.Decode[record.Issued](entry); ok {
		s.revoke(issued.Replaces)
		s.list = append(s.list,
			agent.Credential{Grant: issued.Grant, ID: entry.ID(), IssuedBy: entry.Actor, Expires: issued.Expires})
		s.digests = append(s.digests, issued.Digest)
	} else if revoked, ok := record.Decode[record.Revoked](entry); ok {
		s.revoke(revoked.ID)
	} else if entry.Kind == record.KindRestored {
		for i := range s.list {
			s.list[i].Suspended = true
		}
	}
}

func (s *Store) revoke(id witness.EvidenceID) {
	if i := slices.IndexFunc(s.list, func(c agent.Credential) bool { return c.ID == id }); i >= 0 {
		s.list[i].Revoked = true
	}
	if used := s.inUse[id]; used != nil {
		used.end()
	}
}

// List returns every credential, the oldest first.
func (s *Store) List() ([]agent.Credential, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.catchUp(s.engine.Ledger())
	return slices.Clone(s.list), err
}

// Authenticate returns a secret's credential, and a context that ends when that does, for whatever reason.
func (s *Store) Authenticate(secret string) (agent.Credential, context.Context, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(s.engine.Ledger()); err != nil {
		return agent.Credential{}, nil, err
	}
	credential, valid := s.find(secret)
	if !valid {
		return agent.Credential{}, nil, ErrInvalid
	}
	return credential, s.lifeOf(credential), nil
}

// Knows reports whether a secret was valid when the ledger was last read. It lets nobody in.
func (s *Store) Knows(secret string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, valid := s.find(secret)
	return valid
}

func (s *Store) find(secret string) (credential agent.Credential, valid bool) {
	// Comparing hashes leaks nothing of a secret, however long it takes.
	if i := slices.Index(s.digests, digestOf(secret)); i >= 0 {
		credential = s.list[i]
	}
	return credential, credential.Valid(time.Now())
}

func digestOf(secret string) record.Digest {
	sum := sha256.Sum256([]byte(secret))
	return record.Digest(hex.EncodeToString(sum[:]))
}

func (s *Store) issue(operator witness.Actor, grant record.Grant, replaces witness.EvidenceID) (string, error) {
	secret := prefix + strings.ToLower(rand.Text()+rand.Text())
	s.engine.Masker().AddSecret(secret)
	err := s.write(operator, record.Issued{Grant: grant, Digest: digestOf(secret), Replaces: replaces,
		Expires: time.Now().Add(time.Duration(grant.LifetimeSeconds) * time.Second)}, replaces)
	if err != nil {
		return "", err
	}
	return secret, nil
}

// write commits a payload, unless the credential that it ends, if any, has been revoked by that very moment,
// or the name that it issues under has been taken.
func (s *Store) write(operator witness.Actor, payload record.Payload, ends witness.EvidenceID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.engine.RecordIf(record.Scope{}, operator, payload, func(entries ledger.Reader) error {
		err := s.catchUp(entries)
		if err == nil && ends != "" {
			_, err = unrevoked(s.list, ends)
		}
		if issued, ok := payload.(record.Issued); ok && err == nil {
			err = nameFree(s.list, issued.Agent, ends)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.catchUp(s.engine.Ledger())
}

func unrevoked(all []agent.Credential, id witness.EvidenceID) (agent.Credential, error) {
	for _, credential := range all {
		if credential.ID == id && !credential.Revoked {
			return credential, nil
		}
	}
	return agent.Credential{}, problem.New(fmt.Errorf("there is no credential %s, or it has been revoked", id),
		"issue a new one")
}

// nameFree refuses a second valid credential for an agent: its name is what claims and requests are owned by, so the
// two could not be kept apart. Replacing a valid one adds none, so those of an older ledger can still be rotated.
func nameFree(all []agent.Credential, name string, replaces witness.EvidenceID) error {
	now := time.Now()
	holders := slices.DeleteFunc(slices.Clone(all), func(c agent.Credential) bool { return c.Agent != name || !c.Valid(now) })
	if len(holders) == 0 || slices.ContainsFunc(holders, func(c agent.Credential) bool { return c.ID == replaces }) {
		return nil
	}
	return problem.New(fmt.Errorf("the agent %s already has the credential %s", name, holders[0].ID),
		"choose another name, or rotate or revoke that credential")
}
