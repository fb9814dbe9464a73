package mirror

import (
	"slices"

	"crosscheck/witness/value"
)

// The functions here combine schemas that have been rewritten.

// both returns one schema that takes whatever a and b both take. Where they have one keyword, a's holds.
func both(a, b value.Value) value.Value {
	for _, theirs := range b.Members() {
		ours := a.Get(theirs.Key)
		switch {
		case ours.IsZero():
			ours = theirs.Value
		case theirs.Key == "properties":
			for _, property := range theirs.Value.Members() {
				ours = ours.With(property.Key, both(ours.Get(property.Key).Or(value.ObjectOf()), property.Value))
			}
		case theirs.Key == "items":
			ours = both(ours, theirs.Value)
		case theirs.Key == "required" || theirs.Key == "anyOf":
			ours = value.ListOf(distinct(slices.Concat(ours.Items(), theirs.Value.Items()))...)
		}
		a = a.With(theirs.Key, ours)
	}
	return a
}

// either returns a schema that takes what any of them takes.
func either(schemas []value.Value) value.Value {
	if schemas = distinct(schemas); len(schemas) == 1 {
		return schemas[0]
	}
	return value.ObjectOf(value.Field("anyOf", value.ListOf(schemas...)))
}

func distinct(values []value.Value) []value.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v value.Value) bool {
		text := v.String()
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

func withRequired(schema value.Value, names []value.Value) value.Value {
	if len(names) == 0 {
		return schema
	}
	return schema.With("required", value.ListOf(distinct(slices.Concat(schema.Get("required").Items(), names))...))
}

// flatten moves the arguments of a schema's choices into the schema itself. One that every choice requires is required.
func flatten(schema value.Value) value.Value {
	choices := schema.Get("anyOf").Items()
	if len(choices) == 0 {
		return schema
	}
	choices = slices.Clone(choices)
	for i, choice := range choices {
		choices[i] = flatten(choice)
	}
	always := choices[0].Get("required").Items()
	for _, choice := range choices[1:] {
		required := requiredBy(choice)
		always = slices.DeleteFunc(slices.Clone(always), func(name value.Value) bool {
			return !slices.Contains(required, name.Str())
		})
	}
	return withRequired(withOptional(schema.With("anyOf", value.Value{}), choices), always)
}

// withOptional adds the arguments of branches that may or may not apply.
func withOptional(schema value.Value, branches []value.Value) value.Value {
	var names []string
	forms := map[string][]value.Value{}
	for _, branch := range branches {
		for _, property := range flatten(branch).Get("properties").Members() {
			if forms[property.Key] == nil {
				names = append(names, property.Key)
			}
			forms[property.Key] = append(forms[property.Key], property.Value)
		}
	}
	for _, name := range names {
		properties := schema.Get("properties").Or(value.ObjectOf())
		own := properties.Get(name)
		switch {
		case own.Len() == 0:
			own = either(forms[name])
		case slices.ContainsFunc(forms[name], hasParts):
			own = either(append([]value.Value{own}, forms[name]...))
		}
		schema = schema.With("properties", properties.With(name, own))
	}
	return schema
}

func hasParts(schema value.Value) bool {
	return schema.Get("properties").Len() > 0 || schema.Get("items").Len() > 0 ||
		slices.ContainsFunc(choicesOf(schema), hasParts)
}
