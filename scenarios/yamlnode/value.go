package yamlnode

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"crosscheck/witness/value"
)

const maxNumberBytes = 1000

var (
	booleans = map[string]bool{"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false}
	// The groups are the sign, the whole part, the fraction and the exponent. A leading zero is no match.
	decimal     = regexp.MustCompile(`^([-+]?)(0|[1-9]\d*)?(?:\.(\d*))?([eE][-+]?\d+)?$`)
	otherBase   = regexp.MustCompile(`^0(?:x[\da-fA-F]{1,16}|o[0-7]{1,22})$`)
	phoneNumber = regexp.MustCompile(`^\+\d{7,}$`)
	notFinite   = regexp.MustCompile(`^[-+]?\.(?:inf|Inf|INF|nan|NaN|NAN)$`)
	numberSign  = regexp.MustCompile(`^#\d`)
)

// Value returns n as JSON, by YAML 1.2's core schema. Numbers keep their digits. Those that are really codes,
// such as 007 and +15551234567, stay text.
func (n *Node) Value() (value.Value, error) {
	switch n.form {
	case list:
		return n.listValue()
	case mapping:
		return n.objectValue()
	case blank:
		if n.comment != "" {
			return value.Value{}, n.cutShort()
		}
		return value.Nil(), nil
	case plain:
		if v, err := n.plainValue(); err != nil || !v.IsZero() {
			return v, err
		}
	}
	text, err := n.expand(textReference)
	return value.Text(text), err
}

// Number returns a number with its digits as written.
func (n *Node) Number() (value.Value, error) {
	if number, ok := parseNumber(n.text); ok && n.form == plain {
		return number, nil
	}
	return value.Value{}, n.Expected("a number",
		"write plain digits, such as 20.00, with no quotes, unit or thousands separator")
}

// plainValue returns an unquoted null, boolean or number, and absent for text.
func (n *Node) plainValue() (value.Value, error) {
	if b, ok := booleans[n.text]; ok {
		return value.Boolean(b), nil
	}
	if number, ok := parseNumber(n.text); ok && !phoneNumber.MatchString(n.text) {
		return number, nil
	}
	switch {
	case n.IsNull():
		return value.Nil(), nil
	case notFinite.MatchString(n.text):
		return value.Value{}, n.Errorf("put it in quotes if it is text", "JSON has no number %s", n)
	case numberSign.MatchString(n.comment): // as in: Order #12
		return value.Value{}, n.cutShort()
	}
	return value.Value{}, nil
}

func parseNumber(text string) (value.Value, bool) {
	if otherBase.MatchString(text) {
		whole, _ := new(big.Int).SetString(text, 0)
		return value.Num(whole.String())
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" || len(text) > maxNumberBytes {
		return value.Value{}, false
	}
	digits := strings.TrimSuffix(cmp.Or(parts[2], "0")+"."+parts[3], ".")
	number, _ := value.Num(strings.TrimPrefix(parts[1], "+") + digits + parts[4])
	_, inRange := number.Decimal()
	return number, inRange
}

func (n *Node) listValue() (value.Value, error) {
	items := make([]value.Value, len(n.items))
	for i, item := range n.items {
		v, err := item.Value()
		if err != nil {
			return value.Value{}, err
		}
		items[i] = v
	}
	return value.ListOf(items...), nil
}

func (n *Node) objectValue() (value.Value, error) {
	members := make([]value.Member, len(n.entries))
	for i, entry := range n.entries {
		v, err := entry.Value.Value()
		if err != nil {
			return value.Value{}, err
		}
		members[i] = value.Field(entry.Name, v)
	}
	return value.ObjectOf(members...), nil
}
