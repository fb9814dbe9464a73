package value_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness/value"
)

func values(depth int) *rapid.Generator[value.Value] {
	kinds := []*rapid.Generator[value.Value]{
		rapid.Just(value.Nil()), rapid.Map(rapid.Bool(), value.Boolean), rapid.Map(rapid.String(), value.Text),
		rapid.Map(rapid.StringMatching(`-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,24})?`), value.MustParse),
	}
	if depth == 0 {
		return rapid.OneOf(kinds...)
	}
	child := values(depth - 1)
	member := rapid.Custom(func(t *rapid.T) value.Member {
		return value.Field(rapid.OneOf(rapid.Just("a"), rapid.String()).Draw(t, "key"), child.Draw(t, "member"))
	})
	members := rapid.SliceOfNDistinct(member, 0, 3, func(m value.Member) string { return m.Key })
	return rapid.OneOf(rapid.OneOf(kinds...),
		rapid.Map(rapid.SliceOfN(child, 0, 3), func(items []value.Value) value.Value { return value.ListOf(items...) }),
		rapid.Map(members, func(members []value.Member) value.Value { return value.ObjectOf(members...) }))
}

func TestJSONRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := values(3).Draw(t, "v")
		if back, err := value.Parse([]byte(v.Indented())); err != nil || back.String() != v.String() || !value.Equal(back, v) {
			t.Fatalf("%s came back as %s, %v", v, back, err)
		}
	})
}

func TestDiffNamesPathsThatSelectItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root := func(label string) value.Value { return value.ObjectOf(value.Field("s", values(3).Draw(t, label))) }
		before, after := root("before"), root("after")
		changes := value.Diff("", before, after)
		if (len(changes) == 0) != value.Equal(before, after) {
			t.Fatalf("Diff gives %v, and Equal disagrees", changes)
		}
		for _, change := range changes {
			path, err := value.ParsePath(change.Path)
			if err != nil || !change.After.IsZero() && !value.Equal(path.Select(after), change.After) {
				t.Fatalf("%+v does not select its values: %v", change, err)
			}
		}
	})
}

func TestEqual(t *testing.T) {
	for pair, want := range map[string]bool{
		`[20, 20.00]`: true, `[1e2, 100]`: true, `[0, -0]`: true, `[{"a":1,"b":2}, {"b":2,"a":1}]`: true,
		`[1, "1"]`: false, `[0.3, 0.30000000000000001]`: false, `[[1,2], [2,1]]`: false,
		`[{"a":null}, {"b":null}]`: false, `[[], {}]`: false,
	} {
		if both := value.MustParse(pair).Items(); value.Equal(both[0], both[1]) != want {
			t.Errorf("Equal%s is not %t", pair, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "{", "[1,]", "1 2", "]", "NaN", `{"a"}`,
		strings.Repeat("[", 300) + strings.Repeat("]", 300)} {
		if v, err := value.Parse([]byte(text)); err == nil {
			t.Errorf("%.20q parsed as %.20s", text, v)
		}
	}
}

func TestSelect(t *testing.T) {
	state := value.MustParse(`{"s": {"z": null, "o": {"y": 1, "x": 2, "w": 3},
		"items": [{"price": 20.10}, {"price": 5}]}}`)
	for path, want := range map[string]string{
		"s.z": "null", "s.none.deeper": "absent", "s.items[-1].price": "5", "s.items[2]": "absent",
		"s.o.*": "[1,2,3]", "s..price": "[20.10,5]", "s.items[?@.price > 99]": "[]",
		"s.items[?@.price == 20.1].price": "[20.10]", "s.items[?@.price == 5.0].price": "[5]", `s.items[?@.price == "5"]`: "[]",
	} {
		if got := fmt.Sprint(value.MustPath(path).Select(state)); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	for _, text := range []string{"", "*", "[0]", "s.", "s[", "$..x"} {
		if _, err := value.ParsePath(text); err == nil {
			t.Errorf("%q is taken as a path", text)
		}
	}
}
