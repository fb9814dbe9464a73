package store

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
)

const cookieName = "store_visitor"

// Memory is bounded: past these counts the oldest is forgotten.
const (
	maxVisitors = 1000
	maxOrders   = 100
	maxRequests = 200
	maxIDLength = 64
)

type visitor struct {
	defects defects
	cart    cart
	profile profile
	// orders holds the latest of the orderCount that were placed.
	orders     []order
	orderCount int
	// applied holds the latest updates that had a request id.
	applied  []update
	lastSeen uint64
}

type visitors struct {
	mu    sync.Mutex
	byID  map[string]*visitor
	clock uint64
}

// with runs use on the request's visitor, one request at a time, and gives a new visitor a cookie.
func (vs *visitors) with(w http.ResponseWriter, r *http.Request, use func(*visitor)) {
	// Browsers share cookies between ports, so an id that another store gave out is kept.
	cookie, err := r.Cookie(cookieName)
	if err != nil || cookie.Value == "" || len(cookie.Value) > maxIDLength {
		cookie = &http.Cookie{Name: cookieName, Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
		http.SetCookie(w, cookie)
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v := vs.byID[cookie.Value]
	if v == nil {
		if len(vs.byID) >= maxVisitors {
			vs.forgetIdlest()
		}
		v = &visitor{}
		vs.byID[strings.Clone(cookie.Value)] = v // a slice of the header would keep all of it alive
	}
	vs.clock++
	v.lastSeen = vs.clock
	use(v)
}

func (vs *visitors) forgetIdlest() {
	idlest := ""
	for id, v := range vs.byID {
		if idlest == "" || v.lastSeen < vs.byID[idlest].lastSeen {
			idlest = id
		}
	}
	delete(vs.byID, idlest)
}

func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], item)
}
