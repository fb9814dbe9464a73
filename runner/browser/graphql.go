package browser

import (
	"regexp"
	"slices"

	"crosscheck/witness/value"
)

var (
	graphQLRead     = regexp.MustCompile(`^(\s|#.*)*((query|fragment)\b[^{]*)?\{\s*[A-Za-z_.#]`)
	graphQLMutation = regexp.MustCompile(`(^|\})([\s,\x{FEFF}]|#.*)*mutation\b`)
)

// isGraphQLQuery is false for a batch with a mutation in it, and for a persisted operation, which could be either.
func isGraphQLQuery(body []byte) bool {
	parsed, err := value.Parse(body)
	if err != nil {
		return false
	}
	operations := parsed.Items()
	if len(operations) == 0 {
		operations = []value.Value{parsed}
	}
	return !slices.ContainsFunc(operations, func(operation value.Value) bool {
		text := operation.Get("query").Str()
		return !graphQLRead.MatchString(text) || graphQLMutation.MatchString(text)
	})
}
