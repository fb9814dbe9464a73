package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/escape"
	"crosscheck/witness/mask"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	maxResponseBytes = 4 << 20
	maxAttempts      = 5
	firstBackoff     = 500 * time.Millisecond
	longestWait      = time.Minute
	anthropicVersion = "2023-06-01"
)

const (
	checkBaseURL = "check the base URL, and that the server is running"
	tryLater     = "try again later"
)

// No redirect is followed, so a key reaches only the server that was named.
var web = &http.Client{Timeout: 10 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}}

// brokenError is a connection that was made and then lost, which is worth another try.
type brokenError struct{ error }

// post sends a request, and again while its failure may pass and there is time to wait.
func (c *Client) post(ctx context.Context, path string, request value.Value) (value.Value, error) {
	body := request.String()
	var last error
	for attempt := 1; ; attempt++ {
		response, err := c.exchange(ctx, path, body)
		if err == nil {
			return response, nil
		}
		if ctx.Err() != nil {
			return response, cmp.Or(last, ctx.Err())
		}
		backoff := firstBackoff << (attempt - 1)
		wait, hint := backoff+rand.N(backoff/2), checkBaseURL
		_, passing := errors.AsType[brokenError](err)
		if refused, ok := errors.AsType[*statusError](err); ok {
			passing, hint = refused.passing(), refused.hint(providers[c.provider].keyVariable)
			if refused.asksToWait {
				wait = refused.wait
			}
		}
		last = c.failure(hint, err)
		deadline, bounded := ctx.Deadline()
		if !passing || attempt == maxAttempts || wait > longestWait || bounded && time.Until(deadline) < wait {
			return response, last
		}
		if !wake.Sleep(ctx, wait) {
			return response, last
		}
	}
}

func (c *Client) exchange(ctx context.Context, path, body string) (value.Value, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+path, strings.NewReader(body))
	if err != nil {
		return value.Value{}, err
	}
	c.setHeaders(request.Header)
	response, err := web.Do(request)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "read" || op.Op == "write") || errors.Is(err, io.EOF) {
			err = brokenError{err}
		}
		return value.Value{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return value.Value{}, brokenError{fmt.Errorf("its answer broke off: %w", err)}
	}
	if len(data) > maxResponseBytes {
		return value.Value{}, fmt.Errorf("its answer is over %d MB", maxResponseBytes>>20)
	}
	answer, err := value.Parse(data)
	switch {
	case response.StatusCode != http.StatusOK || answer.Get("error").Len() > 0 || answer.Get("error").Str() != "":
		return value.Value{}, statusErrorOf(response, value.ParseOrText(string(data)))
	case err != nil:
		return value.Value{}, errors.New("its answer is not JSON")
	default:
		return answer, nil
	}
}

func (c *Client) setHeaders(header http.Header) {
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "crosscheck")
	keyHeader, scheme := "Authorization", "Bearer "
	if c.provider == anthropic {
		header.Set("Anthropic-Version", anthropicVersion)
		keyHeader, scheme = "X-Api-Key", ""
	}
	if c.key != "" {
		header.Set(keyHeader, scheme+c.key)
	}
}

// shownError is a failure in words that are safe to print.
type shownError struct {
	text  string
	cause error
}

func (e shownError) Error() string { return e.text }
func (e shownError) Unwrap() error { return e.cause }

// failure names the model in an error. A server may quote the key, so that is masked before the text is cut.
func (c *Client) failure(hint string, cause error) error {
	const shownCharacters = 400
	masker := mask.New()
	masker.AddSecret(c.key)
	shown := escape.Line(escape.Clip(masker.Text(cause.Error()), shownCharacters))
	return problem.New(fmt.Errorf("%s: %w", c.name, shownError{shown, cause}), hint)
}
