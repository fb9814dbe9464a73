package yamlnode

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"crosscheck/witness/problem"
)

const (
	envOpening  = "${env:"
	maxDuration = 24 * time.Hour
)

var (
	// The groups are a reference's name and its closing brace.
	textReference = regexp.MustCompile(`\$\$\{(?:[\w.+-]+\})?|\$\{env:(\w*)(\}?)`)
	codeReference = regexp.MustCompile(`\$\$\{env:|\$\{env:(\w*)(\}?)`)
	bareNumber    = regexp.MustCompile(`^[\d.]+$`)
)

// Text returns a scalar that is not empty, with ${env:NAME} expanded. A number or boolean is taken as written.
func (n *Node) Text() (string, error) { return n.filledText(textReference) }

// Code is Text for JavaScript, where $${price} is a dollar sign and a template's placeholder, and no escape.
func (n *Node) Code() (string, error) { return n.filledText(codeReference) }

// Selector is Text for CSS, where an id that became a comment would silently select something else.
func (n *Node) Selector() (string, error) {
	if n.comment != "" {
		return "", n.cutShort()
	}
	return n.Text()
}

func (n *Node) filledText(reference *regexp.Regexp) (string, error) {
	if n.IsNull() || strings.TrimSpace(n.text) == "" {
		return "", n.Expected("text", "give it a value, in quotes if it starts with [ or {")
	}
	text, err := n.expand(reference)
	if err == nil && strings.TrimSpace(text) == "" {
		return "", n.Errorf("give the environment variable a value", "%s is empty", n)
	}
	return text, err
}

func (n *Node) expand(reference *regexp.Regexp) (string, error) {
	verbatim := n.file.Verbatim
	if verbatim == nil || reference == codeReference {
		verbatim = func(text string) string { return text }
	}
	var out strings.Builder
	done := 0
	for _, at := range reference.FindAllStringSubmatchIndex(n.text, -1) {
		out.WriteString(n.text[done:at[0]])
		done = at[1]
		if escaped := at[2] < 0; escaped {
			out.WriteString(verbatim(n.text[at[0]+1 : at[1]]))
			continue
		}
		name, closed := n.text[at[2]:at[3]], at[5] > at[4]
		if name == "" || !closed {
			return "", n.Errorf("write ${env:NAME}, or $${env: for those very characters",
				"%s has a malformed ${env:NAME}", n.label)
		}
		secret, set := n.file.env(name)
		if !set {
			return "", n.Errorf("set "+name+" before you start crosscheck", "the environment variable %s is not set", name)
		}
		if secret != "" && !slices.Contains(n.file.secrets, secret) {
			n.file.secrets = append(n.file.secrets, secret)
		}
		if out.WriteString(verbatim(secret)); out.Len() > MaxBytes {
			return "", n.Errorf("use shorter values", "%s is larger than 1 MB with its environment variables expanded", n.label)
		}
	}
	return out.String() + n.text[done:], nil
}

// Bool returns true or false.
func (n *Node) Bool() (bool, error) {
	if b, ok := booleans[n.text]; ok && n.form == plain {
		return b, nil
	}
	return false, n.Expected("true or false", "write true or false, without quotes")
}

// Duration returns a length of time that has a unit, such as 500ms or 2s.
func (n *Node) Duration() (time.Duration, error) {
	const what, hint = "a duration", "write a number and a unit, such as 500ms, 30s or 2m"
	if n.text == "" {
		return 0, n.Expected(what, hint)
	}
	text, err := n.Text()
	if err != nil {
		return 0, err
	}
	d, err := time.ParseDuration(strings.Join(strings.Fields(text), ""))
	switch {
	case err != nil && bareNumber.MatchString(n.text):
		return 0, n.Errorf("write "+n.text+"s for seconds or "+n.text+"ms for milliseconds", "the duration %s has no unit", n)
	case err != nil:
		return 0, n.Expected(what, hint)
	case d < 0 || d > maxDuration:
		return 0, n.Expected("between 0s and 24h", hint)
	}
	return d, nil
}

// OneOf returns the choice that n names.
func OneOf[T ~string](n *Node, choices ...T) (T, error) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	if n.text != "" {
		text, err := n.Text()
		if err != nil || slices.Contains(names, text) {
			return T(text), err
		}
	}
	return "", n.Expected("one of "+strings.Join(names, ", "), "did you mean "+problem.Nearest(n.text, names)+"?")
}
