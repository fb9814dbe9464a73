package witness

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	analyticsWords = strings.Fields(
		`analytics telemetry beacon metrics rum pixel vitals pageview matomo piwik gtag sentry posthog
		mixpanel amplitude doubleclick googletagmanager hotjar datadoghq plausible umami bugsnag`)
	// These are analytics at the start of a path, and deeper in it as often a site's own action.
	leadingAnalyticsWords = strings.Fields(`collect track tracking insights`)
	// These are analytics as often as they are a site's own data.
	maybeAnalyticsWords = strings.Fields(`event events log logs stats ping heartbeat usage envelope segment clarity`)
	notWords            = regexp.MustCompile(`[^a-z0-9]+`)
)

// NamesAnalytics reports whether an address is surely, or may be, one for reports about a visit. A word that the tool
// uses of itself, as track_order does, tells nothing.
func NamesAnalytics(address string, tool Tool) (surely, maybe bool) {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil {
		return false, false
	}
	// The site's own name may be one of the words.
	if own, err := url.Parse(tool.Origin); err == nil && own.Hostname() == parsed.Hostname() {
		parsed.Host = ""
	}
	about, path := strings.ToLower(tool.Name+" "+tool.Description), notWords.Split(strings.Trim(parsed.Path, "/"), -1)
	all := slices.Concat(notWords.Split(parsed.Hostname(), -1), path)
	has := func(words, known []string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains(known, word) && !strings.Contains(about, strings.TrimSuffix(word, "s"))
		})
	}
	surely = has(all, analyticsWords) || has(path[:min(2, len(path))], leadingAnalyticsWords)
	return surely, !surely && (has(all, maybeAnalyticsWords) || has(all, leadingAnalyticsWords))
}
