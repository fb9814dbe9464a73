package engine

import (
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// withoutDoubtfulTexts masks the texts of a scenario that its steps may yet show to be secrets: what is to be filled in,
// the arguments of tools that the page has not registered, what a check expects of a secret, and their echoes.
func (s *Session) withoutDoubtfulTexts(document value.Value) value.Value {
	// A masker of its own, since most of them will turn out to be ordinary.
	doubtful := mask.New()
	doubt := func(text string) string { doubtful.AddSecret(text); return text }
	for _, step := range scenarios.Flatten(s.Scenario.Steps, s.Scenario.Teardown) {
		for _, field := range step.Fields {
			doubtful.AddSecret(field.Text)
		}
		if _, registered := s.tool(step.Call); !registered {
			mapTexts(step.Args, doubt)
		}
	}
	eachCheck(document, func(path string, operands value.Value) {
		if s.readsSecret(path) {
			mapTexts(operands, doubt)
		}
	})
	return document.Map(func(section string, v value.Value) value.Value {
		if !slices.Contains([]string{"steps", "teardown", "expect", "expect_calls", "tools"}, section) {
			return v
		}
		return mapTexts(v, func(text string) string { return doubtful.Value(value.Text(text)).Str() })
	})
}

// readsSecret reports whether a path starts at a secret observer, or has a secret's name.
func (s *Session) readsSecret(path string) bool {
	underSecret := func(o scenarios.Observer) bool { return o.Secret && strings.HasPrefix(path, o.Name) }
	named := value.ObjectOf(value.Field(path, value.Text("sample")))
	return slices.ContainsFunc(s.Scenario.Observe, underSecret) || !value.Equal(mask.New().Value(named), named)
}

func eachCheck(v value.Value, visit func(path string, operands value.Value)) {
	if path := v.Get("path").Str(); path != "" {
		visit(path, v.With("path", value.Value{}).With("severity", value.Value{}).With("within", value.Value{}))
	}
	v.Map(func(_ string, child value.Value) value.Value { eachCheck(child, visit); return child })
}

// mapTexts changes each text in v that holds no reference.
func mapTexts(v value.Value, change func(text string) string) value.Value {
	if v.Kind() == value.String && !strings.Contains(v.Str(), "${") {
		return value.Text(change(v.Str()))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return mapTexts(child, change) })
}
