package gate

import (
	"crypto/rand"
	"errors"
	"math/big"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// What a desk answers when it does not take a decision.
var (
	ErrGone = errors.New("that request no longer waits")
	// ErrWrongCode and ErrCodeExpired leave the request waiting. Open it again for a fresh code.
	ErrWrongCode   = errors.New("that is not the code")
	ErrCodeExpired = errors.New("the code has expired")
)

// CodeLength is how many characters a code has.
const CodeLength = 4

// Desk is one console's access to the gate, and the only thing that can approve.
// It is handed to a terminal's key handler and to nothing that an agent can reach.
type Desk struct {
	gate     *Gate
	operator witness.Actor
}

// Prompt is an opened request with the code that approves it on this desk.
type Prompt struct {
	Question
	ID          witness.EvidenceID
	Code        string
	CodeExpires time.Time
}

// Approval is what the operator typed.
type Approval struct {
	Code string
	// Text answers a page's prompt().
	Text string
	// Allow allows the tool for the session too, where the question is Allowable.
	Allow bool
}

type code struct {
	text    string
	expires time.Time
}

// Desk returns a desk for one operator at one console.
func (g *Gate) Desk(operator witness.Actor) *Desk { return &Desk{g, operator} }

// Open shows a request and makes a fresh code for it, which replaces this desk's last.
func (d *Desk) Open(id witness.EvidenceID) (Prompt, error) {
	var prompt Prompt
	err := d.with(id, func(r *request) error {
		if r.codes[d] == nil {
			if _, err := d.gate.record(r.question.Scope, d.operator,
				record.RequestViewed{RequestID: id, Open: true}); err != nil {
				return err
			}
		}
		fresh := &code{newCode(), time.Now().Add(CodeLifetime)}
		r.codes[d] = fresh
		prompt = Prompt{r.question, id, fresh.text, fresh.expires}
		return nil
	})
	return prompt, err
}

// Leave closes the prompt and voids its code. The request goes on waiting.
func (d *Desk) Leave(id witness.EvidenceID) error {
	return d.with(id, d.leave)
}

// Close leaves every prompt that this desk has open.
func (d *Desk) Close() error {
	d.gate.mu.Lock()
	defer d.gate.mu.Unlock()
	var err error
	for _, r := range d.gate.waiting {
		err = errors.Join(err, d.leave(r))
	}
	return err
}

func (d *Desk) leave(r *request) error {
	if r.codes[d] == nil {
		return nil
	}
	delete(r.codes, d)
	_, err := d.gate.record(r.question.Scope, d.operator, record.RequestViewed{RequestID: r.id})
	return err
}

// Approve approves a request if the typed code is this desk's current one. A code gets one try.
func (d *Desk) Approve(id witness.EvidenceID, approval Approval) error {
	return d.with(id, func(r *request) error {
		shown := r.codes[d]
		if shown == nil || !time.Now().Before(shown.expires) {
			return ErrCodeExpired
		}
		if !strings.EqualFold(approval.Code, shown.text) {
			shown.expires = time.Time{}
			return ErrWrongCode
		}
		return d.gate.rule(r, Ruling{Decision: record.Approved, By: d.operator, Text: approval.Text,
			Allow: approval.Allow && r.question.Allowable})
	})
}

// Deny refuses a request. It needs no code.
func (d *Desk) Deny(id witness.EvidenceID) error { return d.DenyWithReason(id, "") }

// DenyWithReason is Deny with a reason, which is recorded and goes to whoever asked.
func (d *Desk) DenyWithReason(id witness.EvidenceID, reason string) error {
	return d.with(id, func(r *request) error {
		return d.gate.rule(r, Ruling{Decision: record.Denied, By: d.operator, Reason: strings.TrimSpace(reason)})
	})
}

func (d *Desk) with(id witness.EvidenceID, act func(*request) error) error {
	d.gate.mu.Lock()
	defer d.gate.mu.Unlock()
	r := d.gate.waiting[id]
	if r == nil || r.asker.Err() != nil {
		return ErrGone
	}
	return act(r)
}

// newCode alternates digits and letters that look unlike each other, so no word or held key spells it.
func newCode() string {
	alphabets := [2]string{"234679", "ACDEFHJKMNPQRTUVWXY"}
	text := make([]byte, CodeLength)
	for i := range text {
		alphabet := alphabets[i%2]
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // rand.Reader does not fail
		text[i] = alphabet[n.Int64()]
	}
	return string(text)
}
