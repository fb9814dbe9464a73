package browser

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// cookieReadings are the Context's cookies before a call and at the last Look. Either is nil if it could not be read.
type cookieReadings struct{ before, after []*http.Cookie }

func (r cookieReadings) changes() []value.Change {
	if r.before == nil {
		return nil
	}
	changes := value.Diff(witness.Cookies, cookiesByName(r.before), cookiesByName(r.after))
	return changes[:min(len(changes), maxEffects)]
}

// A value stays whole text, since the masker knows a cookie by that.
func cookiesByName(cookies []*http.Cookie) value.Value {
	texts := map[string][]string{}
	for _, cookie := range cookies {
		texts[cookie.Name] = append(texts[cookie.Name], cookie.Value)
	}
	var members []value.Member
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		slices.Sort(texts[name])
		members = append(members, value.Field(name, value.Text(strings.Join(texts[name], "; "))))
	}
	return value.ObjectOf(members...)
}

// SeenCookies returns the cookies that were read before the latest call and at the last Look.
func (c *Context) SeenCookies() []*http.Cookie {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.marked == nil {
		return nil
	}
	return slices.Concat(c.marked.effects.cookies.before, c.marked.effects.cookies.after)
}
