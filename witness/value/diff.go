package value

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/theory/jsonpath/spec"
)

// Change is one difference between two values. Before is absent for an addition, After for a removal.
// In Path, a row that was removed has the index that it had, and any other row the one that it has now.
type Change struct {
	Path   string `json:"path"`
	Before Value  `json:"before,omitzero"`
	After  Value  `json:"after,omitzero"`
	// Reordered marks a list whose unedited rows stand in another order.
	Reordered bool `json:"reordered,omitempty"`
}

// Diff lists the smallest parts in which two values differ, with paths that start at root. Rows are paired by MatchRows.
func Diff(root string, before, after Value) []Change {
	var changes []Change
	differ{root: root, found: func(change Change, _, _ spec.NormalizedPath) {
		changes = append(changes, change)
	}}.compare(before, after)
	return changes
}

// Located is a change with its place in both documents, which differ for a row that has shifted.
type Located struct {
	Change
	// was is nil for an added row, and now for a removed one.
	was, now spec.NormalizedPath
}

// Locate is Diff for two documents, whose keys are the roots of paths.
func Locate(before, after Value) []Located {
	var changes []Located
	differ{found: func(change Change, was, now spec.NormalizedPath) {
		changes = append(changes, Located{change, slices.Clone(was), slices.Clone(now)})
	}}.compare(before, after)
	return changes
}

// differ stands at one place of two values. Its places share memory with those of its siblings.
type differ struct {
	root     string
	was, now spec.NormalizedPath
	found    func(change Change, was, now spec.NormalizedPath)
}

func (d differ) into(was, now spec.NormalSelector) differ {
	d.was, d.now = append(d.was, was), append(d.now, now)
	return d
}

func (d differ) compare(before, after Value) {
	switch {
	case before.kind == Object && after.kind == Object:
		before, after, _ = withoutSharedStart(before, after)
		before, after = withoutSharedEnd(before, after, 0)
		before, after = before.opened(), after.opened()
		findBefore, findAfter := before.finder(), after.finder()
		for _, m := range before.Members() {
			d.into(spec.Name(m.Key), spec.Name(m.Key)).compare(m.Value, findAfter(m.Key))
		}
		for _, m := range after.Members() {
			if findBefore(m.Key).IsZero() {
				d.into(spec.Name(m.Key), spec.Name(m.Key)).compare(Value{}, m.Value)
			}
		}
	case before.kind == List && after.kind == List:
		d.compareRows(before, after)
	case !Equal(before, after):
		d.found(Change{Path: pathOf(d.root, d.now), Before: before, After: after}, d.was, d.now)
	}
}

func (d differ) compareRows(before, after Value) {
	oldOnes, newOnes := unsharedRows(before, after)
	oldRows, rows := oldOnes.rows, newOnes.rows
	matched, kept := matchRows(oldRows, rows, before, after), make([]bool, len(oldRows))
	for _, old := range matched {
		if old != NoRow {
			kept[old] = true
		}
	}
	for old, row := range oldRows {
		if !kept[old] {
			was := append(slices.Clip(d.was), spec.Index(oldOnes.indexes[old]))
			d.found(Change{Path: IndexPath(pathOf(d.root, d.now), oldOnes.indexes[old]), Before: row}, was, nil)
		}
	}
	// An edited row may move, as in a list that is sorted by the time of the last edit.
	var unedited []int
	for i, row := range rows {
		switch old := matched[i]; {
		case old == NoRow:
			now := append(slices.Clip(d.now), spec.Index(newOnes.indexes[i]))
			d.found(Change{Path: pathOf(d.root, now), After: row}, nil, now)
		case Equal(oldRows[old], row):
			unedited = append(unedited, old)
		default:
			d.into(spec.Index(oldOnes.indexes[old]), spec.Index(newOnes.indexes[i])).compare(oldRows[old], row)
		}
	}
	if !slices.IsSorted(unedited) {
		d.found(Change{Path: pathOf(d.root, d.now), Before: before, After: after, Reordered: true}, d.was, d.now)
	}
}

func pathOf(root string, place spec.NormalizedPath) string {
	for _, step := range place {
		switch step := step.(type) {
		case spec.Name:
			root = KeyPath(root, string(step))
		case spec.Index:
			root = IndexPath(root, int(step))
		}
	}
	return root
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
