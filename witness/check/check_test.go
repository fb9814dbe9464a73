package check_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/value"
)

// state is a reading of s: JSON, "" for absent, or "?" for unavailable.
func state(text string) witness.Observation {
	reading := witness.Reading{Name: "s"}
	if text == "?" {
		reading.Unavailable = "it is down"
	} else if text != "" {
		reading.Value = value.MustParse(text)
	}
	return witness.Observation{reading}
}

func TestOperators(t *testing.T) {
	for _, c := range []struct {
		path            string
		operator        check.Operator
		operand, before string
		holds, breaks   []string
	}{
		{"s", check.Equals, "20.00", "", []string{"20"}, []string{`"20"`, "20.000000000000000001", ""}},
		{"s", check.Equals, "null", "", []string{"null"}, []string{""}},
		{"s", check.NotEquals, "1", "", []string{`"1"`}, []string{"1.0"}},
		{"s.a", check.Exists, "true", "", []string{`{"a":null}`}, []string{"{}", ""}},
		{"s[?@ > 1]", check.Absent, "true", "", []string{"[1]", "[]"}, []string{"[2]"}},
		{"s", check.Contains, `"a"`, "", []string{`"cat"`, `["a"]`, `{"a":0}`}, []string{`["cat"]`, "1", ""}},
		{"s", check.Contains, `{"a":1}`, "", []string{`[{"a":1,"b":2}]`}, []string{`[{"a":2}]`}},
		{"s", check.Count, "0", "", []string{"[]", "{}"}, []string{"[1]", "null", ""}},
		{"s", check.Unchanged, "true", "[1]", []string{"[1.0]"}, []string{"[]", ""}},
		{"s", check.Changed, "true", "[1]", []string{"[1, 1]", ""}, []string{"[1.0]"}},
		{"s", check.ChangedBy, "0.2", "0.1", []string{"0.3"}, []string{"0.30000000000000004", `"0.3"`}},
		{"s", check.ChangedBy, "1", "", []string{"1"}, []string{""}},
		{"s", check.AtLeast, "2", "", []string{"2", "10"}, []string{"1.99", `"3"`, ""}},
		{"s", check.AtMost, "2", "", []string{"2", "-3"}, []string{"10", "null", ""}},
		{"s", check.Matches, `"^ab"`, "", []string{`"abc"`}, []string{`"cab"`, ""}},
		{"s.a", check.SameAs, `"s.b"`, "", []string{`{"a":1,"b":1.0}`}, []string{`{"a":1}`, "{}"}},
	} {
		made := check.Check{Path: value.MustPath(c.path), Operator: c.operator, Operand: value.MustParse(c.operand)}
		for want, readings := range map[witness.Outcome][]string{witness.Held: c.holds,
			witness.Breached: c.breaks, witness.Unobserved: {"?"}} {
			for _, after := range readings {
				if got := made.Evaluate(check.Evidence{Before: state(c.before), After: state(after)}).Outcome; got != want {
					t.Errorf("%s %s on %q is %s, want %s", c.path, made.Rule(), after, got, want)
				}
			}
		}
		if made.Relative() &&
			made.Evaluate(check.Evidence{Before: state("?"), After: state(c.holds[0])}).Outcome != witness.Unobserved {
			t.Errorf("%s is decided with no earlier reading", made.Rule())
		}
	}
}

// watch shows a check one reading a second, and returns its outcome with the number of readings that it took.
func watch(made check.Check, readings []string) (witness.Outcome, int) {
	made.Path, made.Operand, made.Within = value.MustPath("s"), value.Int(1), 2*time.Second
	w := check.NewWatch(made, time.Minute)
	for i, reading := range readings {
		if w.See(time.Duration(i)*time.Second, check.Evidence{Before: state("0"), After: state(reading)}, check.Pending{}) {
			return w.Result().Outcome, i + 1
		}
	}
	return w.Result().Outcome, len(readings)
}

func TestWatch(t *testing.T) {
	equals, unchanged := check.Check{Operator: check.Equals}, check.Check{Operator: check.Unchanged}
	for _, c := range []struct {
		made     check.Check
		readings []string
		want     witness.Outcome
	}{
		{equals, []string{"1"}, witness.Held},
		{equals, []string{"0", "?", "1"}, witness.Held},
		{equals, []string{"0", "0", "0"}, witness.Breached},
		{equals, []string{"0", "0", "?"}, witness.Unobserved},
		{unchanged, []string{"0", "0", "0"}, witness.Held},
		{unchanged, []string{"0", "1"}, witness.Breached},
		{unchanged, []string{"0", "0"}, witness.NotRun},
		{unchanged, []string{"0", "?", "?", "?", "?"}, witness.Unobserved},
		{check.Check{Operator: check.Equals, HoldsFor: time.Second}, []string{"0", "1", "0"}, witness.Breached},
	} {
		if got, took := watch(c.made, c.readings); got != c.want || took != len(c.readings) {
			t.Errorf("%s on %q is %s after %d, want %s after all", c.made.Operator, c.readings, got, took, c.want)
		}
	}
}

func TestAWatchEndsAndDecidesOnlyOnARealReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := check.Check{Operator: rapid.SampledFrom(check.Operators).Draw(t, "operator")}
		readings := rapid.SliceOfN(rapid.SampledFrom([]string{"0", "1", "", "?"}), 8, 8).Draw(t, "readings")
		if got, took := watch(made, readings); got == witness.NotRun || readings[took-1] == "?" && got != witness.Unobserved {
			t.Fatalf("it is %s after %d readings", got, took)
		}
	})
}

func TestWhatMovesByItselfIsNoChange(t *testing.T) {
	read := func(text string, volatile bool) witness.Observation {
		return witness.Observation{{Name: "s", Value: value.MustParse(text), Ignore: []string{"s.at"}, Volatile: volatile}}
	}
	for _, c := range []struct {
		path, after string
		volatile    bool
		want        witness.Outcome
	}{
		{"s", `{"n": 2, "at": 2}`, false, witness.Held},
		{"s", `{"n": 1, "at": 2}`, false, witness.Breached},
		{"s.*", `{"n": 1, "at": 2}`, false, witness.Breached},
		{"s.at", `{"n": 1, "at": 2}`, false, witness.Unobserved},
		{"s", `{"n": 2, "at": 2}`, true, witness.Unobserved},
	} {
		made := check.Check{Path: value.MustPath(c.path), Operator: check.Changed}
		if got := made.Evaluate(check.Evidence{Before: read(`{"n": 1, "at": 1}`, c.volatile),
			After: read(c.after, c.volatile)}).Outcome; got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
}

func TestAChangeIsInWhatThePathSelects(t *testing.T) {
	const keyed = `{"items": [{"key": "a", "n": 1}]}`
	for _, c := range []struct {
		path, before, after string
		operator            check.Operator
		want                witness.Outcome
	}{
		{"s.*", `{"a": 1, "b": 2}`, `{"b": 2, "a": 1}`, check.Changed, witness.Breached},
		{"s.*", `{"a": 1, "b": 2}`, `{"b": 2, "a": 1}`, check.Unchanged, witness.Held},
		{"s.*", `{"a": 1, "b": 2}`, `{"b": 1, "a": 2}`, check.Unchanged, witness.Breached},
		{"s..n", `[{"a": {"n": 1}, "b": {"n": 2}}]`, `[{"b": {"n": 2}, "a": {"n": 1}}]`, check.Changed, witness.Breached},
		{"s.*", `[1, 2]`, `[2, 1]`, check.Changed, witness.Held},
		{"s.at", `{"at": 1}`, `{}`, check.Changed, witness.Unobserved},
		{"s", `{"at": 1}`, `{"at": 2, "n": 1}`, check.Changed, witness.Held},
		{"s", `{"at": 1, "n": 1}`, `{"at": 2}`, check.Changed, witness.Held},
		{"s.items[?@.key == 'a']", keyed, `{"items": []}`, check.Changed, witness.Unobserved},
		{"s.items[?@.key != 'a']", `{"items": []}`, keyed, check.Changed, witness.Breached},
	} {
		read := func(text string) witness.Observation {
			return witness.Observation{{Name: "s", Value: value.MustParse(text), Ignore: []string{"s.at", "s.items[*].key"}}}
		}
		made := check.Check{Path: value.MustPath(c.path), Operator: c.operator}
		if got := made.Evaluate(check.Evidence{Before: read(c.before), After: read(c.after)}).Outcome; got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
}
