package claims

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// witnessedKinds are the entries that hold what Crosscheck saw for itself.
var witnessedKinds = []record.Kind{record.KindObserved, record.KindCallEnded, record.KindChecked, record.KindSignals,
	record.KindForecast, record.KindCompared, record.KindProposalWatched, record.KindReceipt}

// hearsay are the keys within them whose text a page, a log or an agent chose.
var hearsay = []string{"reply", "said", "message", "logs", "alerts", "deploys", "console_errors",
	"dialogs", "arguments", "body", "url",
	"expected", "rule", "detail", "hint"}

// pageText are the keys of a call's effects whose text the page chose. An observer's state may have keys of these names.
var pageText = []string{"page", "passing", "looks", "messages", "exceptions"}

// Cite makes a citation of an entry, and reports whether the quote occurs in it.
func Cite(citation record.Citation, entry record.Entry) (record.Citation, bool) {
	sum := sha256.Sum256(entry.Payload)
	payload, _ := value.Parse(entry.Payload) // what cannot be read holds no quote
	citation.Digest = record.Digest(hex.EncodeToString(sum[:]))
	neverSent := !payload.Get("code").IsZero() && entry.Kind == record.KindCallEnded
	citation.Witnessed = slices.Contains(witnessedKinds, entry.Kind) && !neverSent && quotes(seen(payload), citation.Quote)
	return citation, quotes(payload, citation.Quote)
}

// seen is v without hearsay, and without readings that are only the page's own word.
func seen(v value.Value) value.Value {
	return v.Map(func(key string, child value.Value) value.Value {
		switch {
		case slices.Contains(hearsay, key):
			return value.Value{}
		case key == "effects":
			for _, name := range pageText {
				child = child.With(name, value.Value{})
			}
			return seen(child)
		case child.Get("grade").Str() == string(witness.GradeSelfReported):
			return value.ObjectOf()
		default:
			return seen(child)
		}
	})
}

// quotes reports whether a quote occurs in v's JSON or in any one of its strings.
func quotes(v value.Value, quote string) bool {
	return strings.Contains(v.String(), quote) || inStrings(v, quote)
}

func inStrings(v value.Value, quote string) bool {
	return strings.Contains(v.Str(), quote) || slices.ContainsFunc(v.Items(), func(item value.Value) bool {
		return inStrings(item, quote)
	}) ||
		slices.ContainsFunc(v.Members(), func(m value.Member) bool { return inStrings(m.Value, quote) })
}
