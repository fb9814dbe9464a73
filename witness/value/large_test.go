package value_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crosscheck/witness/value"
)

// Written as a page or a server may write them, and not as String does.
var oddTexts = []string{`"\u0041\/\ud800\"]}"`, "\"\xff,\"", `[ 1.50 , 1e2, -0 ]`, `{"b":1,"a":{"\n":[]}}`,
	`{}`, `[]`, `""`, `null`, `true`, `"\\"`,
	`9007199254740993`, `"` + strings.Repeat(`é\n`, 1500) + `"`, `[` + strings.Repeat(`0,`, 2500) + `1]`}

// largePair makes a large document, and one that differs from it in a few children.
func largePair(t *rapid.T) (before, after string) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	shape, keyed := rapid.IntRange(0, 3).Draw(t, "shape"), rapid.Bool().Draw(t, "keyed")
	child := func(i int) string {
		odd := oddTexts[random.IntN(len(oddTexts)-2)]
		if random.IntN(200) == 0 {
			odd = oddTexts[random.IntN(len(oddTexts))]
		}
		return []string{fmt.Sprintf(`{"id":%d,"n":%d,"odd":%s}`, i, random.IntN(9), odd),
			fmt.Sprintf(`{"name":"row %d","n":%d}`, i%700, random.IntN(9)),
			`["the same in every row"]`, odd}[shape]
	}
	var children []value.Member
	for size := 0; size < 40<<10; {
		text := child(len(children))
		children, size = append(children, value.Field(fmt.Sprintf(`"k\u00e9%d":`, len(children)), value.Text(text))),
			size+len(text)+1
	}
	write := func() string {
		texts := make([]string, len(children))
		for i, m := range children {
			if texts[i] = m.Value.Str(); keyed {
				texts[i] = m.Key + texts[i]
			}
		}
		if keyed {
			return `{"s": {"v":1, "rows":{` + strings.Join(texts, ",") + `}}}`
		}
		return `{"s": {"v":1, "rows":[` + strings.Join(texts, ", ") + `]}}`
	}
	before = write()
	for _, edit := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 3).Draw(t, "edits") {
		switch i, j := random.IntN(len(children)), random.IntN(len(children)); edit {
		case 0:
			children[i].Value = value.Text(child(i))
		case 1:
			children = slices.Delete(children, i, i+1)
		case 2:
			children = slices.Insert(children, i, value.Field(`"new":`, value.Text(child(j))))
		case 3:
			children[i], children[j] = children[j], children[i]
		default:
			children = slices.Insert(children, i, children[j]) // in an object, a duplicate key
		}
	}
	return before, write()
}

func bothForms(t *rapid.T, text string) (inParts, whole value.Value) {
	inParts, err := value.Parse([]byte(text))
	whole, wholeErr := value.ParseWhole([]byte(text))
	if err != nil || wholeErr != nil || !inParts.InParts() || whole.InParts() {
		t.Fatalf("the two forms were not made: %v, %v", err, wholeErr)
	}
	return inParts, whole
}

// describe writes all that the methods of a value tell.
func describe(out *strings.Builder, v value.Value) {
	out.WriteString(v.Kind().String() + strconv.Itoa(v.Len()) + v.Str() + strings.Join(v.Keys(), ",") + "(")
	for _, item := range v.Items() {
		describe(out, item)
	}
	for i, m := range v.Members() {
		if describe(out, m.Value); i%500 == 0 {
			out.WriteString(v.Get(m.Key).String())
		}
	}
	out.WriteString(")")
}

func TestLargeValueReadsAsAWholeOneDoes(t *testing.T) {
	var paths []value.Path
	for _, text := range []string{"s.rows[-1]", "s.rows[-99999][*]", "s.rows[900].n", "s.rows[*].odd",
		"s.rows[?@.n > 7]", "s.rows[?@.n == $.s.v].id", "s.rows[3:900:400]",
		"s.rows[?@.odd == 9007199254740992]", "s.rows[?@.n == 3].*", `s.rows["ké77"]`, "s..b",
		"s.rows[*].odd[1,0]", "s.none[*]"} {
		paths = append(paths, value.MustPath(text))
	}
	var blank func(string, value.Value) value.Value
	blank = func(key string, v value.Value) value.Value {
		if key == "n" || v.Kind() == value.Null {
			return value.Value{}
		}
		return v.Map(blank)
	}
	rapid.Check(t, func(t *rapid.T) {
		_, text := largePair(t)
		path := rapid.SampledFrom(paths).Draw(t, "path")
		use := rapid.SampledFrom([]func(value.Value) value.Value{path.Select, path.Select, path.Without, value.Value.Sorted,
			func(v value.Value) value.Value { return blank("", v) },
			func(v value.Value) value.Value { return v.Get("s").Get("rows").With("ké5", value.Nil()) },
			func(v value.Value) value.Value { return v },
		}).Draw(t, "use")
		tell := func(v value.Value) string {
			var out strings.Builder
			v = use(v)
			describe(&out, v)
			return out.String() + v.String()
		}
		inParts, whole := bothForms(t, text)
		if tell(inParts) != tell(whole) || !value.Equal(inParts, whole) {
			t.Fatal("the two forms differ")
		}
	})
}

func TestPlainStartIsTheStartOfPlain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, n := values(3).Draw(t, "v"), rapid.IntRange(0, 40).Draw(t, "n")
		if rapid.IntRange(0, 9).Draw(t, "large") == 0 {
			text, _ := largePair(t)
			v, n = value.ListOf(v, value.MustParse(text)), n*200
		}
		first := func(text string) string { return string([]rune(text)[:min(n+1, utf8.RuneCountInString(text))]) }
		if got, want := first(v.PlainStart(n)), first(v.Plain()); got != want {
			t.Fatalf("it starts with %s, want %s", got, want)
		}
	})
}

func TestLargeValuesDifferAsWholeOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, second := largePair(t)
		before, wholeBefore := bothForms(t, first)
		after, wholeAfter := bothForms(t, second)
		want := value.Diff("", wholeBefore, wholeAfter)
		for _, old := range []value.Value{before, wholeBefore} {
			if got := value.Diff("", old, after); fmt.Sprint(got) != fmt.Sprint(want) ||
				value.Equal(old, after) != (len(want) == 0) {
				t.Fatalf("the changes are %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	})
}

func TestChangesFarApartInALongList(t *testing.T) {
	rows := make([]string, 40_000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d}`, i)
	}
	list := func(rows ...[]string) value.Value {
		return value.MustParse("[" + strings.Join(slices.Concat(rows...), ",") + "]")
	}
	edited := list(rows[:5], rows[6:20_000], []string{`{"id":20000,"n":1}`}, rows[20_001:39_000], []string{"7"}, rows[39_000:])
	want := `[{[5] {"id":5} absent false} {[19999].n absent 1 false} {[38999] absent 7 false}]`
	if got := fmt.Sprint(value.Diff("", list(rows), edited)); got != want {
		t.Errorf("the changes are %.300s", got)
	}
	if got := value.Diff("", list(rows), list(rows[1:], rows[:1])); len(got) != 1 || !got[0].Reordered {
		t.Errorf("a moved row gives %.300s", fmt.Sprint(got))
	}
}

func TestLargeValueIsRefusedAsASmallOneIs(t *testing.T) {
	padding := `"` + strings.Repeat("x", 40<<10) + `"`
	nested := func(levels int) string { return strings.Repeat("[", levels) + padding + strings.Repeat("]", levels) }
	for _, text := range []string{padding + " 1", "[" + padding + ",]", "[" + padding, padding[1:],
		strings.Repeat(" ", 40<<10)} {
		if _, err := value.Parse([]byte(text)); err == nil {
			t.Errorf("%.9q…%q was parsed", text, text[len(text)-5:])
		}
	}
	for levels, want := range map[int]error{value.MaxDepth: nil, value.MaxDepth + 1: value.ErrTooDeep,
		100_000: value.ErrTooDeep} {
		if _, err := value.Parse([]byte(nested(levels))); !errors.Is(err, want) {
			t.Errorf("%d levels give %.80v", levels, err)
		}
	}
	if v := value.MustParse(strings.Repeat(" ", 40<<10) + "[7]"); v.String() != "[7]" {
		t.Errorf("a small value in much space is %s", v)
	}
}

func TestDuplicateKeysInALargeValue(t *testing.T) {
	v := value.MustParse(`{"a":1,"z":0,"\u0061":[` + strings.Repeat(`[{"b":1,"c":2,"b":3}],`, 3000) + "0]}")
	if want := `{"a":[` + strings.Repeat(`[{"b":3,"c":2}],`, 3000) + `0],"z":0}`; v.String() != want {
		t.Errorf("it is read as %.80s", v)
	}
}

func TestMemberOfAnObjectWithManyKeys(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, `"k\"%d":{"inner":%d},`, i, i)
	}
	v := value.MustParse("{" + text.String() + `"last":[` + strings.Repeat("0,", 5000) + "0]}")
	if got := fmt.Sprint(v.Get(`k"19000`), v.Get("inner"), v.Get("last").Len()); got != `{"inner":19000} absent 5001` {
		t.Errorf("got %s", got)
	}
}

func TestReadingsThatDifferLittleShareTheirMemory(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	rows := make([]string, 20_000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"name":"Item %d","tags":["new","sale"]}`, i, i)
	}
	start, readings := heap(), make([]value.Value, 20)
	for n := range readings {
		rows[n*900] = `{"sold":true}`
		readings[n] = value.MustParse("[" + strings.Join(rows, ",") + "]")
	}
	if used, size := heap()-start, len(readings[0].String()); used > 3*size {
		t.Errorf("%d readings of %d bytes take %d", len(readings), size, used)
	}
	runtime.KeepAlive(rows)
}
