package login

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"crosscheck/witness/filetext"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const maxStateBytes = 64 << 20

// State is a saved login, in Playwright's storage-state format.
type State struct {
	Cookies []Cookie  `json:"cookies"`
	Origins []Storage `json:"origins"`
}

// Cookie has either a URL or a Domain.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	URL    string `json:"url,omitempty"`
	Domain string `json:"domain,omitempty"`
	Path   string `json:"path,omitempty"`
	// Expires is in seconds since 1970. A session cookie has -1, or none.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey      string `json:"partitionKey,omitempty"`
	CrossSiteAncestor *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

// Storage is what one origin keeps. Only the browser reads the databases.
type Storage struct {
	Origin       string            `json:"origin"`
	LocalStorage []Item            `json:"localStorage"`
	IndexedDB    []json.RawMessage `json:"indexedDB,omitempty"`
}

// Item is one entry of localStorage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// RenewHint says how to save a login for a site again.
func RenewHint(site, path string) string {
	return fmt.Sprintf("log in and save it with: crosscheck login %s --out %s", cmp.Or(site, "URL"), path)
}

// ReadState reads a saved login. An error quotes nothing of the file.
func ReadState(path string) (*State, error) {
	hint := RenewHint("", path)
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the saved login: %w", err), hint)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxStateBytes))
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot read the saved login: %w", err), hint)
	}
	if data, err = filetext.Decode(data); err != nil {
		return nil, problem.New(fmt.Errorf("%s is not a saved login: %w", path, err), hint)
	}
	var state State
	err = json.Unmarshal(data, &state)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, problem.New(fmt.Errorf("%s is not a saved login: %s has the wrong type", path, wrong.Field), hint)
	}
	if err != nil || state.Cookies == nil && state.Origins == nil {
		return nil, problem.New(fmt.Errorf(`%s is not a saved login, which is a JSON object with "cookies" and "origins"`, path),
			hint)
	}
	if err := state.normalize(); err != nil {
		return nil, problem.New(fmt.Errorf("%s is not a saved login: %w", path, err), hint)
	}
	return &state, nil
}

// Tools that export cookies spell these in several ways.
var sameSites = map[string]string{"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}

func (s *State) normalize() error {
	for i := range s.Cookies {
		c := &s.Cookies[i]
		if address, err := url.Parse(c.URL); err == nil && address.Host != "" {
			c.URL, c.Domain, c.Secure = "", address.Hostname(), address.Scheme == "https"
			c.Path = address.Path[:strings.LastIndex(address.Path, "/")+1]
		}
		if c.Domain == "" {
			return fmt.Errorf("cookie %d has neither a domain nor a url", i+1)
		}
		c.Path, c.SameSite = cmp.Or(c.Path, "/"), sameSites[strings.ToLower(c.SameSite)]
		// Firefox and WebKit save None for a cookie that said nothing, and Chromium drops one that is None and not secure.
		if c.SameSite == "None" && !c.Secure {
			c.SameSite = ""
		}
		if c.Expires <= 0 {
			c.Expires = -1
		}
	}
	for i := range s.Origins {
		s.Origins[i].Origin = origin.Of(s.Origins[i].Origin)
	}
	// An extension's or a file's storage is of no use to a site.
	s.Origins = slices.DeleteFunc(s.Origins, func(o Storage) bool {
		return o.Origin == "" || len(o.LocalStorage)+len(o.IndexedDB) == 0
	})
	return nil
}

func (s *State) teach(masker *mask.Masker) {
	for _, c := range s.Cookies {
		masker.AddCookie(c.Value)
	}
	for _, o := range s.Origins {
		for _, item := range o.LocalStorage {
			masker.LearnSaved(item.Name, item.Value)
		}
		for _, database := range o.IndexedDB {
			for _, store := range value.ParseOrText(string(database)).Get("stores").Items() {
				for _, record := range store.Get("records").Items() {
					masker.LearnStored(record.Get("key").Plain(), record.Get("value").Plain())
				}
			}
		}
	}
}

// Expired reports whether the cookie's time has run out.
func (c Cookie) Expired(now time.Time) bool { return c.Expires > 0 && c.Expires <= float64(now.Unix()) }

func (c Cookie) goesTo(host string) bool {
	domain := strings.ToLower(strings.Trim(c.Domain, "[]"))
	return host == strings.TrimPrefix(domain, ".") || strings.HasPrefix(domain, ".") && strings.HasSuffix(host, domain)
}

// Spent reports whether the login had only cookies, and all of them have expired.
func (s *State) Spent(now time.Time) bool {
	return len(s.Origins) == 0 && len(s.Cookies) > 0 && !slices.ContainsFunc(s.Cookies, func(c Cookie) bool {
		return !c.Expired(now)
	})
}

// ExpiredFor names a cookie for a site's origin whose time has run out, or returns "".
func (s *State) ExpiredFor(site string, now time.Time) string {
	server, _ := origin.ServerOf(site)
	if i := slices.IndexFunc(s.Cookies, func(c Cookie) bool { return c.goesTo(server.Host) && c.Expired(now) }); i >= 0 {
		return s.Cookies[i].Name
	}
	return ""
}

// HasAnyFor reports whether the login holds a cookie or storage for a site's origin.
func (s *State) HasAnyFor(site string) bool {
	server, _ := origin.ServerOf(site)
	return slices.ContainsFunc(s.Cookies, func(c Cookie) bool { return c.goesTo(server.Host) }) ||
		slices.ContainsFunc(s.Origins, func(o Storage) bool { return o.Origin == site })
}

// OnlyDatabases returns the part that a copy of a browser's cookies and storage lacks.
func (s *State) OnlyDatabases() *State {
	var part State
	for _, o := range s.Origins {
		if len(o.IndexedDB) > 0 {
			part.Origins = append(part.Origins, Storage{Origin: o.Origin, IndexedDB: o.IndexedDB})
		}
	}
	return &part
}

// Moved returns the login with one origin's cookies and storage moved to another. What the other has already is kept.
func (s *State) Moved(from, to string) *State {
	var moved State
	source, _ := origin.ServerOf(from)
	target, _ := origin.ServerOf(to)
	hasOwn := slices.ContainsFunc(s.Cookies, func(c Cookie) bool { return c.goesTo(target.Host) })
	for _, c := range s.Cookies {
		if !hasOwn && c.goesTo(source.Host) {
			c.Domain = target.Host
		}
		moved.Cookies = append(moved.Cookies, c)
	}
	hasOwn = slices.ContainsFunc(s.Origins, func(o Storage) bool { return o.Origin == to })
	for _, o := range s.Origins {
		if !hasOwn && o.Origin == from {
			o.Origin = to
		}
		moved.Origins = append(moved.Origins, o)
	}
	return &moved
}
