package browser

import (
	"context"
	"fmt"
	"time"

	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// protocolCookie has the fields that reading and setting a cookie share.
type protocolCookie struct {
	Name     string `json:"name"`
	Value    string `json:"value"`
	Domain   string `json:"domain"`
	Path     string `json:"path"`
	Secure   bool   `json:"secure"`
	HTTPOnly bool   `json:"httpOnly"`
	SameSite string `json:"sameSite,omitzero"`
	// Expires is -1 for a session cookie, both ways.
	Expires      float64          `json:"expires"`
	SourceScheme string           `json:"sourceScheme,omitzero"`
	SourcePort   int              `json:"sourcePort,omitzero"`
	Partition    *cookiePartition `json:"partitionKey,omitzero"`
}

type cookiePartition struct {
	Site              string `json:"topLevelSite"`
	CrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}

type cookieList struct {
	Context cdp.BrowserContextID `json:"browserContextId,omitzero"`
	Cookies []protocolCookie     `json:"cookies"`
}

var setCookies = cdp.Command[cookieList, cdp.Empty]{Method: storage.CommandSetCookies}

func (c *Context) allCookies(ctx context.Context) (cookieList, error) {
	return command(ctx, c.browser.conn.root, returning[cookieList](storage.GetCookies),
		storage.GetCookiesParams{BrowserContextID: c.id})
}

var sameSiteModes = map[string]http.SameSite{"Strict": http.SameSiteStrictMode, "Lax": http.SameSiteLaxMode,
	"None": http.SameSiteNoneMode}

// Cookies returns the cookies that the main tab would send to url, or with "" all of the Context's.
func (c *Context) Cookies(ctx context.Context, url string) ([]*http.Cookie, error) {
	var list cookieList
	err := c.Err()
	switch {
	case err != nil:
	case url == "":
		list, err = c.allCookies(ctx)
	default:
		list, err = command(ctx, c.main, returning[cookieList](network.GetCookies),
			network.GetCookiesParams{URLs: []string{url}})
	}
	if err != nil {
		return nil, fmt.Errorf("read cookies: %w", err)
	}
	var cookies []*http.Cookie
	for _, found := range list.Cookies {
		if url == "" && !c.keepsCookie(found.Domain) {
			continue
		}
		cookie := &http.Cookie{
			Name: found.Name, Value: found.Value, Domain: found.Domain, Path: found.Path, HttpOnly: found.HTTPOnly,
			Secure: found.Secure, SameSite: sameSiteModes[found.SameSite], Partitioned: found.Partition != nil,
		}
		if found.Expires > 0 {
			cookie.Expires = time.Unix(int64(found.Expires), 0)
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}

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
