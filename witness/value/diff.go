package value

import (
	"regexp"
	"strconv"
)

// Change is one difference between two values. Before is absent for an addition, After for a removal.
type Change struct {
	Path   string `json:"path"`
	Before Value  `json:"before,omitzero"`
	After  Value  `json:"after,omitzero"`
}

// Diff lists the smallest parts in which two values differ, with paths that start at root.
func Diff(root string, before, after Value) []Change {
	return appendDiff(nil, root, before, after)
}

func appendDiff(changes []Change, path string, before, after Value) []Change {
	switch {
	case before.kind == Object && after.kind == Object:
		findBefore, findAfter := before.finder(), after.finder()
		for _, m := range before.members {
			changes = appendDiff(changes, KeyPath(path, m.Key), m.Value, findAfter(m.Key))
		}
		for _, m := range after.members {
			if findBefore(m.Key).IsZero() {
				changes = append(changes, Change{Path: KeyPath(path, m.Key), After: m.Value})
			}
		}
	case before.kind == List && after.kind == List:
		for i := range max(before.Len(), after.Len()) {
			changes = appendDiff(changes, IndexPath(path, i), before.item(i), after.item(i))
		}
	case !Equal(before, after):
		changes = append(changes, Change{path, before, after})
	}
	return changes
}

func (v Value) item(i int) Value {
	if i < 0 || i >= len(v.items) {
		return Value{}
	}
	return v.items[i]
}

var plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// KeyPath extends a path by an object's key.
func KeyPath(path, key string) string {
	switch {
	case !plainKey.MatchString(key):
		return path + "[" + Text(key).String() + "]"
	case path == "":
		return key
	default:
		return path + "." + key
	}
}

// IndexPath extends a path by a list's index.
func IndexPath(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }
