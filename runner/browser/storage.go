package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const (
	maxMirrorBytes = 16 << 20
	// A changed value past this size is reported by its size.
	maxChangeBytes    = 16 << 10
	notSeen           = "(not seen)"
	storageEventLimit = 250 * time.Millisecond
)

// hasHugeNumber looks for so many digits in a row that comparing them as a number, which is quadratic, would take long.
func hasHugeNumber(text string) bool {
	const huge = 200
	for i, digits := 0, 0; i < len(text); i++ {
		if digits++; text[i] < '0' || text[i] > '9' {
			digits = 0
		} else if digits == huge {
			return true
		}
	}
	return false
}

type storageArea struct {
	Origin string `json:"securityOrigin"`
	Local  bool   `json:"isLocalStorage"`
}

type storageKey struct {
	area storageArea
	name string
}

// storageWrite is the net change to one key.
type storageWrite struct {
	storageKey
	before, after storedText
}

// storedText is parsed once, when it is first needed. The text then goes, as a large value shares its memory with others.
type storedText struct {
	text   *string
	parsed value.Value
}

func (s *storedText) value() value.Value {
	if s.text != nil {
		s.text, s.parsed = nil, parseText(*s.text)
	}
	return s.parsed
}

// storageMirror remembers the values seen written, because the event for clear() does not say what went.
type storageMirror struct {
	items map[storageKey]string
	bytes int
}

func (m *storageMirror) set(key storageKey, text *string) {
	if old, held := m.items[key]; held {
		m.bytes -= len(key.name) + len(old)
		delete(m.items, key)
	}
	if text == nil || m.bytes+len(key.name)+len(*text) > maxMirrorBytes {
		return
	}
	if m.items == nil {
		m.items = map[storageKey]string{}
	}
	m.items[key] = *text
	m.bytes += len(key.name) + len(*text)
}

type storageEvent struct {
	Area   storageArea `json:"storageId"`
	Name   string      `json:"key"`
	Before *string     `json:"oldValue"`
	After  *string     `json:"newValue"`
}

func (c *Context) onStorageItem(_ *session, event storageEvent) {
	key := storageKey{event.Area, event.Name}
	if event.After == nil {
		// Nor does the event for removeItem(). The value of a key from an earlier launch is not known.
		event.Before = new(notSeen)
		if old, held := c.stored.items[key]; held {
			event.Before = &old
		}
	}
	c.stored.set(key, event.After)
	call := c.currentCall()
	if call == nil {
		return
	}
	writes := &call.effects.storage
	if i := slices.IndexFunc(*writes, func(w *storageWrite) bool { return w.storageKey == key }); i >= 0 {
		(*writes)[i].after = storedText{text: event.After}
	} else if len(*writes) < maxEffects {
		*writes = append(*writes, &storageWrite{key, storedText{text: event.Before}, storedText{text: event.After}})
	}
}

func (c *Context) onStorageCleared(s *session, event storageEvent) {
	var names []string
	for key := range c.stored.items {
		if key.area == event.Area {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		c.onStorageItem(s, storageEvent{Area: event.Area, Name: name})
	}
}

var storageNewsScript = "(() => {" + joinScripts("stored") + "return storageNews()})()"

// storageBarrier is a barrier that also waits for the events of localStorage. Those go by way of another process
// and so trail the rest, far enough to be put down to the next call.
func (c *Context) storageBarrier(ctx context.Context, f *frame) error {
	in, err := c.worldOf(ctx, f)
	if err != nil {
		return err
	}
	news, err := evaluate(ctx, in.session,
		runtime.EvaluateParams{Expression: storageNewsScript, UniqueContextID: in.unique, Silent: new(true)})
	if err != nil {
		return err
	}
	c.awaitStorageEvents(ctx, in.doc, news)
	return nil
}

// awaitStorageEvents waits until events have told of all that is in inpage/stored.js's news of a document.
func (c *Context) awaitStorageEvents(ctx context.Context, doc *document, news value.Value) {
	keyOf := func(item value.Value) storageKey {
		return storageKey{storageArea{doc.origin, true}, item.Get("key").Str()}
	}
	unheard := slices.Clone(news.Get("items").Items())
	present := map[storageKey]bool{}
	for _, item := range unheard {
		present[keyOf(item)] = true
	}
	removalDue := func() bool {
		for key := range c.stored.items {
			if key.area == (storageArea{doc.origin, true}) && !present[key] {
				return true
			}
		}
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, storageEventLimit)
	defer cancel()
	_ = c.await(ctx, func() bool {
		unheard = slices.DeleteFunc(unheard, func(item value.Value) bool {
			text, held := c.stored.items[keyOf(item)]
			return held == (item.Get("text").Kind() == value.String) && text == item.Get("text").Str()
		})
		return len(unheard) == 0 && (!news.Get("first").IsTrue() || !removalDue())
	})
	// What no event announces was stored before this Context began.
	c.update(func() {
		for _, item := range unheard {
			if _, held := c.stored.items[keyOf(item)]; !held {
				c.stored.set(keyOf(item), new(item.Get("text").Str()))
			}
		}
	})
}

func storageChanges(writes []*storageWrite) (changes []value.Change) {
	for _, w := range writes {
		root := witness.SessionStorage
		if w.area.Local {
			root = witness.LocalStorage
		}
		found := value.Diff(value.KeyPath(root, escape.ClipBytes(w.name, maxText)), w.before.value(), w.after.value())
		for _, change := range found[:min(len(found), maxEffects-len(changes))] {
			changes = append(changes, value.Change{Path: escape.ClipBytes(change.Path, maxText),
				Before: sized(change.Before), After: sized(change.After)})
		}
	}
	slices.SortStableFunc(changes, func(a, b value.Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes
}

// parseText reads a page's text as JSON where it can.
func parseText(text string) value.Value {
	if hasHugeNumber(text) {
		return value.Text(text)
	}
	return value.ParseOrText(text)
}

func sized(v value.Value) value.Value {
	if size := len(v.Plain()); size > maxChangeBytes {
		return value.Text(fmt.Sprintf("(%d bytes)", size))
	}
	return v
}
