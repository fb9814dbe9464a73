package browser

import (
	"context"

	"github.com/chromedp/cdproto/network"

	"crosscheck/witness/escape"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

// bodyFailure reads the body of a response that had a good status, and returns the failure that it tells of, or "".
func bodyFailure(s *session, id string, mayBeBatch bool) string {
	ctx, cancel := context.WithTimeout(context.Background(), settleLimit)
	defer cancel()
	body, err := command(ctx, s, returning[struct {
		Text   string `json:"body"`
		Binary bool   `json:"base64Encoded"`
	}](network.GetResponseBody), network.GetResponseBodyParams{RequestID: network.RequestID(id)})
	if err != nil || body.Binary {
		return ""
	}
	parsed := parseText(body.Text)
	results := []value.Value{parsed}
	if mayBeBatch {
		results = append(results, parsed.Items()...)
	}
	for _, result := range results {
		if reason, failed := reply.BodyFailure(result); failed {
			return escape.ClipBytes(reason, maxText)
		}
	}
	return ""
}
