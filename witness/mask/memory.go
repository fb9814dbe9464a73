package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

const (
	// Shorter secrets would match all over ordinary text.
	minHunted = 4
	// A bounded memory that outgrows maxRemembered keeps the keptRemembered secrets that it met last.
	maxRemembered  = 1024
	keptRemembered = 768
	// One payload teaches at most maxPerLesson secrets, so that it cannot push out all the others.
	maxPerLesson = 512
	// A bounded memory takes no secret longer than this many bytes.
	maxSecretBytes = 8 << 10
)

func isShort(text string) bool {
	return len(text) < minHunted*utf8.UTFMax && utf8.RuneCountInString(text) < minHunted
}

// memory is a set of secrets. A bounded one holds what pages supply.
type memory struct {
	bounded bool
	// current is replaced, never changed, so that masking takes no lock.
	current atomic.Pointer[finder]
	// changes counts how often it has been.
	changes atomic.Int64

	mu      sync.Mutex
	lastMet map[string]*int
	clock   int
}

func (m *memory) finder() *finder { return m.current.Load() }

func (m *memory) remember(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lastMet == nil {
		m.lastMet = map[string]*int{}
	}
	var fresh []string
	for _, secret := range secrets {
		if isShort(secret) || m.bounded && len(secret) > maxSecretBytes {
			continue
		}
		m.clock++
		if met, known := m.lastMet[secret]; known {
			*met = m.clock
			continue
		}
		// A slice of a large reply would keep all of it in memory.
		secret = strings.Clone(secret)
		m.lastMet[secret] = new(m.clock)
		fresh = append(fresh, secret)
	}
	if len(fresh) == 0 {
		return
	}
	base := m.finder()
	if m.bounded && len(m.lastMet) > maxRemembered {
		base, fresh = nil, m.forgetOldest()
	}
	m.current.Store(base.with(fresh, m.bounded))
	m.changes.Add(1)
}

// forgetOldest returns the secrets that stay.
func (m *memory) forgetOldest() []string {
	newestFirst := slices.SortedFunc(maps.Keys(m.lastMet), func(a, b string) int {
		return cmp.Compare(*m.lastMet[b], *m.lastMet[a])
	})
	for _, secret := range newestFirst[keptRemembered:] {
		delete(m.lastMet, secret)
	}
	return newestFirst[:keptRemembered]
}
