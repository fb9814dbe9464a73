// Package notify calls a webhook when a request starts to wait. Nothing that the webhook answers is read.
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
	"crosscheck/runner/wake"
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
	if address, err := url.Parse(webhook); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return problem.New("write it like https://chat.example.com/hooks/abc", "the webhook is not a URL")
	}
	return origin.CheckPort(webhook, "the webhook")
}

// Run posts a notice for each request that still waits when its turn comes, until ctx ends.
func Run(ctx context.Context, e *engine.Engine, webhook string) {
	var retries sync.WaitGroup
	defer retries.Wait()
	for after := int64(0); ; {
		entries, err := e.Follow(ctx, after)
		if err != nil {
			return
		}
		for _, entry := range entries {
			after = entry.Seq
			opened, isRequest := record.Decode[record.RequestOpened](entry)
			if !isRequest || !e.Waits(entry.ID()) {
				continue
			}
			subject := (&board.Request{RequestOpened: opened}).Subject()
			n := notice{"Crosscheck: a request waits for an operator in session " + entry.Session,
				entry.ID(), entry.Session, escape.Line(subject), entry.Actor, opened.Expires}
			if err := post(ctx, webhook, n); err != nil && ctx.Err() == nil {
				retries.Go(func() { retry(ctx, e, webhook, n) })
				_, _ = e.Record(record.Scope{}, witness.System, record.Noted{Severity: witness.Warning, Text: "the webhook failed: " + err.Error()})
			}
		}
	}
}

// retry posts a notice until it is taken, or its request no longer waits.
func retry(ctx context.Context, e *engine.Engine, webhook string, n notice) {
	for pause := firstPause; wake.Sleep(ctx, pause) && e.Waits(n.Request); pause = min(2*pause, longestPause) {
		if post(ctx, webhook, n) == nil {
			return
		}
	}
}

func post(ctx context.Context, webhook string, n notice) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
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
