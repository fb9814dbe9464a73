package observe

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

var (
	numberInText = regexp.MustCompile(`\d(?:[\d.,'’]|[\s\x{a0}\x{202f}\x{2009}]\d{3}\b)*|\B\.\d+`)
	// Thousands come in threes, or in India's twos before the last three.
	wellGrouped = regexp.MustCompile(`^(?:\d*|\d{1,3}(?:\D\d{2,3})*\D\d{3})$`)
	negative    = regexp.MustCompile(`(?:^|[^\pL\d])[-−–](?:[A-Z]{0,3}\p{Sc}?[\s\x{a0}]?)$|^[-−–][\s\x{a0}]\p{Sc}$|\p{Sc}[-−–]$`)
	inBrackets  = regexp.MustCompile(`^\(\p{Sc}[^()]*\)$`)
	abbreviated = regexp.MustCompile(`^[kKMB]\b`)
	grouping    = regexp.MustCompile(`\D`)
	errNoNumber = errors.New("it does not hold exactly one number")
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
	if len(found) != 1 || abbreviated.MatchString(text[found[0][1]:]) {
		return value.Value{}, errNoNumber
	}
	digits := strings.TrimRight(text[found[0][0]:found[0][1]], ".,'’")
	whole, fraction := digits, ""
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 && isDecimalMark(digits, at) {
		whole, fraction = digits[:at], "."+digits[at+1:]
	}
	if !wellGrouped.MatchString(whole) {
		return value.Value{}, errNoNumber
	}
	literal := cmp.Or(strings.TrimLeft(grouping.ReplaceAllString(whole, ""), "0"), "0") + fraction
	if negative.MatchString(text[:found[0][0]]) || inBrackets.MatchString(text) {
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
	loneComma := mark == "," && at <= 3 && len(digits)-at == 4 && digits[:at] != "0"
	return strings.Count(digits, mark) == 1 && !loneComma
}
