package credentials

import (
	"context"
	"fmt"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// use is a credential that has been presented to this process, so that work may have been started with it.
type use struct {
	life   context.Context
	end    context.CancelFunc
	expiry *time.Timer
}

// lifeOf returns a context that ends with a credential. The store is locked.
func (s *Store) lifeOf(c agent.Credential) context.Context {
	if s.inUse[c.ID] == nil {
		life, end := context.WithCancel(context.Background())
		s.inUse[c.ID] = &use{life, end, time.AfterFunc(time.Until(c.Expires), s.Sweep)}
	}
	return s.inUse[c.ID].life
}

// Sweep ends the work of each credential that has expired, or that another process has revoked or rotated.
func (s *Store) Sweep() {
	s.mu.Lock()
	_ = s.catchUp(s.engine.Ledger()) // an expiry needs no ledger, and the next sweep reads it again
	var ended []agent.Credential
	for _, c := range s.list {
		if s.inUse[c.ID] != nil && !c.Valid(time.Now()) {
			ended = append(ended, c)
		}
	}
	s.mu.Unlock()
	for _, c := range ended {
		_ = s.endWork(c, witness.System) // a request that cannot be read still needs an operator's code
	}
}

// endWork stops all that was started with a credential that has ended, and denies its agent's waiting requests.
func (s *Store) endWork(of agent.Credential, by witness.Actor) error {
	// Its connections end first, so that it cannot ask again meanwhile.
	s.mu.Lock()
	if used := s.inUse[of.ID]; used != nil {
		used.end()
		used.expiry.Stop()
		delete(s.inUse, of.ID)
	}
	s.mu.Unlock()
	defer s.engine.Withdraw(of.Actor())
	// This reaches what no connection holds, such as a staged proposal.
	issued, _ := record.SeqOf(of.ID) // a credential's id is an entry's
	controls := s.engine.Controls(by)
	requests := ledger.Query{After: issued, Actor: of.Actor(), Kinds: []record.Kind{record.KindRequestOpened}}
	for entry, err := range s.engine.Ledger().Entries(requests) {
		if err != nil {
			return fmt.Errorf("the credential has ended, but its requests cannot be read: %w", err)
		}
		_ = controls.Deny(entry.ID()) // most have ended long ago
	}
	return nil
}
