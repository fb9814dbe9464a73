package matcher_test

import (
	"testing"
	"time"

	"crosscheck/witness/matcher"
	"crosscheck/witness/value"
)

func TestMatches(t *testing.T) {
	for _, c := range [][3]string{ // what is expected, a value that meets it, and one that does not
		{`{"a":1}`, `{"a":1.0,"b":2}`, `{"a":"1"}`}, {`{}`, `{"a":1}`, `[]`}, {`[1,{"$any":true}]`, `[1,null]`, `[1,2,3]`},
		{`{"a":{"$any":true}}`, `{"a":null}`, `{}`}, {`null`, `null`, `0`}, {`{"$gt":1,"$lte":2}`, `2`, `1`},
		{`{"$gte":"5"}`, `5`, `"6"`},
		{`{"$lt":0}`, `-1`, `0`}, {`{"$contains":"ab"}`, `"cab"`, `["ab"]`}, {`{"$type":"object"}`, `{}`, `null`},
		{`{"$type":"array"}`, `[]`, `{}`},
		{`{"$pattern":"(?gi)^colou?r$"}`, `"COLOR"`, `"colors"`}, {`{"$pattern":"1"}`, `"21"`, `1`},
		{`{"$pattern":"(?y)b"}`, `"ba"`, `"ab"`},
		{`{"$pattern":"caf\\u00e9"}`, `"café"`, `"cafe"`}, {`{"$gt":1,"a":2}`, `{"$gt":1,"a":2}`, `3`},
	} {
		expected := value.MustParse(c[0])
		if err := matcher.Validate(expected); err != nil || !matcher.Matches(expected, value.MustParse(c[1])) ||
			matcher.Matches(expected, value.MustParse(c[2])) {
			t.Errorf("%s must take %s and not %s: %v", c[0], c[1], c[2], err)
		}
	}
}

func TestAMatcherThatCannotWorkIsRefused(t *testing.T) {
	for _, text := range []string{`{"a":[{"$regex":"x"}]}`, `{"$type":"integer"}`, `{"$pattern":"(?=x)"}`, `{"$pattern":1}`} {
		if matcher.Validate(value.MustParse(text)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestMadeUpValuesMeetTheMatcherAndTheSchema(t *testing.T) {
	for _, c := range [][3]string{ // matcher, schema, value
		{`{"$any":true}`, `{"type":"string","format":"date"}`, `"2026-03-01"`},
		{`{"$pattern":"(?i)^l"}`, `{"enum":["Small","Large"]}`, `"Large"`},
		{`{"$gt":2}`, `{"type":"integer","multipleOf":5}`, `5`}, {`{"$gt":0,"$lt":1}`, `{"type":"number"}`, `0.5`},
		{`{"$contains":"ab"}`, `{"type":"string","minLength":4}`, `"abxx"`},
		{`{"$type":"string"}`, `{"pattern":"^\\d{3}-[A-Z]$"}`, `"111-A"`},
		{`{"$type":"array"}`, `{"type":"array","items":{"type":"boolean"}}`, `[true]`},
		{`{"$any":true}`, `{"type":"object","required":["n"],"properties":{"n":{"type":"integer","minimum":3}}}`, `{"n":3}`},
	} {
		got, madeUp := matcher.MakeUp(value.MustParse(`{"v":`+c[0]+`,"kept":1}`),
			value.MustParse(`{"properties":{"v":`+c[1]+`}}`), time.Date(2026, 2, 28, 0, 0, 0, 0, time.UTC))
		if !value.Equal(got, value.MustParse(`{"v":`+c[2]+`,"kept":1}`)) || len(madeUp) != 1 {
			t.Errorf("%s in %s gives %s, making up %q; want %s", c[0], c[1], got, madeUp, c[2])
		}
	}
}
