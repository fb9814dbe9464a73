package judge

import (
	"fmt"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// nearestRow says which of a list's rows is most like the one that a contains asks for, and how it differs. It is empty
// if no row has anything in common with it.
func nearestRow(result witness.CheckResult) string {
	list, sought := result.Seen, result.Expected
	if !strings.HasPrefix(result.Rule, string(check.Contains)) || sought.Kind() != value.Object {
		return ""
	}
	sharedBy := map[string]int{}
	for _, row := range list.Items() {
		for _, m := range sought.Members() {
			if check.Includes(row.Get(m.Key), m.Value) {
				sharedBy[m.Key]++
			}
		}
	}
	at, best := 0, 0
	for i, row := range list.Items() {
		if score := likeness(row, sought, sharedBy); score > best {
			at, best = i, score
		}
	}
	if best == 0 {
		return ""
	}
	// A field may be secret by its neighbours, which the sentence leaves out.
	row, masker := list.Items()[at], mask.New()
	shownRow, shownWanted := masker.Value(row), masker.Value(sought)
	name, has, wanted := fmt.Sprintf("at [%d]", at), value.ObjectOf(), value.ObjectOf()
	var lacks []string
	for _, m := range sought.Members() {
		switch got := row.Get(m.Key); {
		case got.IsZero():
			lacks = append(lacks, m.Key)
		case !check.Includes(got, m.Value):
			has, wanted = has.With(m.Key, shownRow.Get(m.Key)), wanted.With(m.Key, shownWanted.Get(m.Key))
		}
	}
	if i := slices.IndexFunc(shownRow.Members(), isID); i >= 0 {
		name += " with " + brief(value.ObjectOf(shownRow.Members()[i]))
	}
	var differences []string
	if has.Len() > 0 {
		differences = append(differences, "has "+brief(has)+", expected "+brief(wanted))
	}
	if len(lacks) > 0 {
		differences = append(differences, "lacks "+escape.Clip(strings.Join(lacks, ", "), briefCharacters))
	}
	return "the nearest row, " + name + ", " + strings.Join(differences, ", and ")
}

func isID(m value.Member) bool { return value.ObjectOf(m).IsRow() }

// likeness scores what a row has of wanted. Its id outweighs all else, a value that no other row has counts for more,
// and a text that is nearly right counts a little. sharedBy counts the rows that have each of wanted's values.
func likeness(row, wanted value.Value, sharedBy map[string]int) (score int) {
	for _, m := range wanted.Members() {
		switch got := row.Get(m.Key); {
		case !check.Includes(got, m.Value):
			if isNearly(got, m.Value) {
				score++
			}
		case isID(m):
			score += 3 * wanted.Len()
		case sharedBy[m.Key] == 1:
			score += 3
		default:
			score += 2
		}
	}
	return score
}

// isNearly reports whether two scalars differ only in type or case, or one text goes on where the other ends.
func isNearly(got, want value.Value) bool {
	if got.IsZero() || got.Kind() >= value.List || want.Kind() >= value.List {
		return false
	}
	const shortest = 4
	a, b := strings.ToLower(strings.TrimSpace(got.Plain())), strings.ToLower(strings.TrimSpace(want.Plain()))
	return a == b || min(len(got.Str()), len(want.Str())) >= shortest && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
