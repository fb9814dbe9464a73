package httpapi

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Bounds of one reading of the ledger.
const (
	mostEntriesSearched = 1000
	mostEntriesShown    = 50
)

// sentByAgent are the kinds whose payload is what the agent itself sent, so that reading them back tells it nothing of others.
var sentByAgent = []record.Kind{record.KindCallStarted, record.KindAgentActed, record.KindSubmitted, record.KindClaim}

type shownEntry struct {
	ID      witness.EvidenceID `json:"id"`
	Actor   witness.Actor      `json:"actor"`
	Digest  string             `json:"digest"`
	Payload value.Value        `json:"payload"`
}

// serveLedger reads an agent's latest entries from the database, past MCP and the tools, so that their word can be checked.
func (s *Server) serveLedger(w http.ResponseWriter, r *http.Request) {
	credential, _, ok := s.authenticate(w, r)
	if !ok {
		return
	}
	source, err := s.options.Source(credential, "", nil)
	if err != nil {
		refuse(w, http.StatusForbidden, err.Error(), problem.Hint(err))
		return
	}
	byKind, err := ownEntries(source.Engine.Ledger(), credential, r.URL.Query().Get("containing"))
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, "the ledger cannot be read", "")
		return
	}
	answer(w, http.StatusOK, byKind)
}

func ownEntries(db ledger.Reader, credential agent.Credential, containing string) (map[record.Kind][]shownEntry, error) {
	byKind := map[record.Kind][]shownEntry{}
	for _, kind := range sentByAgent {
		byKind[kind] = []shownEntry{}
	}
	issued, _ := record.SeqOf(credential.ID) // a credential's id is an entry's
	shown := 0
	for entry, err := range db.Entries(ledger.Query{After: issued, Actor: credential.Actor(),
		Kinds: sentByAgent, Newest: true, Limit: mostEntriesSearched}) {
		if err != nil {
			return nil, err
		}
		if entry.Payload == nil || !bytes.Contains(entry.Payload, []byte(containing)) {
			continue
		}
		// In an older ledger, another credential of the same agent may cover more than this one.
		payload := value.ParseOrText(string(entry.Payload))
		if !covers(credential.Sessions, entry.Session) ||
			!covers(credential.Scopes, payload.Get("scope").Or(payload.Get("arguments").Get("scope")).Str()) {
			continue
		}
		digest := sha256.Sum256(entry.Payload)
		byKind[entry.Kind] = slices.Insert(byKind[entry.Kind], 0,
			shownEntry{entry.ID(), entry.Actor, hex.EncodeToString(digest[:]), payload})
		if shown++; shown == mostEntriesShown {
			break
		}
	}
	return byKind, nil
}

func covers(granted []string, name string) bool {
	return len(granted) == 0 || name == "" || slices.Contains(granted, name)
}
