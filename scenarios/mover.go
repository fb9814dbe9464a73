package scenarios

import (
	"net/url"
	"path"
	"strings"

	"crosscheck/witness/origin"
)

// mover carries URLs from the live site over to a twin.
type mover struct {
	// Both are nil if either is no URL, and then nothing can be moved.
	live, twin *url.URL
	// The prefixes are where the two sites' paths differ, such as "" and "/twins/a".
	livePrefix, twinPrefix string
}

func newMover(liveURL, twinURL string) mover {
	live, liveErr := url.Parse(liveURL)
	twin, twinErr := url.Parse(twinURL)
	if liveErr != nil || twinErr != nil || live.Host == "" || twin.Host == "" {
		return mover{}
	}
	from, to := folder(live), folder(twin)
	for from != "" && to != "" && path.Base(from) == path.Base(to) {
		from, to = from[:strings.LastIndex(from, "/")], to[:strings.LastIndex(to, "/")]
	}
	return mover{live: live, twin: twin, livePrefix: from, twinPrefix: to}
}

// folder is a URL's path without a page's file name or a final slash.
func folder(address *url.URL) string {
	dir, file := path.Split(address.EscapedPath())
	if !strings.Contains(file, ".") {
		dir += file
	}
	return strings.TrimRight(dir, "/")
}

// move returns the absolute URL that a twin uses for text, or "" if there is none.
func (m mover) move(text string) string {
	if m.live == nil {
		return ""
	}
	address, err := m.live.Parse(text)
	if err != nil {
		return ""
	}
	if sameBackend(address, m.live) {
		moved := address.EscapedPath()
		if m.twinPrefix == "" || !isBelow(moved, m.twinPrefix) ||
			len(m.livePrefix) > len(m.twinPrefix) && isBelow(moved, m.livePrefix) {
			if isBelow(moved, m.livePrefix) {
				moved = moved[len(m.livePrefix):]
			}
			moved = m.twinPrefix + moved
		}
		address.Scheme, address.Host, address.User, address.RawPath = m.twin.Scheme, m.twin.Host, m.twin.User, moved
		address.Path, _ = url.PathUnescape(moved) // it is made of escaped paths
	}
	return strings.ReplaceAll(address.String(), "$%7Bseconds%7D", SecondsVariable)
}

func isBelow(path, prefix string) bool { return strings.HasPrefix(path+"/", prefix+"/") }

// same reports whether a URL that move returned asks for what liveText asks for on the live site.
func (m mover) same(liveText, moved string) bool {
	a, errA := m.live.Parse(liveText)
	b, errB := url.Parse(moved)
	if errA != nil || errB != nil {
		return true
	}
	return liveText != "" && sameBackend(a, b) && path.Clean("/"+a.Path) == path.Clean("/"+b.Path) &&
		a.Query().Encode() == b.Query().Encode()
}

func sameBackend(a, b *url.URL) bool { return origin.Backend(a.String()) == origin.Backend(b.String()) }
