package browser

import (
	"fmt"
	"maps"
	"slices"

	"crosscheck/witness/value"
)

const (
	maxMirrorBytes = 16 << 20
	// A changed value past this size is reported by its size.
	maxChangeBytes = 16 << 10
)

type storageArea struct {
	Key   string `json:"storageKey"`
	Local bool   `json:"isLocalStorage"`
}

type storageKey struct {
	area storageArea
	name string
}

// storageWrite is the net change to one key. A nil text is an absent one.
type storageWrite struct {
	storageKey
	before, after *string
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
		event.Before = new("(not seen)")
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
		(*writes)[i].after = event.After
	} else if len(*writes) < maxEffects {
		*writes = append(*writes, &storageWrite{key, event.Before, event.After})
	}
}

func (c *Context) onStorageCleared(s *session, event storageEvent) {
	var names []string
	for key := range maps.Keys(c.stored.items) {
		if key.area == event.Area {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		c.onStorageItem(s, storageEvent{Area: event.Area, Name: name})
	}
}

func storageChanges(writes []*storageWrite) (changes []value.Change) {
	parse := func(text *string) value.Value {
		if text == nil {
			return value.Value{}
		}
		return value.ParseOrText(*text)
	}
	for _, w := range writes {
		root := "sessionStorage"
		if w.area.Local {
			root = "localStorage"
		}
		found := value.Diff(value.KeyPath(root, clip(w.name, maxText)), parse(w.before), parse(w.after))
		for _, change := range found[:min(len(found), maxEffects-len(changes))] {
			changes = append(changes, value.Change{Path: clip(change.Path, maxText), Before: sized(change.Before), After: sized(change.After)})
		}
	}
	return changes
}

func sized(v value.Value) value.Value {
	if size := len(v.Plain()); size > maxChangeBytes {
		return value.Text(fmt.Sprintf("(%d bytes)", size))
	}
	return v
}
