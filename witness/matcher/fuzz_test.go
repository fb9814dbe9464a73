package matcher_test

import (
	"testing"
	"time"

	"crosscheck/witness/matcher"
	"crosscheck/witness/value"
)

func holdsMatcher(v value.Value) bool {
	found := matcher.IsMatcher(v)
	v.Map(func(_ string, child value.Value) value.Value {
		found = found || holdsMatcher(child)
		return child
	})
	return found
}

func FuzzMadeUpArgumentsKeepWhatWasGiven(f *testing.F) {
	f.Add(`{"a":{"$pattern":"(?i)^x[0-9]{2}\\u00e9"},"b":[1,{"c":null}]}`,
		`{"required":["z"],"properties":{"z":{"type":"integer","minimum":3}}}`)
	f.Add(`{"a":{"$gt":1,"$lte":"5"},"b":{"$type":"array"},"c":"text"}`,
		`{"properties":{"b":{"items":{"enum":["s"]}},"a":{"multipleOf":0}}}`)
	f.Add(`{"a":{"$contains":"x","$any":true}}`, `{"properties":{"a":{"minLength":9,"format":"date"}}}`)
	f.Fuzz(func(t *testing.T, expectedText, schemaText string) {
		expected := value.ParseOrText(expectedText)
		if matcher.Validate(expected) != nil || expected.Kind() != value.Object {
			return
		}
		if matcher.Matches(expected, value.Value{}) {
			t.Error("what is absent matches")
		}
		made, _ := matcher.MakeUp(expected, value.ParseOrText(schemaText), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))
		if _, err := value.Parse([]byte(made.String())); err != nil || made.Kind() != value.Object {
			t.Fatalf("%s is no JSON object: %v", made, err)
		}
		if matcher.IsMatcher(expected) {
			return
		}
		for _, given := range expected.Members() {
			if !holdsMatcher(given.Value) && !matcher.Matches(given.Value, given.Value) {
				t.Errorf("%s does not match itself", given.Value)
			}
			if kind := given.Value.Kind(); kind != value.List && kind != value.Object &&
				!value.Equal(given.Value, made.Get(given.Key)) {
				t.Errorf("%q was given as %s, and is sent as %s", given.Key, given.Value, made.Get(given.Key))
			}
		}
	})
}
