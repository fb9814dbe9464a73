package httpapi

import (
	"crypto/rand"
	"crypto/subtle"
	"mime"
	"net/http"
	"slices"
	"sync"
	"time"
)

// LinkLifetime is how long a download link works.
const LinkLifetime = 5 * time.Minute

const mostLinks = 16

type download struct {
	key, name string
	content   []byte
}

type downloads struct {
	mu   sync.Mutex
	list []*download
}

// Offer returns a link at which content can be downloaded once, within LinkLifetime. The link is its own credential.
func (s *Server) Offer(name string, content []byte) string {
	d, offered := &s.downloads, &download{rand.Text(), name, content}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list[max(0, len(d.list)+1-mostLinks):], offered)
	key := offered.key
	time.AfterFunc(LinkLifetime, func() { d.find(key, true) })
	return s.URL() + "/download/" + key
}

// find returns a key's download, if there is one. With spend, nobody finds it again.
func (d *downloads) find(key string, spend bool) (found *download) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, offered := range d.list {
		if subtle.ConstantTimeCompare([]byte(offered.key), []byte(key)) == 1 {
			found = offered
		}
	}
	if spend {
		d.list = slices.DeleteFunc(d.list, func(other *download) bool { return other == found })
	}
	return found
}

func (d *downloads) serve(w http.ResponseWriter, r *http.Request) {
	found := d.find(r.PathValue("key"), r.Method != http.MethodHead)
	if found == nil {
		refuse(w, http.StatusNotFound, "that link has been used, or has expired", "make another in the console")
		return
	}
	// A report holds page text, so it is never shown on this origin.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": found.name}))
	_, _ = w.Write(found.content) // a client that has gone needs no answer
}
