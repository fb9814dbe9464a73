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
	negative    = regexp.MustCompile(
		`(?:^|[^\pL\d])[-−–](?:[A-Z]{0,3}\p{Sc}?[\s\x{a0}]?)$|^[-−–][\s\x{a0}]\p{Sc}$|\p{Sc}[-−–]$`)
	inBrackets   = regexp.MustCompile(`^\(\p{Sc}[^()]*\)$`)
	abbreviated  = regexp.MustCompile(`^[kKMB]\b`)
	grouping     = regexp.MustCompile(`\D`)
	eitherWay    = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	groupedMoney = regexp.MustCompile(`[$£¥₹₩]\d+,\d|\.\d+[\s\x{a0}\x{202f}]?€`)

	errAmbiguous = errors.New("its number may have thousands or decimals, and no language of the page settles which")
	errNoNumber  = errors.New("it does not hold exactly one number")
)

// notation is how a text's language writes numbers. Its marks are empty where the language is not known.
type notation struct {
	decimal, group string
	// plain marks text that is meant for programs, where a bare 1.234 has a decimal point in any language.
	plain bool
}

// convert applies an observer's default and its type.
func convert(o scenarios.Observer, read value.Value, written func() notation) (value.Value, error) {
	if read.IsZero() || o.As == scenarios.AsNumber && value.Equal(read, value.Text("")) {
		return o.Default, nil
	}
	switch {
	case o.As == scenarios.AsNumber && read.Kind() != value.Number:
		return numberIn(read.Str(), written())
	case o.As == scenarios.AsText:
		return value.Text(read.Plain()), nil
	case o.As == scenarios.AsJSON && read.Kind() == value.String:
		return value.Parse([]byte(read.Str()))
	default:
		return read, nil
	}
}

// numberIn reads a number as people write it: $1,234.50, 1.234,50 € or 3 items.
func numberIn(text string, written notation) (value.Value, error) {
	found := numberInText.FindAllStringIndex(text, 2)
	if len(found) != 1 || abbreviated.MatchString(text[found[0][1]:]) {
		return value.Value{}, errNoNumber
	}
	digits := strings.TrimRight(text[found[0][0]:found[0][1]], ".,'’")
	whole, fraction := digits, ""
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 {
		decimal, err := written.isDecimalMark(text, digits, at)
		if err != nil {
			return value.Value{}, err
		}
		if decimal {
			whole, fraction = digits[:at], "."+digits[at+1:]
		}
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

// isDecimalMark tells whether the last mark in a text's digits starts a fraction, or groups thousands.
func (n notation) isDecimalMark(text, digits string, at int) (bool, error) {
	mark := digits[at : at+1]
	if !eitherWay.MatchString(digits) {
		return strings.Count(digits, mark) == 1, nil
	}
	// Money is seldom given in thousandths, so this text is at odds with a language that would read it so.
	thousands := groupedMoney.MatchString(text)
	switch {
	case n.plain && mark == "." && strings.TrimLeft(text, "+-") == digits, mark == n.decimal && !thousands:
		return true, nil
	case mark == n.group, n.decimal == "" && thousands && mark == ",":
		return false, nil
	default:
		return false, errAmbiguous
	}
}
