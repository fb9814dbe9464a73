// Package claims keeps what agents have learned, and gives it to later agents once an operator has admitted it.
// Call New before the engine opens a live session. Agents use the Service through Tools. Only a console gets Controls,
// which admits claims and activates drafts. witness/claims decides what state a claim is in.
package claims

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/escape"
	"crosscheck/witness/record"
)

// CredentialLister reads the credentials of a home folder. It cannot issue one.
type CredentialLister interface {
	List() ([]agent.Credential, error)
}

// Service is the claims of one home folder. It holds what agents may do; Controls holds the rest.
type Service struct {
	engine       *engine.Engine
	credentials  CredentialLister
	openRequests openRequests
	parsed       parsed

	mu    sync.Mutex
	state *claims.Book
}

// New returns the service of an engine's ledger. It watches the live sessions that the engine opens from now on.
func New(e *engine.Engine, credentials CredentialLister) *Service {
	s := &Service{engine: e, credentials: credentials, state: claims.NewBook()}
	e.WhenLive(func(_ context.Context, live *engine.Session) error {
		live.Go(func(life context.Context) { s.watch(life, live) })
		return nil
	})
	return s
}

// Workspace is all that there is to review, at one moment.
type Workspace struct {
	Claims   claims.Standings
	Policy   record.ReviewPolicy
	Drafts   []claims.Draft
	Activity []claims.Event
}

// Workspace reads the claims as they stand, whichever process wrote them.
func (s *Service) Workspace() (Workspace, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.catchUp(s.engine.Ledger())
	return s.workspace(), err
}

// Disk measures the ledger and the room that it has left.
func (s *Service) Disk() (ledger.Disk, error) { return s.engine.Disk() }

// Credentials lists the credentials, without their secrets.
func (s *Service) Credentials() ([]agent.Credential, error) { return s.credentials.List() }

func (s *Service) workspace() Workspace {
	return Workspace{s.state.At(time.Now()), s.state.Policy, slices.Clone(s.state.Drafts), slices.Clone(s.state.Activity)}
}

func (s *Service) catchUp(entries ledger.Reader) error {
	for entry, err := range entries.Entries(ledger.Query{After: s.state.Seq, Kinds: record.ClaimKinds}) {
		if err != nil {
			return err
		}
		s.state.Apply(entry)
	}
	return nil
}

// write commits a payload if allowed, which may be nil, accepts the workspace as it is at that very moment.
func (s *Service) write(actor witness.Actor, payload record.Payload, allowed func(Workspace) error) (witness.EvidenceID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.engine.RecordIf(record.Scope{}, actor, payload, func(entries ledger.Reader) error {
		if allowed == nil {
			return nil
		}
		if err := s.catchUp(entries); err != nil {
			return err
		}
		return allowed(s.workspace())
	})
	return entry.ID(), err
}

// Standing returns one claim as it stands.
func (s *Service) Standing(id witness.EvidenceID) (claims.Standing, error) {
	w, err := s.Workspace()
	if err != nil {
		return claims.Standing{}, err
	}
	return w.find(id)
}

func (w Workspace) find(id witness.EvidenceID) (claims.Standing, error) {
	claim, found := w.Claims.Of(id)
	if !found {
		return claim, noSuchClaim(id)
	}
	return claim, nil
}

// noSuchClaim is the refusal for an id that names no claim, or one that the caller may not read.
func noSuchClaim(id witness.EvidenceID) error {
	return engine.Refuse(witness.CodeNotFound, "there is no claim %s", escape.Clip(string(id), 40))
}

// Evidence returns the entry that an id cites. A call's id cites its result.
func (s *Service) Evidence(id witness.EvidenceID) (record.Entry, error) {
	entry, err := s.engine.Entry(id)
	if err != nil || entry.Kind != record.KindCallStarted {
		return entry, err
	}
	for later, err := range s.engine.Ledger().Entries(ledger.Query{After: entry.Seq, Run: entry.Run,
		Kinds: []record.Kind{record.KindCallEnded}}) {
		if ended, _ := record.Decode[record.CallEnded](later); err != nil || ended.CallID == id {
			return later, err
		}
	}
	return record.Entry{}, ledger.ErrNoEntry
}

// cite reads a citation's entry. Its digest is empty if the entry is gone, pruned or altered.
func (s *Service) cite(citation record.Citation) (cited record.Citation, quoted bool, err error) {
	entry, err := s.Evidence(citation.ID)
	if errors.Is(err, ledger.ErrNoEntry) || errors.Is(err, ledger.ErrAltered) || err == nil && entry.Payload == nil {
		return record.Citation{ID: citation.ID, Quote: citation.Quote}, true, nil
	}
	cited, quoted = claims.Cite(citation, entry)
	return cited, quoted, err
}

// Check reads a claim's evidence again, and returns the claim as it then stands.
func (s *Service) Check(id witness.EvidenceID) (claims.Standing, error) {
	claim, err := s.Standing(id)
	if err != nil {
		return claim, err
	}
	if changed, err := s.reread(claim); err != nil || !changed {
		return claim, err
	}
	return s.Standing(id)
}

func (s *Service) reread(claim claims.Standing) (changed bool, err error) {
	checked := record.EvidenceChecked{ClaimID: claim.ID}
	for _, citation := range claim.Evidence {
		now, quoted, err := s.cite(citation)
		switch {
		case err != nil:
			return false, err
		case now.Digest == "" || now.Digest != citation.Digest:
			checked.Missing = append(checked.Missing, citation.ID)
		case !quoted:
			checked.Misquoted = append(checked.Misquoted, citation.ID)
		}
	}
	if claim.LastChecked(checked) {
		return false, nil
	}
	_, err = s.write(witness.System, checked, nil)
	return true, err
}
