package judge

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notWord   = regexp.MustCompile(`[^a-z0-9]+`)

	// These match a path's words, each of which has a space on both sides.
	incidental = regexp.MustCompile(` (` + strings.Join([]string{
		// Caches.
		`\w*cached?s?`, `memo(ized)?`, `etag`, `swr`, `apollo`, `workbox`, `prefetch(ed)?`, `https?`,
		// Recent searches, and what was last looked at.
		`recent\w*`, `search\w*`, `query`, `queries`, `viewed`, `scroll\w*`, `(view|browse|browsing|nav|navigation) history`,
		`last (q|term|seen|visit\w*|view|activ\w+|access\w*|fetch\w*|sync\w*|read|used|page|route|url|lookup)`,
		// Analytics.
		`analytics`, `telemetry`, `utm`, `visitor`, `visits?`, `pageviews?`, `ga`, `gid`, `gat`, `gcl`,
		`gtm`, `fbp`, `fbc`, `ajs`,
		`amp`, `amplitude`, `mixpanel`, `posthog`, `hj\w*`, `clck`, `clsk`, `uet\w+`, `pk (id|ses)`,
		`sentry\w*`, `dd s`, `shopify (s|y|sa)`,
		// What keeps a visit signed in.
		`session (id|token|expir\w+)`, `[cx]srf\w*`, `(access|refresh|id|auth) token`,
	}, "|") + `) `)
	sessionCookie = regexp.MustCompile(` (\w*sess(ion)?(id)?|s?sid|auth\w*|token|jwt|cf \w+|awsalb\w*|track\w*) `)
	keptByUser    = regexp.MustCompile(` (saved|pinned|favou?rites?) `)
	cacheStamp    = regexp.MustCompile(`^ (ttl|etag|max age|(cached|fetched|stale) at) $`)
)

// StoredData keeps those of a call's storage changes that change a person's data, and so belie a read-only hint.
// Caches, recent searches, analytics and session cookies are left out. They are known by their names.
func StoredData(changes []value.Change) []value.Change {
	return slices.DeleteFunc(slices.Clone(changes), isIncidental)
}

// StorageFindings reports a tool hinted read-only that changed stored data.
func (c Call) StorageFindings() []witness.Finding {
	changes := StoredData(c.Effects.Storage)
	if !c.ReadOnly || len(changes) == 0 {
		return nil
	}
	return []witness.Finding{c.finding(witness.UndeclaredStateChange, witness.Warning,
		"%s is marked read-only, but %s changed", c.Tool, changes[0].Path)}
}

func isIncidental(change value.Change) bool {
	named := words(change.Path)
	switch {
	case strings.HasPrefix(change.Path, witness.Cookies) && sessionCookie.MatchString(named):
		return true
	case keptByUser.MatchString(named):
		return false
	case incidental.MatchString(named):
		return true
	}
	// An app's whole state is often one object, whose first saving shows as one change.
	entry := change.After.Or(change.Before)
	keys := entry.Keys()
	return slices.ContainsFunc(keys, func(key string) bool { return cacheStamp.MatchString(words(key)) }) ||
		change.Before.IsZero() && len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool {
			return !isIncidental(value.Change{Path: key, After: entry.Get(key)})
		})
}

func words(name string) string {
	return " " + strings.TrimSpace(notWord.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")),
		" ")) + " "
}
