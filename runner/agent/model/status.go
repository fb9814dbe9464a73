package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"crosscheck/witness/value"
)

// statusError is a provider's answer that it will not serve a request.
type statusError struct {
	status  int
	message string
	// spent says that money or a day's quota has run out, which no short wait mends.
	spent      bool
	asksToWait bool
	wait       time.Duration
}

// These are OpenAI's and Anthropic's codes, and the ids of Gemini's daily quotas.
var spentCodes = regexp.MustCompile(
	`insufficient_quota|credit_balance_exhausted|billing_|spend_limit|usage_limit|quota_exceeded|PerDay`)

func statusErrorOf(response *http.Response, body value.Value) *statusError {
	if items := body.Items(); len(items) > 0 {
		body = items[0] // Gemini wraps its error in a list
	}
	detail := body.Get("error").Or(body)
	e := &statusError{status: response.StatusCode,
		message: strings.Join(strings.Fields(detail.Get("message").Or(detail).Plain()), " ")}
	// A gateway that has already sent 200 gives the real status as the code.
	if code := count(detail.Get("code")); e.status == http.StatusOK && http.StatusText(code) != "" {
		e.status = code
	}
	codes := detail.Get("type").Str() + " " + detail.Get("code").Str() + " " + detail.Get("details").String()
	e.spent = e.status == http.StatusPaymentRequired || spentCodes.MatchString(codes)
	e.wait, e.asksToWait = askedWait(response.Header, detail.Get("details").Items())
	return e
}

func askedWait(header http.Header, details []value.Value) (time.Duration, bool) {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0), true
	}
	candidates := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	for _, detail := range details {
		candidates = append(candidates, detail.Get("retryDelay").Str())
	}
	for _, candidate := range candidates {
		if wait, err := time.ParseDuration(candidate); err == nil && wait >= 0 {
			return wait, true
		}
	}
	return 0, false
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it answered %d: %s", e.status, e.message), ": ")
}

// refusedWith reports whether the request itself was refused, in a message that has those lower-case words.
func refusedWith(err error, words string) bool {
	refused, ok := errors.AsType[*statusError](err)
	return ok && (refused.status == http.StatusBadRequest || refused.status == http.StatusNotFound) &&
		strings.Contains(strings.ToLower(refused.message), words)
}

// passing reports whether the same request may succeed soon.
func (e *statusError) passing() bool {
	switch e.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return !e.spent
	default:
		return e.status >= http.StatusInternalServerError && e.status != http.StatusNotImplemented
	}
}

func (e *statusError) hint(keyVariable string) string {
	switch {
	case e.spent:
		return "its quota is used up: check the account's plan and limits"
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return "check " + cmp.Or(keyVariable, "whether the server wants a key, which openai:MODEL@BASE_URL sends")
	case e.status >= http.StatusMultipleChoices && e.status < http.StatusBadRequest:
		return "redirects are not followed: give the final address as the base URL"
	case e.passing() && e.wait > 0:
		return fmt.Sprintf("it asks for a wait of %s", e.wait.Round(time.Millisecond))
	case e.passing():
		return tryLater
	default:
		return "check the model's name, that it can call tools, and the base URL"
	}
}
