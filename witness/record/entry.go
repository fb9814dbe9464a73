// Package record defines the ledger's entries, from which panes, reports and replays are built. New makes an entry from
// a payload, and Decode reads one back. Payload fields are only ever added, and a reader skips kinds that it does not
// know.
package record

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"crosscheck/witness"
)

// Kind names a payload's type.
type Kind string

// Scope is what an entry belongs to. Any part may be empty.
type Scope struct {
	Session string `json:"session,omitempty"`
	Run     string `json:"run,omitempty"`
	Fork    string `json:"fork,omitempty"`
}

// Entry is one fact. The ledger gives it its Seq, Time and Owner.
type Entry struct {
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Scope
	Actor witness.Actor `json:"actor"`
	// Owner names the process that wrote the entry.
	Owner string `json:"owner"`
	// Payload is nil once it has been pruned.
	Payload json.RawMessage `json:"payload,omitempty"`
}

// ID returns the id by which an entry is cited.
func (e Entry) ID() witness.EvidenceID {
	return witness.EvidenceID("e" + strconv.FormatInt(e.Seq, 10))
}

// SeqOf is the inverse of Entry.ID.
func SeqOf(id witness.EvidenceID) (int64, bool) {
	digits, ok := strings.CutPrefix(string(id), "e")
	seq, err := strconv.ParseInt(digits, 10, 64)
	return seq, ok && err == nil && seq > 0
}

// Payload is an entry's content.
type Payload interface{ Kind() Kind }

// New makes an entry that is ready to append.
func New(scope Scope, actor witness.Actor, payload Payload) (Entry, error) {
	// This writes what encoding/json does, and passes over a large value several times as fast.
	data, err := jsonv1.Marshal(payload)
	if err != nil {
		return Entry{}, fmt.Errorf("encode %s: %w", payload.Kind(), err)
	}
	return Entry{Kind: payload.Kind(), Scope: scope, Actor: actor, Payload: data}, nil
}

// decoding is as encoding/json's, less a first pass that only checks the text.
var decoding = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// Decode returns e's payload if it is a readable P.
func Decode[P Payload](e Entry) (P, bool) {
	var payload P
	if e.Kind != payload.Kind() {
		return payload, false
	}
	return payload, jsonv2.Unmarshal(e.Payload, &payload, decoding) == nil
}
