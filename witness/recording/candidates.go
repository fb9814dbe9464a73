package recording

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// MostCandidates is how many observers of one kind are proposed.
const MostCandidates = 12

var (
	noise = wordSet(`analytics telemetry metrics tracking track beacon collect pixel sentry datadog dd amplitude amp mixpanel mp segment ajs
		posthog ph hotjar hj intercom ga gid gtm fbp debug log logs ping health healthz heartbeat consent manifest i18n locales hmr webpack vite`)
	secrets = wordSet(`token tokens jwt auth oauth secret password csrf xsrf credential credentials session sid apikey nonce`)
	// A GET that is named for an action may well be one, so it is never sent again.
	actions = wordSet(`add create new delete remove update set save clear reset cancel apply submit send confirm toggle increment
		logout login signout signin subscribe unsubscribe vote like buy pay checkout refresh redeem`)
	reserved = wordSet(`page reply run fork today env true false null`)

	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func wordSet(text string) []string { return strings.Fields(text) }

// words splits a name such as cartItems or cart_items, in lower case.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2")), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func hasWord(name string, sets ...[]string) bool {
	all := slices.Concat(sets...)
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(all, word) })
}

// Candidates proposes observers, yet unread, from the URLs that the page fetched and the keys that it stores.
func (s Session) Candidates(fetched, localKeys, sessionKeys []string) []Source {
	all := slices.Clone(s.Sources)
	for _, group := range []struct {
		kind    string
		targets []string
	}{{"http", s.reads(fetched)}, {"storage", s.keys("localStorage", localKeys)}, {"session_storage", s.keys("sessionStorage", sessionKeys)}} {
		limit := len(all) + MostCandidates
		for _, target := range group.targets {
			known := slices.ContainsFunc(all, func(o Source) bool {
				return strings.TrimPrefix(o.Declaration.Get(group.kind).Str(), s.Origin) == target
			})
			if known || len(all) == limit || hasWord(target, noise, secrets) || s.Masker.Text(target) != target || strings.Contains(target, "${") || holdsRandom(target) {
				continue
			}
			name := unusedName(nameFor(group.kind, target), func(name string) bool {
				return slices.ContainsFunc(all, func(o Source) bool { return o.Name == name })
			})
			all = append(all, Source{Name: name, Declaration: value.ObjectOf(value.Field(group.kind, value.Text(target)))})
		}
	}
	return all[len(s.Sources):]
}

// reads lists the site's own URLs that were fetched with GET, relative to its origin.
func (s Session) reads(fetched []string) (targets []string) {
	fetched = slices.Clone(fetched)
	var inCalls []string
	for _, call := range s.Calls {
		for _, request := range call.Effects.Requests {
			// The page does not know a request's method, but a call's effects do.
			if i := slices.Index(fetched, request.URL); i >= 0 {
				fetched = slices.Delete(fetched, i, i+1)
			}
			if !request.Writes() && !request.Beacon && !request.Failed() && !writesByGet(call) {
				inCalls = append(inCalls, request.URL)
			}
		}
	}
	for _, address := range append(fetched, inCalls...) {
		target, own := strings.CutPrefix(address, s.Origin+"/")
		if parsed, err := url.Parse(address); own && err == nil && !strings.HasPrefix(target, "/") && !hasWord(parsed.RequestURI(), actions) {
			targets = append(targets, withoutCacheBuster(parsed))
		}
	}
	return targets
}

// writesByGet reports whether a call that may have written has nothing but a GET to have done it with.
func writesByGet(call judge.Call) bool {
	return !call.ReadOnly && len(call.Effects.Storage) == 0 && !slices.ContainsFunc(call.Effects.Requests, witness.Request.Writes)
}

func withoutCacheBuster(address *url.URL) string {
	address.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		_, text, _ := strings.Cut(pair, "=")
		return epoch.MatchString(text) || randomFraction.MatchString(text)
	}), "&")
	return address.RequestURI()
}

// keys adds to the stored keys those that a call has removed.
func (s Session) keys(area string, stored []string) []string {
	stored = slices.Clone(stored)
	for _, call := range s.Calls {
		for _, change := range call.Effects.Storage {
			if path, err := value.ParsePath(change.Path); err == nil && path.Root() == area && len(path.Names()) > 1 {
				stored = append(stored, path.Names()[1])
			}
		}
	}
	return stored
}

func nameFor(kind, target string) string {
	if kind == "http" {
		path, _, _ := strings.Cut(target, "?")
		segments := slices.DeleteFunc(strings.Split(strings.TrimSuffix(path, ".json"), "/"), func(segment string) bool {
			return !strings.ContainsFunc(segment, unicode.IsLetter)
		})
		if target = ""; len(segments) > 0 {
			target = segments[len(segments)-1]
		}
	}
	return identifier(target)
}

// identifier makes a name for an observer or a variable.
func identifier(text string) string {
	name := strings.Join(words(text), "_")
	if name == "" || unicode.IsDigit(rune(name[0])) || slices.Contains(reserved, name) {
		return strings.TrimSuffix("state_"+name, "_")
	}
	return name
}

func unusedName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}
