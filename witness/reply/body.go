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
		ran := len(results) > 0 && !slices.ContainsFunc(results, func(m value.Member) bool { return isEmptyResult(m.Value) })
		return graphQLReason(body.Get("errors").Items()), !ran
	}
	// A stored row may well have a status of "failed", and an error with it.
	if body.IsRow() && body.Get("jsonrpc").IsZero() && (body.Len() > 2 || body.Get("error").IsZero()) {
		body = value.ObjectOf(value.Field("success", body.Get("success")), value.Field("ok", body.Get("ok")))
	}
	reason, failed := Of(body).Failure()
	if errs := body.Get("errors"); !failed && errs.Len() > 0 && body.Len() <= 2 && !saysSucceeded(body) &&
		body.Get("data").Len() == 0 {
		reason, failed = errs.String(), !slices.ContainsFunc(body.Members(), func(m value.Member) bool {
			return m.Value.Kind() == value.Number
		})
	}
	return "with the answer " + reason, failed
}

func isEmptyResult(result value.Value) bool {
	return result.Kind() == value.Null || result.Kind() == value.Object &&
		!slices.ContainsFunc(result.Members(), func(m value.Member) bool { return m.Value.Kind() != value.Null })
}

func graphQLReason(errs []value.Value) string {
	return "GraphQL error: " + errs[0].Get("message").Or(errs[0]).Plain()
}
