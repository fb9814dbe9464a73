package drafted

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// ErrMasked is why a drafted check is not made, or a variable not filled in.
var ErrMasked = errors.New("it covers a masked value, which only the operator's own scenario may read")

// Screen makes a resolved check unobservable if it is an agent's and e has something masked in its reach. It reports
// whether it did.
func Screen(masker *mask.Masker, c *check.Check, e check.Evidence) bool {
	if !c.Drafted || !reveals(masker, *c, e) {
		return false
	}
	// Even an unobservable check shows what its path selects, so it gets one that selects nothing.
	nowhere, _ := value.ParsePath(value.KeyPath(value.KeyPath("", c.Path.Root()), "(masked)")) // both names are quoted
	*c = check.Check{Path: nowhere, Operator: check.Exists, Severity: c.Severity,
		Drafted: true}.Unobservable(fmt.Sprintf("%s %s: %v", c.Path, c.Operator, ErrMasked))
	return true
}

func reveals(masker *mask.Masker, c check.Check, e check.Evidence) bool {
	if other, err := value.ParsePath(c.Operand.Str()); err == nil && c.Operator == check.SameAs &&
		exposes(masker, other, false, e) {
		return true
	}
	return exposes(masker, c.Path, slices.Contains([]check.Operator{check.Count, check.Exists, check.Absent}, c.Operator), e)
}

// Exposes reports whether a path could read a masked value.
func Exposes(masker *mask.Masker, path value.Path, e check.Evidence) bool {
	return exposes(masker, path, false, e)
}

// exposes reports whether a path could read a masked value. With sizeOnly, it may count what holds one.
func exposes(masker *mask.Masker, path value.Path, sizeOnly bool, e check.Evidence) bool {
	root := path.Root()
	if root == check.ReplyRoot {
		return slices.ContainsFunc(e.Reply.Layers(), func(layer value.Value) bool {
			return differs(path, sizeOnly, value.ObjectOf(value.Field(root, layer)),
				value.ObjectOf(value.Field(root, masker.Reply(layer))))
		})
	}
	return slices.ContainsFunc(slices.Concat(e.Before, e.After, slices.Concat(e.Earlier...)), func(r witness.Reading) bool {
		raw := value.ObjectOf(value.Field(root, r.Value))
		return r.Name == root && (r.Secret || differs(path, sizeOnly, raw, masker.Value(raw)))
	})
}

// differs compares all that a path could reach, not what its filters pick, or the answer would depend on the secret.
func differs(path value.Path, sizeOnly bool, raw, masked value.Value) bool {
	if shown := path.Select(masked); path.Singular() && !shown.IsZero() {
		seen := path.Select(raw)
		return !value.Equal(seen, shown) && (!sizeOnly || shown.Len() == 0 || shown.Len() != seen.Len())
	}
	names := path.Names()
	if strings.Contains(path.String(), "$") { // a filter reaches the whole reading through it
		names = nil
	}
	for _, name := range names {
		if masked.Kind() != value.Object {
			break
		}
		if masked.Get(name).IsZero() {
			return !slices.Equal(raw.Keys(), masked.Keys())
		}
		raw, masked = raw.Get(name), masked.Get(name)
	}
	return !value.Equal(raw, masked)
}
