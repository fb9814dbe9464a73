package reply

import (
	"slices"

	"crosscheck/witness/value"
)

// BodyFailure returns the reason, if the body of a server's response says that the request failed.
func BodyFailure(body value.Value) (string, bool) {
	results := body.Get("data").Members()
	for _, result := range results {
		if errs := result.Value.Get("userErrors").Items(); len(errs) > 0 {
			return graphQLReason(errs), true
		}
	}
	if HasGraphQLErrors(body) {
		// Errors beside a result are about its fields, and the operation itself has run.
		ran := len(results) > 0 && !slices.ContainsFunc(results, func(m value.Member) bool { return m.Value.Kind() == value.Null })
		return graphQLReason(body.Get("errors").Items()), !ran
	}
	// A stored row may well have a status of "failed", or an error.
	if !body.Get("id").IsZero() && body.Get("jsonrpc").IsZero() {
		body = value.ObjectOf(value.Field("success", body.Get("success")), value.Field("ok", body.Get("ok")))
	}
	reason, failed := Of(body).Failure()
	return "with the answer " + reason, failed
}

func graphQLReason(errs []value.Value) string {
	return "GraphQL error: " + errs[0].Get("message").Or(errs[0]).Plain()
}
