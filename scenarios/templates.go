package scenarios

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	idVariable   = "${fork.id}"
	portVariable = "${fork.port}"
	// SecondsVariable stands for how far a clock is to advance.
	SecondsVariable = "${seconds}"
)

// ForkVars are the values of ${fork.id} and ${fork.port}. They are filled in as they are, with no quoting.
type ForkVars struct {
	ID   string
	Port int
}

var (
	liveVars = ForkVars{ID: "live"}
	// sampleVars let a template be checked before there is a fork.
	sampleVars   = ForkVars{ID: "id", Port: 1}
	forkVariable = regexp.MustCompile(`\$\{fork\.[^}]*\}?`)
)

func (v ForkVars) fill(text string) string {
	return strings.NewReplacer(idVariable, v.ID, portVariable, strconv.Itoa(v.Port)).Replace(text)
}

func (v ForkVars) fillEach(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = v.fill(text)
	}
	return texts
}

// filled leaves a browser observer alone: in a script, ${…} is JavaScript's.
func (o Observer) filled(v ForkVars) Observer {
	if o.Kind.Backend() {
		o.Target, o.Argv = v.fill(o.Target), v.fillEach(o.Argv)
	}
	return o
}

// readTemplate reads text that may hold ${fork.id}, and ${fork.port} too if only a twin uses it.
func readTemplate(n *node, twinOnly bool) (string, error) {
	text, err := n.Text()
	for _, variable := range forkVariable.FindAllString(n.Written(), -1) {
		switch {
		case variable != idVariable && variable != portVariable:
			return "", n.Errorf("there are "+idVariable+" and "+portVariable, "%s has an unknown variable", n)
		case variable == portVariable && !twinOnly:
			return "", n.Errorf("move it under in_fork or fork", "the live site has no %s", portVariable)
		}
	}
	return text, err
}

// readEndpoint reads a URL, which may be relative to the site.
func readEndpoint(n *node, twinOnly bool) (string, error) {
	text, err := readTemplate(n, twinOnly)
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(text)
	sample := withSampleValues(sampleVars.fill(text))
	if impliedScheme(sample) == "http" { // a dotted name could as well be a file, such as cart.js
		sample = "http://" + sample
	}
	if address, err := url.Parse(sample); err == nil && !address.IsAbs() {
		if strings.HasPrefix(text, "GET ") || strings.HasPrefix(text, "POST ") {
			return "", n.Errorf("give only the URL, such as /api/cart", "%s starts with a method", n)
		}
		return text, nil
	}
	if sample, err = webAddress(sample); err != nil {
		return "", n.Rejected("a URL", err, problem.Hint(err))
	}
	return withSchemeOf(sample, text), nil
}

// withSchemeOf gives a template the scheme that its sample was found to have.
func withSchemeOf(sample, template string) string {
	return urlScheme.FindString(sample) + urlScheme.ReplaceAllString(template, "")
}

func readArgv(n *node, twinOnly bool) ([]string, error) {
	const hint = `list the program and its arguments, as in [psql, -Atc, "select 1"]; no shell is involved`
	items, err := n.Items(hint)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, n.Errorf(hint, "the command names no program")
	}
	argv := make([]string, len(items))
	for i, item := range items {
		if v, _ := item.Value(); i == 0 || !value.Equal(v, value.Text("")) { // an argument may be empty
			if argv[i], err = readTemplate(item, twinOnly); err != nil {
				return nil, err
			}
		}
	}
	return argv, nil
}
