package mask

import (
	"crypto/sha256"
	"slices"
	"strings"
	"sync"

	"crosscheck/witness/value"
)

// A large value is met again and again: in each reading, each entry and each result. This file has the masker remember
// the parts and long strings in which it found nothing, so that it reads them once.

// visit is all that the masking of a part or a long string depends on.
type visit struct {
	digest        [sha256.Size]byte
	kind          value.Kind
	key           string
	paired        secrecy
	embedded      int
	underWeakName bool
	// These are zero for a learning pass, which looks only at names and shapes.
	knownOnly bool
	edition   int64
}

// visits is a bounded set.
type visits struct {
	mu   sync.Mutex
	made map[visit]bool
}

func (s *visits) has(v visit) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.made[v]
}

func (s *visits) add(v visit) {
	const most = 1 << 15
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.made == nil || len(s.made) >= most {
		s.made = map[visit]bool{}
	}
	v.key = strings.Clone(v.key)
	s.made[v] = true
}

// once masks v with walk, unless an earlier pass like this one has found nothing in the same content.
func (p *pass) once(key string, paired secrecy, v value.Value, walk func() (value.Value, bool)) (value.Value, bool) {
	digest, isLarge := v.Digest()
	if !isLarge {
		return walk()
	}
	learnt := visit{digest: digest, kind: v.Kind(), key: key[max(0, len(key)-maxName):], paired: paired,
		embedded: p.embedded, underWeakName: p.underWeakName}
	this := learnt
	if !p.learning {
		this.knownOnly, this.edition = p.knownOnly, p.edition
	}
	if p.masker.clean.has(this) {
		return v, false
	}
	outer, suspects := p.shapeless, p.suspects
	p.shapeless = !p.learning && p.masker.clean.has(learnt)
	defer func() { p.shapeless = outer }()
	masked, changed := v, false
	if !p.shapeless && !p.knownOnly || p.mayHoldKnown(v) {
		masked, changed = walk()
	}
	if !changed && p.suspects == suspects {
		p.masker.clean.add(this)
	}
	return masked, changed
}

// mayHoldKnown searches a part's JSON, which is quicker than a walk. With no escape in it, that has each text as it is.
func (p *pass) mayHoldKnown(v value.Value) bool {
	if p.masker.shortCount.Load() > 0 {
		return true
	}
	if !slices.ContainsFunc(p.known, func(f *finder) bool { return f != nil }) {
		return false
	}
	text := v.Plain()
	return strings.Contains(text, `\`) || slices.ContainsFunc(p.known, func(f *finder) bool { return f.mayFind(text) })
}

// parts masks a large list or object with walk, one part at a time.
func (p *pass) parts(key string, paired secrecy, v value.Value,
	walk func(part value.Value) (value.Value, bool)) (value.Value, bool) {
	if p.plainKeys == nil {
		p.plainKeys = map[string]bool{}
	}
	changed := false
	masked := v.MapParts(func(part value.Value) value.Value {
		part, differs := p.once(key, paired, part, func() (value.Value, bool) { return walk(part) })
		changed = changed || differs
		return part
	})
	return masked, changed
}

// notePlain remembers a key that says nothing of its value and holds no secret, since each row of a list repeats it.
func (p *pass) notePlain(key string) {
	const most = 1024
	if p.plainKeys != nil && len(p.plainKeys) < most && !strings.ContainsAny(key, "[{") &&
		!strings.EqualFold(key, "number") && !isPairedKey(key) && secrecyOf(key) == public {
		p.plainKeys[key] = true
	}
}
