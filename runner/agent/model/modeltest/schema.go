package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// schema is the part of a tool's JSON Schema over which APIs refuse a request.
type schema struct {
	Type                json.RawMessage
	Pattern             string
	Properties          map[string]*schema
	Defs                map[string]*schema `json:"$defs"`
	Items               *schema
	OneOf, AnyOf, AllOf []*schema
	Required            json.RawMessage
}

func (s *schema) UnmarshalJSON(data []byte) error {
	type plain schema
	switch data[0] {
	case 't', 'f':
		return nil
	case '[':
		return errors.New("a list stands where a schema should, which draft 2020-12 does not allow")
	default:
		return json.Unmarshal(data, (*plain)(s))
	}
}

// check applies the rules that both APIs have, and then one API's own to every part.
func (s *schema) check(tool string, rule func(*schema) error) error {
	err := s.walk(rule)
	if string(s.Type) != `"object"` || s.OneOf != nil || s.AnyOf != nil || s.AllOf != nil {
		err = errors.New("it must be of type object, with no oneOf, anyOf or allOf at the top level")
	}
	if err != nil {
		return fmt.Errorf("the schema of %q is invalid: %w", tool, err)
	}
	return nil
}

func (s *schema) walk(rule func(*schema) error) error {
	if s == nil {
		return nil
	}
	if s.Required != nil && s.Required[0] != '[' {
		return errors.New("required is no list")
	}
	err := rule(s)
	named := slices.AppendSeq(slices.Collect(maps.Values(s.Properties)), maps.Values(s.Defs))
	for _, part := range slices.Concat(named, s.OneOf, s.AnyOf, s.AllOf, []*schema{s.Items}) {
		err = cmp.Or(err, part.walk(rule))
	}
	return err
}

var (
	propertyKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	lookaround  = regexp.MustCompile(`\(\?<?[=!]`)
	arrayType   = regexp.MustCompile(`"array"`)
)

func anthropicRule(s *schema) error {
	for key := range s.Properties {
		if !propertyKey.MatchString(key) {
			return fmt.Errorf("the property key %q does not match %s", key, propertyKey)
		}
	}
	return nil
}

func openAIRule(s *schema) error {
	switch {
	case arrayType.Match(s.Type) && s.Items == nil:
		return errors.New("an array schema is missing items")
	case lookaround.MatchString(s.Pattern):
		return errors.New("regex lookaround is not supported")
	default:
		return nil
	}
}
