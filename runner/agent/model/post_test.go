package model

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

func retryAfter(when string) http.Header { return http.Header{"Retry-After": {when}} }

func date(from time.Duration) string { return time.Now().Add(from).UTC().Format(http.TimeFormat) }

func TestAFailureThatPassesIsRetried(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		for _, failure := range []modeltest.Answer{
			{Status: 429}, {Status: 429, Header: retryAfter(date(-time.Hour))}, {Status: 408}, {Status: 500}, {Status: 529},
			{Status: 502, Body: "<html>Bad Gateway</html>"},
			{Status: 200, Body: `{"error":{"code":503,"message":"upstream"}}`},
		} {
			var requests atomic.Int32
			text, _, err := scripted(t, provider, func(modeltest.Turn) modeltest.Answer {
				if requests.Add(1) < maxAttempts {
					return failure
				}
				return modeltest.Answer{Text: "at last"}
			}).Ask(t.Context(), "", "q")
			if text != "at last" {
				t.Errorf("%+v: %v", failure, err)
			}
		}
	})
}

func TestFailuresAreErrorsWithoutTheKey(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		for _, c := range []struct {
			answer   modeltest.Answer
			requests int32
			want     string
		}{
			{modeltest.Answer{Status: 529}, maxAttempts, "529: Overloaded"},
			{modeltest.Answer{Status: 429, Header: retryAfter("3600")}, 1, "a wait of 1h0m0s"},
			{modeltest.Answer{Status: 429, Header: retryAfter(date(time.Hour + time.Minute))}, 1, "a wait of 1h"},
			{modeltest.Answer{Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, 1, "quota is used up"},
			{modeltest.Answer{Status: 429, Body: `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`},
				1, "quota is used up"},
			{modeltest.Answer{Status: 400, Body: `[{"error":{"message":"in a list"}}]`}, 1, "400: in a list"},
			{modeltest.Answer{Status: 401, Text: "bad key " + testKey}, 1, "_API_KEY"},
			{modeltest.Answer{Status: 400, Text: strings.Repeat("x", 370) + testKey}, 1, "400: xxx"},
			{modeltest.Answer{Status: 404, Text: "no \x1b[2J model"}, 1, "404: no "},
			{modeltest.Answer{Status: 200, Text: "failed after all"}, 1, "failed after all"},
			{modeltest.Answer{Body: `{"error":"as text"}`}, 1, "as text"},
			{modeltest.Answer{Body: `<html>`}, 1, "not JSON"},
			{modeltest.Answer{Body: `{}`}, 1, "its answer is no "},
			{modeltest.Answer{Text: strings.Repeat("x", maxResponseBytes)}, 1, "over 4 MB"},
		} {
			var requests atomic.Int32
			_, _, err := scripted(t, provider, func(modeltest.Turn) modeltest.Answer {
				requests.Add(1)
				return c.answer
			}).Ask(t.Context(), "", "q")
			if err == nil {
				t.Fatalf("no error, want %q", c.want)
			}
			if shown := problem.Sentence(err); !strings.Contains(shown, c.want) || strings.Contains(shown, "hush") ||
				strings.Contains(shown, "\x1b") || requests.Load() != c.requests {
				t.Errorf("after %d requests: %q, want %q", requests.Load(), shown, c.want)
			}
		}
	})
}

// roundTrip stands in for the network under synctest, whose clock would not move past a real socket.
type roundTrip func(http.ResponseWriter)

func (answer roundTrip) RoundTrip(*http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	answer(recorder)
	return recorder.Result(), nil
}

func TestWaitsAreAsLongAsAsked(t *testing.T) {
	defer func() { web.Transport = nil }()
	for _, c := range []struct {
		name, header, text, body string
		least, most              time.Duration
	}{
		{"seconds", "Retry-After", "20", "", 80 * time.Second, 80 * time.Second},
		{"a date", "Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT", "", 30 * time.Second, 30 * time.Second},
		{"milliseconds", "Retry-After-Ms", "250", "", time.Second, time.Second},
		{"Gemini's delay", "Retry-After", "", `[{"error":{"details":[{"retryDelay":"7s"}]}}]`,
			28 * time.Second, 28 * time.Second},
		{"nonsense", "Retry-After", "-1", "", 7500 * time.Millisecond, 11250 * time.Millisecond},
		{"no wait past the deadline", "Retry-After", "55", "", 55 * time.Second, 55 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			web.Transport = roundTrip(func(w http.ResponseWriter) {
				w.Header().Set(c.header, c.text)
				w.WriteHeader(http.StatusTooManyRequests)
				_, _ = w.Write([]byte(c.body))
			})
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
			defer cancel()
			start := time.Now()
			_, err := Compatible("http://model.invalid", "m", "").post(ctx, "/", value.ObjectOf())
			if waited := time.Since(start); waited < c.least || waited > c.most || err == nil ||
				errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: waited %s: %v", c.name, waited, err)
			}
		})
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			t.Error("a redirect was followed")
		}))
		defer elsewhere.Close()
		for _, status := range []int{301, 302, 303, 307, 308} {
			_, _, err := scripted(t, provider,
				always(modeltest.Answer{Status: status,
					Header: http.Header{"Location": {elsewhere.URL}}})).Ask(t.Context(), "", "q")
			if err == nil || !strings.Contains(problem.Sentence(err), "redirects are not followed") {
				t.Errorf("%d: %v", status, err)
			}
		}
	})
}

func TestALostConnectionIsRetried(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	text, _, err := scripted(t, openAI, func(modeltest.Turn) modeltest.Answer {
		if requests.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		return modeltest.Answer{Text: "again"}
	}).Ask(t.Context(), "", "q")
	if text != "again" {
		t.Error(err)
	}
}

func TestCancellingEndsARequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := scripted(t, openAI, func(turn modeltest.Turn) modeltest.Answer {
		cancel()
		<-turn.Gone
		return modeltest.Answer{}
	}).Ask(ctx, "", "q")
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
