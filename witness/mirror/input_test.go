package mirror_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness/mirror"
	"crosscheck/witness/preflight"
	"crosscheck/witness/value"
)

func TestWhatClientsRefuseIsRewritten(t *testing.T) {
	for schema, want := range map[string]string{
		`null`: `{}`,
		`{"properties":{"a":true},"required":null}`:                                                `{"a":{}}`,
		`{"properties":{"a":{"type":"string","required":true,"x-mcp-header":"Account"}}}`:          `{"a":{"type":"string"}}`,
		`{"properties":{"a":{"$ref":"#/nowhere"},"b":{"type":"text","minimum":"1"}}}`:              `{"a":{},"b":{}}`,
		`{"properties":{"u[e]":{}},"required":["u[e]"]}`:                                           `{"u_e":{"description":"The page calls it \"u[e]\"."}},"required":["u_e"]`,
		`{"properties":{"a":{"type":["array","null"]},"b":{"const":{"type":"array"}}}}`:            `{"a":{"type":["array","null"],"items":{}},"b":{"const":{"type":"array"}}}`,
		`{"properties":{"a":{"items":[{"type":"number"},{"type":"number"}]}}}`:                     `{"a":{"description":"Its items, in order: number; number.","items":{"type":"number"}}}`,
		`{"properties":{"a":{"pattern":"^(?!x)"},"pattern":{"pattern":"^(?:a|b)$"}}}`:              `{"a":{"description":"It must match /^(?!x)/."},"pattern":{"pattern":"^(?:a|b)$"}}`,
		`{"$ref":"#/$defs/in","$defs":{"in":{"properties":{"a":{}},"required":["a"]}}}`:            `{"a":{}},"required":["a"]`,
		`{"$ref":"#in","$defs":{"x":{"$anchor":"in","properties":{"a":{}}}}}`:                      `{"a":{}}`,
		`{"type":"object","properties":{"next":{"$ref":"#"}}}`:                                     `{"next":{"type":"object"}}`,
		`{"allOf":[{"required":["a"]},{"properties":{"a":{"type":"string"},"b":{}}}]}`:             `{"a":{"type":"string"},"b":{}},"required":["a"]`,
		`{"oneOf":[{"properties":{"a":{"const":1}}},{"properties":{"a":{"const":2}}}]}`:            `{"a":{"anyOf":[{"const":1},{"const":2}]}}`,
		`{"anyOf":[{"required":["a","b"]},{"required":["a"]}]}`:                                    `{"a":{},"b":{}},"required":["a"]`,
		`{"if":{"required":["a"]},"then":{"properties":{"b":{"type":"string"}},"required":["b"]}}`: `{"b":{"type":"string"}}`,
	} {
		if got := mirror.InputOf(value.MustParse(schema)).Schema.String(); got != `{"type":"object","properties":`+want+`}` {
			t.Errorf("%s became %s", schema, got)
		}
	}
}

func TestMCPKeepsTheRootKeywordsThatRefuseNoGoodCall(t *testing.T) {
	const open = `{"type":"object","properties":{}}`
	const kept = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"a":{}},"additionalProperties":false,"$defs":{"b":{}}}`
	for page, want := range map[string]string{
		kept: kept,
		`{"$schema":"http://json-schema.org/draft-04/schema#"}`:        open,
		`{"patternProperties":{"^a":{}},"additionalProperties":false}`: open,
		`{"additionalProperties":{"type":"string"}}`:                   open,
	} {
		if got := mirror.InputOf(value.MustParse(page)).MCPSchema; !value.Equal(got, value.MustParse(want)) {
			t.Errorf("%s is mirrored as %s, not %s", page, got, want)
		}
	}
}

func TestOnlyDeclaredNamesAreMappedBack(t *testing.T) {
	input := mirror.InputOf(value.MustParse(`{"properties":{"u[e]":{},"free":{"type":"object"},"kids":{"items":{"$ref":"#"}}}}`))
	for given, want := range map[string]string{
		`{"u_e":1,"free":{"u_e":2},"other":3}`: `{"u[e]":1,"free":{"u_e":2},"other":3}`,
		`{"kids":[{"kids":[{"u_e":1}]}]}`:      `{"kids":[{"kids":[{"u[e]":1}]}]}`,
		`{"u[e]":1}`:                           `{"u[e]":1}`,
		`{"u[e]":1,"u_e":2}`:                   `{"u[e]":1,"u_e":2}`,
	} {
		if got := input.ForPage(value.MustParse(given)).String(); got != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestAHugeSchemaKeepsEveryArgument(t *testing.T) {
	var shared []string
	for i := range 40 {
		shared = append(shared,
			fmt.Sprintf(`"%d":{"properties":{"l":{"$ref":"#/$defs/%d"},"r":{"$ref":"#/$defs/%[2]d"}}}`, i, i+1))
	}
	got := mirror.InputOf(value.MustParse(`{"properties":{"tree":{"$ref":"#/$defs/0"},"city":{"type":"string","enum":[` +
		strings.Repeat(`"a town",`, 5000) + `"x"]},"n":{"minimum":1}},"$defs":{` + strings.Join(shared, ",") + `}}`)).Schema
	if keys := got.Get("properties").Keys(); len(got.String()) > 32<<10 || !slices.Equal(keys, []string{"tree", "city", "n"}) {
		t.Errorf("%d bytes, with %v", len(got.String()), keys)
	}
}

// sample draws a schema with a value that it takes. Every leaf of the value is a different string.
type sample struct {
	*rapid.T
	shared []string
	leaves int
}

var argumentName = rapid.OneOf(rapid.SampledFrom([]string{"", "a_b", "a[b]", "a b", "имя", "properties",
	"items", "$ref", "required"}),
	rapid.StringMatching(`(x{63})?[a-c\[\]]{1,3}`))

func (s *sample) object(depth int) (schema, data string) {
	var properties, members, names []string
	for _, name := range rapid.SliceOfNDistinct(argumentName, 1, 3, rapid.ID).Draw(s.T, "names") {
		name = value.Text(name).String()
		schema, data := s.part(depth - 1)
		properties, members, names = append(properties, name+":"+schema), append(members, name+":"+data), append(names, name)
	}
	schema = `{"type":"object","properties":{` + strings.Join(properties,
		",") + `},"required":[` + strings.Join(names, ",") + `]}`
	for _, keyword := range rapid.SliceOfN(rapid.SampledFrom([]string{"$ref", "allOf", "anyOf", "oneOf"}),
		0, 2).Draw(s.T, "wrappers") {
		if keyword == "$ref" {
			s.shared = append(s.shared, fmt.Sprintf(`"d%d":%s`, len(s.shared), schema))
			schema = fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, len(s.shared)-1)
		} else {
			schema = `{"` + keyword + `":[` + schema + `]}`
		}
	}
	return schema, "{" + strings.Join(members, ",") + "}"
}

func (s *sample) part(depth int) (schema, data string) {
	s.leaves++
	leaf := fmt.Sprintf(`"v%d"`, s.leaves)
	switch kind := rapid.IntRange(0, min(depth*5, 4)).Draw(s.T, "kind"); kind {
	case 0:
		return `{"const":` + leaf + `,"pattern":"^(?=v)"}`, leaf
	case 1:
		return `{"type":"array","const":[` + leaf + `]}`, "[" + leaf + "]"
	case 2, 3:
		schema, data = s.part(depth - 1)
		return fmt.Sprintf([]string{`{"type":"array","items":%s}`, `{"type":"array","prefixItems":[%s]}`}[kind-2],
			schema), "[" + data + "]"
	default:
		return s.object(depth)
	}
}

var safeName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// fill makes the one value that a sample's mirrored schema describes, as a client would, and refuses what clients do.
func fill(t *rapid.T, schema value.Value) value.Value {
	for _, keyword := range []string{"$ref", "oneOf", "allOf", "prefixItems", "pattern"} {
		if !schema.Get(keyword).IsZero() || schema.Get("type").Str() == "array" && schema.Get("items").Kind() != value.Object {
			t.Fatalf("clients refuse %s", schema)
		}
	}
	switch {
	case !schema.Get("const").IsZero():
		return schema.Get("const")
	case !schema.Get("anyOf").IsZero():
		return fill(t, schema.Get("anyOf").Items()[0])
	case !schema.Get("items").IsZero():
		return value.ListOf(fill(t, schema.Get("items")))
	}
	return schema.Get("properties").Map(func(name string, property value.Value) value.Value {
		if !safeName.MatchString(name) {
			t.Fatalf("clients refuse the name %q", name)
		}
		return fill(t, property)
	})
}

func TestACallThatFollowsTheMirrorReachesThePageWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &sample{T: t}
		schema, data := s.object(3)
		page := value.MustParse(schema).With("$defs", value.MustParse("{"+strings.Join(s.shared, ",")+"}"))
		input := mirror.InputOf(page)
		call := fill(t, input.Schema)
		compiled, err := preflight.Compile(input.Schema)
		if err != nil || compiled.Check(call) != nil || !input.Schema.Get("anyOf").IsZero() {
			t.Fatalf("%s became %s, which is invalid or refuses %s: %v", page, input.Schema, call, err)
		}
		if got := input.ForPage(call); !value.Equal(got, value.MustParse(data)) {
			t.Fatalf("%s: the page got %s, not %s", page, got, data)
		}
	})
}
