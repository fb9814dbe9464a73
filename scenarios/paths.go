package scenarios

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness/check"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

const (
	pathHint     = `write it like cart.items[0].name; a key with a hyphen or space goes in brackets, as in cart["item-count"]`
	maxPathBytes = 1000
)

var (
	shorthandName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	pageFields    = []string{"url", "title"}
)

// scope is what the paths and checks in one place of a file may refer to.
type scope struct {
	scenario  *Scenario
	observers []Observer
	// state is false where only the reply can be read. earlier is whether there is a reading to compare with.
	state, reply, earlier bool
}

func inGiven(s *Scenario) scope { return scope{scenario: s, observers: s.Observe, state: true} }
func atEnd(s *Scenario) scope {
	return scope{scenario: s, observers: s.Observe, state: true, earlier: true}
}
func afterCall(s *Scenario) scope {
	return scope{scenario: s, observers: s.Observe, state: true, reply: true, earlier: true}
}

func (sc scope) roots() []string {
	var roots []string
	for _, o := range sc.observers {
		roots = append(roots, o.Name)
	}
	if sc.reply {
		roots = append(roots, check.ReplyRoot)
	}
	return append(roots, check.PageRoot)
}

// readPath refuses a path that can never name anything, since absent and not_equals would always pass on it.
func (sc scope) readPath(n *node) (value.Path, error) {
	text, err := n.Text()
	if err != nil {
		return value.Path{}, err
	}
	if len(text) > maxPathBytes {
		return value.Path{}, n.Errorf("use a shorter path", "%s is longer than %d bytes", n, maxPathBytes)
	}
	roots := sc.roots()
	path, err := parsePath(withSampleValues(text), roots)
	if err != nil {
		return path, n.Rejected("a path", err, pathHint)
	}
	switch root := path.Root(); {
	case root == check.ReplyRoot && !sc.reply:
		return path, n.Errorf("move the check into the expect of a step or a tool",
			"%s reads a reply, and there is none here", n)
	case root != check.ReplyRoot && !sc.state:
		return path, n.Errorf("start the path with reply; checks on state go under expect", "%s is not part of the reply", n)
	case !slices.Contains(roots, root):
		hint := "declare it under observe, or did you mean " + problem.Nearest(root, roots) + "?"
		if len(sc.observers) == 0 {
			hint = "declare it under observe, as in " + observerExample
		}
		return path, n.Errorf(hint, "%s does not start with an observer's name", n)
	case root == check.PageRoot && !path.IsRoot() && !isPageField(path):
		return path, n.Errorf("use page.url or page.title, or declare an observer", "the page has no %s", n)
	case !path.IsRoot() && slices.ContainsFunc(sc.observers, func(o Observer) bool {
		return o.Name == root && o.Kind == ObserveDOM && o.As != AsJSON
	}):
		return path, n.Errorf("use the observer's name alone; attr reads an attribute, and dom_all a list",
			"%s looks inside a dom observer, which reads one piece of text", n)
	}
	return path, nil
}

func isPageField(path value.Path) bool {
	const here = "here"
	page := value.ObjectOf()
	for _, field := range pageFields {
		page = page.With(field, value.Text(here))
	}
	return path.Select(value.ObjectOf(value.Field(check.PageRoot, page))).Str() == here
}

// template returns a path that readPath has accepted with its references, or "" if it has none.
func (sc scope) template(n *node) string {
	if len(vars.Names(n.Written())) == 0 {
		return ""
	}
	text, _ := n.Text()
	return rooted(text, sc.roots())
}

func parsePath(text string, roots []string) (value.Path, error) {
	return value.ParsePath(rooted(text, roots))
}

// rooted puts a root such as my-cart in the brackets that JSONPath wants.
func rooted(text string, roots []string) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "$.")
	longest := ""
	for _, root := range roots {
		if rest, ok := strings.CutPrefix(text, root); ok && len(root) > len(longest) &&
			(rest == "" || rest[0] == '.' || rest[0] == '[') {
			longest = root
		}
	}
	if longest != "" {
		text = rootPath(longest) + text[len(longest):]
	}
	return text
}

func rootPath(name string) string {
	if shorthandName.MatchString(name) {
		return name
	}
	return "[" + value.Text(name).String() + "]"
}

// below joins a root and a path that is relative to it.
func below(root, relative string) string {
	relative = strings.TrimPrefix(strings.TrimSpace(relative), "$")
	if relative != "" && relative[0] != '.' && relative[0] != '[' {
		relative = "." + relative
	}
	return rootPath(root) + relative
}
