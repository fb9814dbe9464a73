package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"crosscheck/scenarios/login"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// This file loads and saves a login in Playwright's storage-state format.

var (
	loadStateScript = "(text) => {\n" + joinScripts("state") + "return loadState(JSON.parse(text))}"
	saveStateScript = "() => {\n" + joinScripts("state") + "return saveState()}"
)

// LoadState gives a blank Context a saved login, and sends no request. A nil state is none.
func (c *Context) LoadState(ctx context.Context, state *login.State) error {
	switch {
	case state == nil:
		return nil
	case c.opts.UseProfile:
		return problem.New(errors.New("a saved login would overwrite the logins of the browser's own profile"),
			"leave out one of the two")
	}
	for _, stored := range state.Origins {
		if c.guard != nil && c.guard.Forbids(stored.Origin) {
			continue
		}
		text, err := json.Marshal(stored)
		if err == nil {
			err = c.writeStorage(ctx, stored.Origin, loadStateScript, string(text))
		}
		if err != nil {
			return fmt.Errorf("load the saved login's storage for %s: %w", stored.Origin, err)
		}
	}
	return c.loadCookies(ctx, state.Cookies)
}

// loadCookies sets them one by one, since the browser refuses a whole list for one cookie, and does not say which.
func (c *Context) loadCookies(ctx context.Context, cookies []login.Cookie) error {
	for _, saved := range cookies {
		if saved.Expired(time.Now()) {
			continue
		}
		cookie := protocolCookie{Name: saved.Name, Value: saved.Value, Domain: saved.Domain, Path: saved.Path,
			Expires: saved.Expires, HTTPOnly: saved.HTTPOnly, Secure: saved.Secure, SameSite: saved.SameSite}
		if saved.PartitionKey != "" {
			cookie.Partition = &cookiePartition{saved.PartitionKey, *cmp.Or(saved.CrossSiteAncestor, new(true))}
		}
		if _, err := command(ctx, c.browser.conn.root, setCookies, cookieList{c.id, []protocolCookie{cookie}}); err != nil {
			return problem.New(fmt.Errorf("the browser refuses the saved login's cookie %q for %s: %w",
				saved.Name, saved.Domain, err),
				"take that cookie out of the file, or save the login again")
		}
	}
	return nil
}

// SaveCookies returns all the Context's cookies, as a saved login has them.
func (c *Context) SaveCookies(ctx context.Context) ([]login.Cookie, error) {
	list, err := c.allCookies(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the cookies: %w", err)
	}
	cookies := []login.Cookie{}
	for _, found := range list.Cookies {
		cookie := login.Cookie{Name: found.Name, Value: found.Value, Domain: found.Domain, Path: found.Path,
			Expires: found.Expires, HTTPOnly: found.HTTPOnly, Secure: found.Secure, SameSite: cmp.Or(found.SameSite, "Lax")}
		if partition := found.Partition; partition != nil {
			cookie.PartitionKey, cookie.CrossSiteAncestor = partition.Site, &partition.CrossSiteAncestor
		}
		cookies = append(cookies, cookie)
	}
	return cookies, nil
}

// SaveStorage returns the localStorage and IndexedDB of the main tab's origin.
func (c *Context) SaveStorage(ctx context.Context) (stored login.Storage, err error) {
	var text value.Value
	if text, err = c.readSite(ctx, saveStateScript); err != nil {
		return stored, fmt.Errorf("read the page's storage: %w", err)
	}
	return stored, json.Unmarshal([]byte(text.Str()), &stored)
}

// Visit loads url for a person. Unlike Navigate it takes a page with an error status, as one that asks for a login may have.
func (c *Context) Visit(ctx context.Context, url string) error {
	doc, err := c.load(ctx, url)
	if err == nil && doc.unreachable && doc.status != 0 {
		return c.statusError(url, doc.status)
	}
	return err
}
