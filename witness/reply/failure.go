package reply

import (
	"slices"
	"strings"

	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// Failure returns the reason, if the reply of a tool that may write, or a response's body, says that it failed.
// Prose does so only by starting with "Error:".
func (r Reply) Failure() (string, bool) {
	return r.failure(func(layer value.Value) bool { return saysFailed(layer) || hasFailedStatus(layer) })
}

// ReadFailure is Failure for a read-only tool, whose status of "failed" may be that of the thing that it read.
func (r Reply) ReadFailure() (string, bool) {
	return r.failure(func(layer value.Value) bool {
		isRecord := layer.IsRow() && layer.Get("status").Kind() == value.String && !layer.Get("success").IsFalse() &&
			!layer.Get("ok").IsFalse()
		return saysFailed(layer) && !isRecord
	})
}

func (r Reply) failure(failed func(layer value.Value) bool) (string, bool) {
	const reasonCharacters = 300
	layers := r.Layers()
	if !slices.ContainsFunc(layers, failed) && !r.startsWithError() {
		return "", false
	}
	for _, layer := range slices.Backward(layers) {
		problem := layer.Get("error")
		for _, reason := range []value.Value{problem.Get("message"), problem, layer.Get("message"), layer.Get("reason"), layer} {
			if reason.Str() != "" {
				return escape.Clip(reason.Str(), reasonCharacters), true
			}
		}
	}
	return escape.Clip(layers[len(layers)-1].String(), reasonCharacters), true
}

func (r Reply) startsWithError() bool {
	text := r.said
	if blocks := r.said.Get("content").Items(); len(blocks) > 0 && isEnvelope(r.said) {
		text = blocks[0].Get("text")
	}
	word, _, found := strings.Cut(strings.TrimSpace(text.Str()), ":")
	return found && strings.EqualFold(word, "error")
}

func saysFailed(v value.Value) bool {
	return v.Get("isError").IsTrue() || v.Get("success").IsFalse() || v.Get("ok").IsFalse() ||
		(strings.EqualFold(v.Get("status").Str(), "error") || nonEmpty(v.Get("error"))) && !saysSucceeded(v) ||
		HasGraphQLErrors(v)
}

func saysSucceeded(v value.Value) bool { return v.Get("success").IsTrue() || v.Get("ok").IsTrue() }

func hasFailedStatus(v value.Value) bool {
	status := strings.ToLower(v.Get("status").Str())
	return (status == "failed" || status == "failure" || status == "fail") && !saysSucceeded(v)
}

func nonEmpty(v value.Value) bool {
	switch v.Kind() {
	case value.String:
		return strings.TrimSpace(v.Str()) != ""
	case value.Number:
		return !value.Equal(v, value.Int(0))
	default:
		return v.IsTrue() || v.Len() > 0
	}
}

// HasGraphQLErrors reports whether v is a GraphQL response that lists errors.
func HasGraphQLErrors(v value.Value) bool {
	foreign := func(key string) bool { return key != "data" && key != "errors" && key != "extensions" }
	errs := v.Get("errors").Items()
	return len(errs) > 0 && errs[0].Get("message").Kind() == value.String && !slices.ContainsFunc(v.Keys(), foreign)
}
