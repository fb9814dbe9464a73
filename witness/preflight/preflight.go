// Package preflight checks a call's arguments against a tool's live schema.
package preflight

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Schema is a compiled input schema. The zero Schema accepts any object.
type Schema struct {
	source   value.Value
	compiled *jsonschema.Schema
}

// Compile reads a tool's schema. It follows no $ref outside the schema itself.
// With an error it still returns a Schema, which checks all that it could make sense of.
func Compile(source value.Value) (Schema, error) {
	if source.Kind() != value.Object {
		return Schema{}, nil
	}
	compiled, err := compile(source)
	if err != nil {
		compiled, _ = compile(salvage(source))
	}
	return Schema{source, compiled}, err
}

func compile(source value.Value) (*jsonschema.Schema, error) {
	const location = "mem:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, source.Native()); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// salvage keeps the required list and each property that is a valid schema by itself.
func salvage(source value.Value) value.Value {
	kept := value.ObjectOf(value.Field("properties",
		source.Get("properties").Map(func(_ string, property value.Value) value.Value {
			for _, candidate := range []value.Value{property, property.With("required", value.Value{})} {
				if _, err := compile(candidate); err == nil {
					return candidate
				}
			}
			return value.ObjectOf()
		})))
	if source.Get("required").Kind() == value.List {
		kept = kept.With("required", source.Get("required"))
	}
	return kept
}

// A JavaScript pattern that Go cannot read, such as a lookahead, must not refuse a good call.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if compiled, err := regexp.Compile(pattern); err == nil {
		return compiled, nil
	}
	return regexp.MustCompile(""), nil
}

// Check returns an error that names each bad argument and what is allowed.
func (s Schema) Check(arguments value.Value) error {
	const mostProblems = 5
	if arguments.Kind() != value.Object {
		return fmt.Errorf("the arguments must be an object, not a %s", arguments.Kind())
	}
	if s.compiled == nil {
		return nil
	}
	err := s.compiled.Validate(arguments.Native())
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	problems := s.explain(invalid, arguments)
	slices.Sort(problems)
	problems = slices.Compact(problems)
	return errors.New(strings.Join(problems[:min(len(problems), mostProblems)], "; "))
}

var english = message.NewPrinter(language.English)

func (s Schema) explain(e *jsonschema.ValidationError, arguments value.Value) []string {
	path, given := locate(arguments, e.InstanceLocation)
	subject := "argument " + path
	if path == "" {
		subject = "the arguments"
	}
	if allowed := allowedValues(e); allowed != nil {
		return []string{fmt.Sprintf("%s is %s, which is not allowed; %s", subject, brief(given), suggest(given, allowed))}
	}
	var problems []string
	switch failure := e.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range failure.Missing {
			problems = append(problems, "argument "+value.KeyPath(path, name)+" is required"+s.renamed(path, name, given))
		}
	case *kind.AdditionalProperties:
		for _, name := range failure.Properties {
			problems = append(problems, "argument "+value.KeyPath(path, name)+" is not known"+s.nearestProperty(path, name))
		}
	case *kind.Type:
		problems = append(problems,
			fmt.Sprintf("%s is %s, but must be of type %s", subject, brief(given), strings.Join(failure.Want, " or ")))
	case *kind.Minimum:
		problems = append(problems,
			fmt.Sprintf("%s is %s; the nearest allowed value is the minimum, %s", subject, brief(given), decimal(failure.Want)))
	case *kind.Maximum:
		problems = append(problems,
			fmt.Sprintf("%s is %s; the nearest allowed value is the maximum, %s", subject, brief(given), decimal(failure.Want)))
	default:
		for _, cause := range e.Causes {
			problems = append(problems, s.explain(cause, arguments)...)
		}
		if problems == nil {
			problems = append(problems, subject+": "+escape.Clip(failure.LocalizedString(english), 200))
		}
	}
	return problems
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

// allowedValues returns the choices of an enum, however it is spelled: enum, const, or a choice of consts.
func allowedValues(e *jsonschema.ValidationError) []value.Value {
	var allowed []value.Value
	switch failure := e.ErrorKind.(type) {
	case *kind.Enum:
		choices, _ := value.From(failure.Want)
		return choices.Items()
	case *kind.Const:
		choice, _ := value.From(failure.Want)
		return []value.Value{choice}
	case *kind.OneOf, *kind.AnyOf:
		for _, cause := range e.Causes {
			choices := allowedValues(cause)
			if choices == nil || !slices.Equal(cause.InstanceLocation, e.InstanceLocation) {
				return nil
			}
			allowed = append(allowed, choices...)
		}
	}
	return allowed
}

func suggest(given value.Value, allowed []value.Value) string {
	if len(allowed) == 0 {
		return "no value is"
	}
	words := make([]string, len(allowed))
	for i, choice := range allowed {
		words[i] = choice.Plain()
	}
	all, near := brief(value.ListOf(allowed...)), problem.Near(given.Plain(), words)
	// Numbers that are spelt alike are not near.
	if near == "" || given.Kind() != value.String && near != given.Plain() {
		return "the allowed values are " + all
	}
	return fmt.Sprintf("the nearest allowed value is %s, of %s", brief(allowed[slices.Index(words, near)]), all)
}

func (s Schema) renamed(path, missing string, given value.Value) string {
	known := s.source.Get("properties")
	unknown := slices.DeleteFunc(given.Keys(), func(name string) bool { return !known.Get(name).IsZero() })
	if path != "" || len(unknown) == 0 {
		return ""
	}
	return fmt.Sprintf(" (the call has %s, which the tool does not know)", problem.Nearest(missing, unknown))
}

func (s Schema) nearestProperty(path, name string) string {
	if nearest := problem.Nearest(name, s.source.Get("properties").Keys()); path == "" && nearest != "" {
		return " (the nearest is " + nearest + ")"
	}
	return ""
}

func locate(v value.Value, location []string) (string, value.Value) {
	path := ""
	for _, step := range location {
		if i, err := strconv.Atoi(step); err == nil && i < len(v.Items()) && i >= 0 {
			path, v = value.IndexPath(path, i), v.Items()[i]
		} else {
			path, v = value.KeyPath(path, step), v.Get(step)
		}
	}
	return path, v
}

func brief(v value.Value) string { return escape.Clip(v.String(), 160) }
