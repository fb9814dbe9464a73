// Package mask hides secrets in what is stored or printed. It knows a secret by the name it is kept under,
// by its shape, or by having met it before.
//
// Call New, tell the Masker of secrets with its Add and Learn methods, and pass all that leaves through Deep or Masker.Text.
package mask

import (
	"iter"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"crosscheck/witness/value"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// Masker remembers secrets and hides them. It is safe for concurrent use.
type Masker struct {
	// credentials holds cookies, passwords and what a page sends to prove who it is.
	operator, credentials, learned memory
	// short holds the secrets that are too short to hunt, and roots the names of secret observers.
	short, roots   sync.Map
	shortPasswords atomic.Int32
	// shortCount follows short, under addingShort.
	addingShort sync.Mutex
	shortCount  atomic.Int64
	// clean has the visits that found nothing.
	clean visits
}

// New returns a Masker that has met no secret yet.
func New() *Masker {
	return &Masker{credentials: memory{bounded: true}, learned: memory{bounded: true}}
}

// AddSecret masks text from now on wherever it occurs, also when encoded for a URL, as JSON or in base64.
// Text of under four characters is masked only where it is a whole JSON string.
func (m *Masker) AddSecret(text string) { m.AddSecrets([]string{text}) }

// AddSecrets is AddSecret for many at once.
func (m *Masker) AddSecrets(texts []string) {
	forms := make([]string, 0, 2*len(texts))
	for _, text := range texts {
		if text != "" && isShort(text) {
			m.addShort(text)
		}
		forms = append(forms, text, strings.TrimSpace(text))
	}
	m.operator.remember(forms...)
}

func (m *Masker) addShort(text string) {
	m.addingShort.Lock()
	defer m.addingShort.Unlock()
	if _, known := m.short.LoadOrStore(strings.Clone(text), true); !known {
		m.shortCount.Add(1)
	}
}

// edition is a positive number that grows with each new secret, before the call that adds it returns.
func (m *Masker) edition() int64 {
	return 1 + m.shortCount.Load() + m.operator.changes.Load() + m.credentials.changes.Load() + m.learned.changes.Load()
}

// AddCookie is AddSecret for a cookie's value. It ignores values that are short or plain words.
func (m *Masker) AddCookie(text string) {
	if !isPlainCookie(text) {
		m.credentials.remember(text, decodeCookie(text))
	}
}

func decodeCookie(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	return strings.Trim(text, `"`)
}

func isPlainCookie(text string) bool { return isPlain(decodeCookie(text)) }

var plainWords = regexp.MustCompile(`^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_/ ,.](?:[A-Z]?[a-z]+|[A-Z]+))*$`)

// isPlain reports whether text is more likely a setting than a credential.
func isPlain(text string) bool {
	return len(text) < 8 || len(text) < 16 && plainWords.MatchString(text)
}

// Learn remembers the secrets in v, so that their echoes are masked.
func (m *Masker) Learn(v value.Value) {
	m.learn(func(p *pass) { p.value("", v) })
}

// Text returns s with its secrets masked.
func (m *Masker) Text(s string) string { return m.masking().text("", s) }

// Find gives the start and the end of each secret in text, in no order. They may overlap.
func (m *Masker) Find(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for _, s := range m.masking().findKnown(findShapes(text, true), text) {
			if !yield(s.start, s.end) {
				return
			}
		}
	}
}

// IsShortSecret reports whether all of text is a secret that is too short to be found within other text.
func (m *Masker) IsShortSecret(text string) bool {
	if m.shortCount.Load() == 0 || !isShort(text) {
		return false
	}
	_, secret := m.short.Load(text)
	return secret
}

// Value returns v with its secrets masked. It learns nothing.
func (m *Masker) Value(v value.Value) value.Value {
	v, _ = m.masking().value("", v)
	return v
}

// Reply masks v for the agent that made the call. Only the operator's secrets and the page's credentials are
// masked, as the agent may need a token that the tool gave it.
func (m *Masker) Reply(v value.Value) value.Value {
	v, _ = m.forAgent().value("", v)
	return v
}

func (m *Masker) forAgent() *pass {
	return &pass{masker: m, edition: m.edition(), known: []*finder{m.operator.finder(), m.credentials.finder()}, knownOnly: true}
}

func (m *Masker) masking() *pass {
	return &pass{masker: m, edition: m.edition(),
		known: []*finder{m.operator.finder(), m.credentials.finder(), m.learned.finder()}}
}

// learn runs a pass for what it finds. Learning and masking share one walk, so they agree on what is secret.
func (m *Masker) learn(walk func(*pass)) {
	p := &pass{masker: m, learning: true}
	walk(p)
	m.learned.remember(p.found...)
}
