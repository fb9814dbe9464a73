// Package notify calls a webhook when a request starts to wait or an incident needs a person.
// Nothing that the webhook answers is read.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/escape"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

const (
	timeout = 5 * time.Second
	// A notice that fails is sent again after firstPause, and then after twice as long each time, up to longestPause.
	firstPause   = time.Second
	longestPause = time.Minute
)

// notice holds no arguments and no code. Chat services show its text, so that holds nothing from a page or an agent.
type notice struct {
	Text    string             `json:"text"`
	Request witness.EvidenceID `json:"request"`
	Session string             `json:"session"`
	Subject string             `json:"subject"`
	AskedBy witness.Actor      `json:"asked_by"`
	Expires time.Time          `json:"expires"`
}

// Check refuses an address that is no webhook.
func Check(webhook string) error {
	if address, err := url.Parse(webhook); err != nil || address.Host == "" ||
		address.Scheme != "http" && address.Scheme != "https" {
		return problem.New(errors.New("the webhook is not a URL"), "write it like https://chat.example.com/hooks/abc")
	}
	return origin.CheckPort(webhook, "the webhook")
}

// Run posts a notice for each alarm, and for each request that still waits when its turn comes, until ctx ends.
// ssh is the command that opens the console.
func Run(ctx context.Context, e *engine.Engine, webhook, ssh string) {
	s := &sender{engine: e, webhook: webhook}
	defer s.retries.Wait()
	alarms := newPager(e.Ledger(), ssh)
	for {
		entries, err := e.Follow(ctx, alarms.board.Seq)
		if err != nil {
			return
		}
		for _, entry := range entries {
			if n, raised := alarms.notice(entry); raised {
				body, _ := json.Marshal(n) // it holds only text
				s.send(ctx, body, n.key, func() bool { return time.Since(entry.Time) < board.SameOutage })
			}
			if opened, isRequest := record.Decode[record.RequestOpened](entry); isRequest && e.Waits(entry.ID()) {
				subject := (&board.Request{RequestOpened: opened}).Subject()
				body, _ := json.Marshal(notice{"Crosscheck: a request waits for an operator in session " + entry.Session,
					entry.ID(), entry.Session, escape.Line(subject), entry.Actor, opened.Expires}) // its time came from JSON
				s.send(ctx, body, "", func() bool { return e.Waits(entry.ID()) })
			}
		}
	}
}

type sender struct {
	engine  *engine.Engine
	webhook string
	retries sync.WaitGroup
}

// send posts a notice. If that fails, it goes on trying in the background for as long as the notice matters.
func (s *sender) send(ctx context.Context, body []byte, key string, matters func() bool) {
	err := s.deliver(ctx, body, key)
	if err == nil || ctx.Err() != nil {
		return
	}
	_, _ = s.engine.Record(record.Scope{}, witness.System,
		record.Noted{Severity: witness.Warning, Text: "the webhook failed: " + err.Error()})
	s.retries.Go(func() {
		for pause := firstPause; wake.Sleep(ctx, pause) && matters(); pause = min(2*pause, longestPause) {
			if s.deliver(ctx, body, key) == nil {
				return
			}
		}
	})
}

// deliver posts a notice, and records that one with a key got through.
func (s *sender) deliver(ctx context.Context, body []byte, key string) error {
	err := post(ctx, s.webhook, body)
	if err == nil && key != "" {
		// Without this entry a restart sends the notice again, which is the lesser harm.
		_, _ = s.engine.Record(record.Scope{}, witness.System,
			record.Noted{Severity: witness.Info, Text: "the webhook was told of " + key, Delivered: key})
	}
	return err
}

func post(ctx context.Context, webhook string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return errors.New("its address cannot be used")
	}
	request.Header.Set("Content-Type", "application/json")
	// The transport's errors leave out the address, which is often a secret.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
	return nil
}
