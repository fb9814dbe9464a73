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
	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

// MostCandidates is how many URLs, and keys of each storage, are proposed.
const MostCandidates = 12

const mostParts, mostTools = 60, 4

var (
	noise = wordSet(
		`analytics telemetry metrics tracking track beacon collect pixel sentry datadog dd amplitude amp mixpanel mp segment ajs
		posthog ph hotjar hj intercom ga gid gtm fbp debug log logs ping health healthz heartbeat consent manifest i18n locales hmr webpack vite`)
	secrets = wordSet(`token tokens jwt auth oauth secret password csrf xsrf credential credentials session sid apikey nonce`)
	// A GET that is named for an action may well be one, so it is never sent again.
	actions = wordSet(`add create new delete remove update set save clear reset cancel apply submit send confirm toggle increment
		logout login signout signin subscribe unsubscribe vote like buy pay checkout refresh redeem`)
	// A read-only tool that is named for one of these moves the view, which the other observers would see.
	viewVerbs = wordSet(`show open navigate go search find filter browse scroll focus highlight select`)
	readVerbs = wordSet(`get list read view fetch current`)
	reserved  = wordSet(`page reply run fork today env true false null`)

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

// Candidates proposes observers, yet unread: the URLs that the page fetched, the keys that it stores, the parts of it
// that the calls changed, and last its read-only tools.
func (s Session) Candidates(fetched, localKeys, sessionKeys []string) []Source {
	var parts []Source
	for _, call := range s.Calls {
		for _, p := range partsOf(call) {
			parts = append(parts, Source{Name: p.name(), Declaration: p.declaration})
		}
	}
	all := s.extend(slices.Clone(s.Sources), MostCandidates, declare("http", s.reads(fetched)))
	all = s.extend(all, MostCandidates, declare("storage", s.keys(witness.LocalStorage, localKeys)))
	all = s.extend(all, MostCandidates, declare("session_storage", s.keys(witness.SessionStorage, sessionKeys)))
	all = s.extend(all, mostParts, parts)
	all = s.extend(all, mostTools, declare("tool", s.stateTools()))
	return all[len(s.Sources):]
}

func declare(kind string, targets []string) (sources []Source) {
	for _, target := range targets {
		if !hasWord(target, noise, secrets) {
			sources = append(sources,
				Source{Name: nameFor(kind, target), Declaration: value.ObjectOf(value.Field(kind, value.Text(target)))})
		}
	}
	return sources
}

// extend adds up to a number of candidates, each once and under a name of its own.
func (s Session) extend(all []Source, most int, candidates []Source) []Source {
	limit := len(all) + most
	for _, c := range candidates {
		declared := c.Declaration.Members()[0]
		target := declared.Value.Str()
		known := slices.ContainsFunc(all, func(o Source) bool {
			return strings.TrimPrefix(o.Declaration.Get(declared.Key).Str(), s.Origin) == target &&
				value.Equal(o.Declaration.Get("attr"), c.Declaration.Get("attr"))
		})
		if known || len(all) == limit || s.Masker.Text(target) != target || s.Masker.Text(c.Name) != c.Name ||
			strings.Contains(target, "${") || holdsRandom(target) {
			continue
		}
		c.Name = unusedName(c.Name, func(name string) bool {
			return slices.ContainsFunc(all, func(o Source) bool { return o.Name == name })
		})
		all = append(all, c)
	}
	return all
}

// stateTools lists the read-only tools that need no argument or approval, and were there for every call.
// Some pages hint every tool read-only, so its name must say so too.
func (s Session) stateTools() (names []string) {
	for _, tool := range s.Tools {
		if !tool.Hints.ReadOnly || tool.Hints.Consequential || tool.Access != witness.AccessAllow {
			continue
		}
		schema, _ := preflight.Compile(tool.Schema) // a broken schema refuses nothing
		cameLater := slices.ContainsFunc(s.Calls, func(call judge.Call) bool {
			return slices.Contains(call.Effects.ToolsAdded, tool.Name)
		})
		if !cameLater && schema.Check(value.ObjectOf()) == nil && hasWord(tool.Name, readVerbs,
			wholeState) && !hasWord(tool.Name, actions, viewVerbs) {
			names = append(names, tool.Name)
		}
	}
	return names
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
		if parsed, err := url.Parse(address); own && err == nil && !strings.HasPrefix(target, "/") &&
			!hasWord(parsed.RequestURI(), actions) {
			targets = append(targets, withoutCacheBuster(parsed))
		}
	}
	return targets
}

// writesByGet reports whether a call that may have written has nothing but a GET to have done it with.
func writesByGet(call judge.Call) bool {
	stored := call.Effects.StorageIn(witness.LocalStorage, witness.SessionStorage) // the answer to a GET may set a cookie
	return !call.ReadOnly && len(stored) == 0 && !slices.ContainsFunc(call.Effects.Requests, witness.Request.Writes)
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
	if all := words(target); kind == "tool" && len(all) > 1 && slices.Contains(readVerbs, all[0]) {
		target = strings.Join(all[1:], "_")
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
