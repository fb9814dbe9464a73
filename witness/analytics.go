package witness

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	analyticsWords = strings.Fields(`analytics telemetry collect track tracking beacon metrics rum pixel insights vitals envelope
		pageview matomo piwik gtag sentry posthog mixpanel amplitude segment doubleclick googletagmanager hotjar datadoghq
		plausible umami clarity bugsnag`)
	// These are analytics as often as they are a site's own data.
	maybeAnalyticsWords = strings.Fields(`event events log logs stats ping heartbeat`)
	notLetters          = regexp.MustCompile(`[^a-z]+`)
)

// NamesAnalytics reports whether an address is one for reports about a visit. A word that the tool uses of itself, as
// track_order does, tells nothing. Nor does a doubtful word, where the tool has waited for the answer.
func NamesAnalytics(address string, tool Tool, awaited bool) bool {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil {
		return false
	}
	// The site's own name may be one of the words.
	own, err := url.Parse(tool.Origin)
	if err == nil && own.Hostname() == parsed.Hostname() {
		parsed.Host = ""
	}
	about := strings.ToLower(tool.Name + " " + tool.Description)
	return slices.ContainsFunc(notLetters.Split(parsed.Hostname()+" "+parsed.Path, -1), func(word string) bool {
		known := slices.Contains(analyticsWords, word) || !awaited && slices.Contains(maybeAnalyticsWords, word)
		return known && !strings.Contains(about, strings.TrimSuffix(word, "s"))
	})
}
