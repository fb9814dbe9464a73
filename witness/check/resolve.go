package check

import (
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// Resolve returns the check with its variables filled in. One that cannot be is never observed.
func (c Check) Resolve(lookup vars.Lookup) Check {
	resolved, err := c.resolve(lookup)
	if err != nil {
		c.unresolved = err.Error()
		return c
	}
	return resolved
}

func (c Check) resolve(lookup vars.Lookup) (Check, error) {
	if c.Template != "" {
		text, err := vars.Text(c.Template, lookup, vars.InPath)
		if err != nil {
			return c, err
		}
		if c.Path, err = value.ParsePath(text); err != nil {
			return c, err
		}
	}
	quote, isText := map[Operator]vars.Quote{Matches: vars.InPattern, SameAs: vars.InPath}[c.Operator]
	if isText {
		text, err := vars.Text(c.Operand.Str(), lookup, quote)
		c.Operand = value.Text(text)
		return c, err
	}
	var err error
	c.Operand, err = vars.Value(c.Operand, lookup)
	return c, err
}
