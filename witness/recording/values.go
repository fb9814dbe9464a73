package recording

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

var (
	epoch          = regexp.MustCompile(`^1\d{9}(\d{3}){0,3}(\.\d+)?$`)
	randomFraction = regexp.MustCompile(`^0\.\d{12,}$`)
	moment         = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|\d\d?/\d\d?/\d{4}|1\d{12}`)
	token          = regexp.MustCompile(`[A-Za-z0-9]{6,}`)
	uuid           = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	requestID      = regexp.MustCompile(
		`^(request|idempotency|operation|correlation|dedupe?|client_mutation)_(id|key|token)$|_(request_id|idempotency_key)$|^nonce$`)

	idWords   = wordSet(`id ids uuid guid ref reference key number code slug`)
	timeWords = wordSet(
		`at time timestamp ts date created updated modified expires now elapsed uptime ago etag revision version random seed`)
)

// holdsRandom reports whether text has a UUID, or a word in which letters and digits are mixed as no person writes them.
func holdsRandom(text string) bool {
	return uuid.MatchString(text) || slices.ContainsFunc(token.FindAllString(text, -1), func(word string) bool {
		turns := 0
		for i := 1; i < len(word); i++ {
			if unicode.IsDigit(rune(word[i])) != unicode.IsDigit(rune(word[i-1])) {
				turns++
			}
		}
		return turns >= 2 || len(word) >= 20
	})
}

func endsWith(key string, set []string) bool {
	all := words(key)
	return len(all) > 0 && slices.Contains(set, all[len(all)-1])
}

var (
	timeUnits = wordSet(`ms seconds secs minutes mins hours days weeks months years time`)
	// These make a length of time one that is counted from now, as in days_left.
	fromNow = wordSet(`to until till left remaining since ago before after old open late past due inactive idle elapsed`)
	// These are counted from now before "in", as in expires_in.
	comingEvents = wordSet(`expires expiry expiring expire due starts ends renews opens closes`)
	agingWords   = wordSet(`age overdue expired expiring countdown ttl today`)
)

// dependsOnToday reports whether a field's name says that its value changes as time passes.
func dependsOnToday(key string) bool {
	return endsWith(key, agingWords) || hasWord(key, timeUnits) && hasWord(key, fromNow, agingWords) ||
		hasWord(key, comingEvents) && hasWord(key, []string{"in", "soon"})
}

func isScalar(v value.Value) bool {
	return v.Kind() != value.List && v.Kind() != value.Object && !v.IsZero()
}

// leaf is a scalar with its place. An item of a list has the list's key.
type leaf struct {
	path, key string
	value.Value
}

func leaves(path, key string, v value.Value) (found []leaf) {
	if isScalar(v) {
		return []leaf{{path, key, v}}
	}
	for i, item := range v.Items() {
		found = append(found, leaves(value.IndexPath(path, i), key, item)...)
	}
	for _, member := range v.Members() {
		found = append(found, leaves(value.KeyPath(path, member.Key), member.Key, member.Value)...)
	}
	return found
}

func holds(all []leaf, v value.Value) bool {
	return slices.ContainsFunc(all, func(l leaf) bool { return value.Equal(l.Value, v) })
}

// literal keeps a text from being read as a reference.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func literalValue(v value.Value) value.Value {
	if v.Kind() == value.String {
		return value.Text(literal(v.Str()))
	}
	return v
}

func (r *recorder) isSecret(key string, v value.Value) bool {
	plain := value.ObjectOf(value.Field(key, v))
	return !value.Equal(r.Masker.Value(plain), plain) || strings.Contains(v.Str(), mask.Masked)
}

// wasAsked reports whether a call so far was given v. A number counts only under the same name.
func (r *recorder) wasAsked(key string, v value.Value) bool { return isAmong(r.asked, key, v) }

func isAmong(arguments []leaf, key string, v value.Value) bool {
	return slices.ContainsFunc(arguments, func(l leaf) bool {
		return value.Equal(l.Value, v) && (v.Str() != "" || slices.Equal(words(l.key), words(key)))
	})
}

// repeatable returns v as a rerun can expect it: with variables for ids, and without what will differ. It may be absent.
func (r *recorder) repeatable(key string, v value.Value) value.Value {
	switch v.Kind() {
	case value.Object:
		kept := value.ObjectOf()
		for _, member := range v.Members() {
			if !holdsRandom(member.Key) && !r.isSecret("", value.Text(member.Key)) {
				kept = kept.With(member.Key, r.repeatable(member.Key, member.Value))
			}
		}
		return kept
	case value.List:
		var items []value.Value
		for _, item := range v.Items() {
			if kept := r.repeatable(key, item); !kept.IsZero() {
				items = append(items, kept)
			}
		}
		return value.ListOf(items...)
	case value.Absent:
		return v
	default:
		return r.repeatableScalar(key, v)
	}
}

func (r *recorder) repeatableScalar(key string, v value.Value) value.Value {
	if reference, found := r.reference(key, v); found {
		return reference
	}
	text := v.Plain()
	differs := endsWith(key, timeWords) || endsWith(key, idWords) || moment.MatchString(text) || epoch.MatchString(text) ||
		randomFraction.MatchString(text) || holdsRandom(v.Str()) || r.holdsVariable(v.Str()) || dependsOnToday(key) ||
		r.Origin != "" && strings.Contains(text, r.Origin)
	const longest = 200
	if r.isSecret(key, v) || len(text) > longest || differs && !r.wasAsked(key, v) {
		return value.Value{}
	}
	return literalValue(v)
}
