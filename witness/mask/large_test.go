package mask

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness/value"
)

const lateSecret = "plum-tart-recipe"

var planted = []string{`"` + lateSecret + `"`, `"see \u0070lum-tart-recipe"`, `"[\"\\u0070lum-tart-recipe\"]"`,
	`{"` + lateSecret + `":1}`, `"abc"`, `"plum-tart-r…"`,
	`{"password":"open sesame 42"}`, `"it was open sesame 42"`, `4242424242424242`,
	`{"name":"password","value":"x"}`, `["password","aB3dE5gH7jK9mN1pQ3"]`,
	`"aB3dE5gH7jK9mN1pQ3x"`, `{"number":"1234"}`, `"` + strings.Repeat("words ", 1000) + `token=s3cr3t-v4lue"`,
	`"` + strings.Repeat("words ", 1000) + lateSecret + `"`}

// built returns v as if it had been made by hand, with nothing in parts.
func built(v value.Value) value.Value {
	var items []value.Value
	var members []value.Member
	for key, child := range v.All() {
		items, members = append(items, built(child)), append(members, value.Field(key, child))
	}
	switch v.Kind() {
	case value.List:
		return value.ListOf(items...)
	case value.Object:
		for i := range members {
			members[i].Value = items[i]
		}
		return value.ObjectOf(members...)
	case value.String:
		return value.Text(v.Str())
	default:
		return v
	}
}

func TestLargeValueIsMaskedAsASmallOneIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := make([]string, 400)
		for i := range rows {
			rows[i] = fmt.Sprintf(`{"id":%d,"note":"%s"}`, i, strings.Repeat("plain ", 12))
		}
		keys := make([]string, len(rows))
		for range rapid.IntRange(1, 4).Draw(t, "count") {
			at := rapid.IntRange(1, len(rows)-1).Draw(t, "at")
			rows[at] = rapid.SampledFrom(planted).Draw(t, "planted")
			keys[at] = rapid.SampledFrom([]string{"", "value", "number", lateSecret, "[masked]"}).Draw(t, "key")
		}
		document := func(name string, first string) value.Value {
			members := slices.Clone(rows)
			for i := range members {
				members[i] = fmt.Sprintf(`%q:%s`, keys[i], rows[i])
				if keys[i] == "" {
					members[i] = fmt.Sprintf(`"k%d":%s`, i, rows[i])
				}
			}
			members[0] = `"name":"` + first + `","long":"` + strings.Repeat(" ", 5000) + `"`
			list := "[" + strings.Join(rows, ",") + "]"
			return value.MustParse(fmt.Sprintf(`{%q:%s}`, name,
				rapid.SampledFrom([]string{list, "{" + strings.Join(members, ",") + "}",
					value.Text(list).String()}).Draw(t, "form")))
		}
		// The same parts come again under other names, and after secrets are added.
		large, small := New(), New()
		for range 3 {
			v := document(rapid.SampledFrom([]string{"rows", "ids", "session", "card"}).Draw(t, "name"),
				rapid.SampledFrom([]string{"a", "pin"}).Draw(t, "first"))
			whole := built(v)
			if Deep(large, v).String() != Deep(small, whole).String() || large.Reply(v).String() != small.Reply(whole).String() {
				t.Fatal("the two forms are masked differently")
			}
			secret := rapid.SampledFrom([]string{lateSecret, "abc", ""}).Draw(t, "secret")
			large.AddSecret(secret)
			small.AddSecret(secret)
		}
	})
}

func TestASecretLearnedLateIsFoundInAPartThatWasClean(t *testing.T) {
	m := New()
	for _, secret := range []string{lateSecret, "abc"} {
		v := value.MustParse("[" + strings.Repeat(`{"note":"plain words"},`, 3000) + `"` + secret + `"]`)
		if !strings.Contains(Deep(m, v).String(), secret) || !strings.Contains(m.Reply(v).String(), secret) {
			t.Fatalf("%s is masked before it is a secret", secret)
		}
		if m.AddSecret(secret); strings.Contains(Deep(m, v).String()+m.Reply(v).String(), secret) {
			t.Errorf("%s shows", secret)
		}
	}
}
