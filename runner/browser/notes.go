package browser

import (
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// note is something that inpage/traces.js has seen a call do. A page can forge one, so none decides a verdict.
type note struct {
	// Owner is a call's mark, or -1 for the page's own repeating work.
	Owner      int64   `json:"owner"`
	OutOfSight string  `json:"outOfSight"`
	StorageKey *string `json:"storageKey"`
	// The rest is a write to IndexedDB. Key and Text are JSON, where they could be made that.
	Database string `json:"database"`
	Store    string `json:"store"`
	Key      string `json:"key"`
	Text     string `json:"text"`
	Removes  bool   `json:"removes"`
}

func (c *Context) takeNotes(notes []note) {
	for _, n := range notes {
		call := c.callByMark(uint64(max(0, n.Owner)))
		switch {
		case n.StorageKey != nil:
			c.noteStorageWriter(*n.StorageKey, call)
		case call == nil:
		case n.OutOfSight != "":
			call.effects.outOfSight = appendNew(call.effects.outOfSight, escape.ClipBytes(n.OutOfSight, 200))
		case len(call.effects.records) < maxEffects:
			call.effects.records = append(call.effects.records, n.change())
		}
	}
}

// noteStorageWriter learns that a key was written by a call's work, or with nil by the page's own.
func (c *Context) noteStorageWriter(key string, writer *Invocation) {
	open := c.marked
	if open == nil || len(open.effects.writers) >= maxEffects {
		return
	}
	if open.effects.writers == nil {
		open.effects.writers = map[string]*Invocation{}
	}
	if open.effects.writers[key] != open {
		open.effects.writers[key] = writer
	}
}

// storageWrites are the writes during the call that were its own, and those that its timers made during later calls.
func (i *Invocation) storageWrites() (writes []*storageWrite) {
	during := []*Invocation{i}
	for _, call := range i.context.calls {
		if call.serial > i.serial {
			during = append(during, call)
		}
	}
	for _, call := range during {
		for _, w := range call.effects.storage {
			if writer, known := call.effects.writers[w.name]; writer == i || !known && call == i {
				writes = append(writes, w)
			}
		}
	}
	return writes
}

// change is a write to IndexedDB. What a record held before is not read.
func (n note) change() value.Change {
	path := value.KeyPath(witness.IndexedDB, escape.ClipBytes(n.Database, 200))
	if n.Store != "" {
		path = value.KeyPath(path, escape.ClipBytes(n.Store, 200))
	}
	if key := value.ParseOrText(n.Key); n.Key != "" && key.Kind() != value.Object {
		path = value.KeyPath(path, escape.ClipBytes(key.Plain(), 200))
	}
	switch {
	case n.Removes:
		return value.Change{Path: path, Before: value.Text(notSeen)}
	case n.Text == "":
		return value.Change{Path: path, After: value.Text(notSeen)}
	default:
		return value.Change{Path: path, After: sized(parseText(n.Text))}
	}
}
