package observe

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// LookupIn returns a lookup of the observers' readings in state, and of the run's variables besides.
func (s *Set) LookupIn(state witness.Observation) vars.Lookup {
	return func(name string) (value.Value, error) {
		if !s.isObserver(name) {
			if s.Variables == nil {
				return value.Value{}, vars.ErrUnknown
			}
			return s.Variables(name)
		}
		root, _, _ := strings.Cut(name, ".")
		reading := state.Reading(root)
		path, err := value.ParsePath(name)
		if err != nil {
			return value.Value{}, err
		}
		if read := path.Select(value.ObjectOf(value.Field(root, reading.Value))); !read.IsZero() {
			return read, nil
		}
		return value.Value{}, fmt.Errorf("${%s} has no value: %s", name, cmp.Or(reading.Unavailable, "it is absent"))
	}
}

func (s *Set) isObserver(variable string) bool {
	root, _, _ := strings.Cut(variable, ".")
	return slices.ContainsFunc(s.Observers, func(o scenarios.Observer) bool { return o.Name == root })
}

// needsOthers reports whether an observer uses another's reading, as a request uses a token.
func (s *Set) needsOthers(o scenarios.Observer) bool {
	if o.Kind == scenarios.ObserveJS {
		return false
	}
	texts := slices.Concat([]string{o.Target, o.Headers.String(), o.Body.String(), o.Args.String()}, o.Argv)
	return slices.ContainsFunc(vars.Names(strings.Join(texts, " ")), s.isObserver)
}

// filled returns o with its variables filled in. In a script, ${…} is JavaScript's.
func filled(o scenarios.Observer, lookup vars.Lookup) (scenarios.Observer, error) {
	if o.Kind == scenarios.ObserveJS {
		return o, nil
	}
	quote, special := map[scenarios.ObserverKind]vars.Quote{
		scenarios.ObserveHTTP: vars.InURL, scenarios.ObserveDOM: vars.InSelector, scenarios.ObserveDOMAll: vars.InSelector}[o.Kind]
	if !special {
		quote = vars.AsIs
	}
	errs := make([]error, 4+len(o.Argv))
	o.Target, errs[0] = vars.Text(o.Target, lookup, quote)
	o.Headers, errs[1] = vars.Value(o.Headers, lookup)
	o.Body, errs[2] = vars.Value(o.Body, lookup)
	o.Args, errs[3] = vars.Value(o.Args, lookup)
	o.Argv = slices.Clone(o.Argv)
	for i, argument := range o.Argv {
		o.Argv[i], errs[4+i] = vars.Text(argument, lookup, vars.AsIs)
	}
	return o, cmp.Or(errs...)
}

var (
	numberInText = regexp.MustCompile(`\d(?:[\d.,'’]|[\s\x{a0}\x{202f}]\d{3}\b)*|\.\d+`)
	negative     = regexp.MustCompile(`(?:^|[^\pL\d])[-−]\p{Sc}?\s?$`)
	grouping     = regexp.MustCompile(`[^\d]`)
	errNoNumber  = errors.New("it does not hold exactly one number")
)

// convert applies an observer's default and its type.
func convert(o scenarios.Observer, read value.Value) (converted value.Value, err error) {
	if read.IsZero() || o.As == scenarios.AsNumber && value.Equal(read, value.Text("")) {
		return o.Default, nil
	}
	if o.As != "" && o.Kind == scenarios.ObserveDOMAll {
		o.Kind = scenarios.ObserveDOM
		converted = read.Map(func(_ string, item value.Value) value.Value {
			item, itemErr := convert(o, item)
			err = cmp.Or(err, itemErr)
			return item
		})
		return converted, err
	}
	switch {
	case o.As == scenarios.AsNumber && read.Kind() != value.Number:
		return numberIn(read.Str())
	case o.As == scenarios.AsText:
		return value.Text(read.Plain()), nil
	case o.As == scenarios.AsJSON && read.Kind() == value.String:
		return value.Parse([]byte(read.Str()))
	default:
		return read, nil
	}
}

// numberIn reads a number as people write it: $1,234.50, 1.234,50 € or 3 items.
func numberIn(text string) (value.Value, error) {
	found := numberInText.FindAllStringIndex(text, 2)
	if len(found) != 1 {
		return value.Value{}, errNoNumber
	}
	digits := strings.TrimRight(text[found[0][0]:found[0][1]], ".,'’")
	whole, fraction := digits, ""
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 && isDecimalMark(digits, at) {
		whole, fraction = digits[:at], "."+digits[at+1:]
	}
	literal := cmp.Or(strings.TrimLeft(grouping.ReplaceAllString(whole, ""), "0"), "0") + fraction
	if negative.MatchString(text[:found[0][0]]) {
		literal = "-" + literal
	}
	if number, ok := value.Num(literal); ok {
		return number, nil
	}
	return value.Value{}, errNoNumber
}

// The last mark groups thousands if it is one of several alike, or a lone comma before three digits.
func isDecimalMark(digits string, at int) bool {
	mark := digits[at : at+1]
	loneComma := mark == "," && !strings.Contains(digits, ".") && len(digits)-at == 4 && digits[:at] != "0"
	return strings.Count(digits, mark) == 1 && !loneComma
}
