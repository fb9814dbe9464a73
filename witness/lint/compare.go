package lint

import (
	"cmp"
	"slices"
	"strings"

	"crosscheck/witness/value"
)

// comparison asks whether a tool's new schema takes every call that its old one took.
type comparison struct {
	findings
	tool             string
	oldRoot, newRoot value.Value
	// followed holds the pairs with a reference that have been compared, since a schema may refer to itself.
	followed map[[2]string]bool
}

func (c *comparison) compare(path string, old, now value.Value) {
	if !old.Get("$ref").IsZero() || !now.Get("$ref").IsZero() {
		pair := [2]string{old.String(), now.String()}
		if c.followed[pair] {
			return
		}
		c.followed[pair] = true
		old, now = resolve(c.oldRoot, old), resolve(c.newRoot, now)
	}
	if old.IsZero() && now.IsZero() {
		return
	}
	subject := "argument " + path
	if path == "" {
		subject = "the arguments"
	}
	if !c.types(subject, typesOf(old), typesOf(now)) {
		return
	}
	c.choices(subject, choicesOf(old), choicesOf(now))
	old, now = withoutNull(old), withoutNull(now)
	c.limits(subject, old, now)
	c.branches(path, subject, old, now)
	c.properties(path, old, now)
	if !old.IsZero() {
		c.compare(path+"[]", old.Get("items"), now.Get("items"))
	}
}

// resolve follows one reference within root.
func resolve(root, schema value.Value) value.Value {
	pointer, local := strings.CutPrefix(schema.Get("$ref").Str(), "#")
	if !local {
		return schema
	}
	for _, key := range strings.Split(pointer, "/")[1:] {
		root = root.Get(key)
	}
	return merge(root, schema.With("$ref", value.Value{}))
}

// withoutNull reads "this or null", which is how generators write an optional argument, as "this".
func withoutNull(schema value.Value) value.Value {
	branches := slices.DeleteFunc(branchesOf(schema), func(b value.Value) bool { return b.Get("type").Str() == "null" })
	if len(branches) != 1 {
		return schema
	}
	return merge(branches[0], schema.With("anyOf", value.Value{}).With("oneOf", value.Value{}))
}

func merge(base, over value.Value) value.Value {
	for _, member := range over.Members() {
		base = base.With(member.Key, member.Value)
	}
	return base
}

// types reports whether the rest is worth comparing.
func (c *comparison) types(subject string, old, now []string) bool {
	covers := func(wide, narrow []string) bool {
		return wide == nil || narrow != nil && !slices.ContainsFunc(narrow, func(name string) bool {
			return !slices.Contains(wide, name) && (name != "integer" || !slices.Contains(wide, "number"))
		})
	}
	spell := func(types []string) string { return cmp.Or(strings.Join(types, " or "), "anything") }
	if !covers(now, old) {
		c.add(typeNarrowed, c.tool, "%s took %s, and now takes %s", subject, spell(old), spell(now))
		return false
	}
	if !covers(old, now) {
		c.add(harmlessChange, c.tool, "%s took %s, and now takes %s", subject, spell(old), spell(now))
	}
	return true
}

func (c *comparison) choices(subject string, old, now []value.Value) {
	switch {
	case old == nil && now != nil:
		c.add(typeNarrowed, c.tool, "%s now takes only %s", subject, value.ListOf(now...))
	case old != nil && now == nil:
		c.add(harmlessChange, c.tool, "%s is no longer limited to listed values", subject)
	default:
		if gone := onlyIn(old, now); gone.Len() > 0 {
			c.add(enumValueRemoved, c.tool, "%s no longer takes %s", subject, gone)
		}
		if added := onlyIn(now, old); added.Len() > 0 {
			c.add(harmlessChange, c.tool, "%s now takes %s", subject, added)
		}
	}
}

func onlyIn(these, others []value.Value) value.Value {
	known := map[string]bool{}
	for _, other := range others {
		known[other.String()] = true
	}
	return value.ListOf(slices.DeleteFunc(slices.Clone(these), func(v value.Value) bool { return known[v.String()] })...)
}

var (
	lowerLimits = []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
	upperLimits = []string{"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
	// Whether a change to one of these loosens it cannot be told, so any change counts as narrowing.
	otherLimits = []string{"pattern", "format", "multipleOf", "not", "if", "then", "else", "dependentRequired", "prefixItems"}
)

func (c *comparison) limits(subject string, old, now value.Value) {
	for _, keyword := range slices.Concat(lowerLimits, upperLimits, otherLimits) {
		was, is := old.Get(keyword), now.Get(keyword)
		if value.Equal(was, is) {
			continue
		}
		rule := typeNarrowed
		if order, _ := value.Compare(is, was); is.IsZero() || order < 0 && slices.Contains(lowerLimits, keyword) ||
			order > 0 && slices.Contains(upperLimits, keyword) {
			rule = harmlessChange
		}
		c.add(rule, c.tool, "%s of %s was %s, and is %s", keyword, subject, was, is)
	}
	if now.Get("uniqueItems").IsTrue() && !old.Get("uniqueItems").IsTrue() {
		c.add(typeNarrowed, c.tool, "%s now takes no repeated items", subject)
	}
	if now.Get("additionalProperties").IsFalse() && !old.Get("additionalProperties").IsFalse() {
		c.add(typeNarrowed, c.tool, "additionalProperties of %s is now false", subject)
	}
}

// branches compares the parts of allOf in order, and wants a new alternative to cover each old one.
func (c *comparison) branches(path, subject string, old, now value.Value) {
	parts := old.Get("allOf").Items()
	for i, part := range now.Get("allOf").Items() {
		if i < len(parts) {
			c.compare(path, parts[i], part)
		} else {
			c.add(typeNarrowed, c.tool, "allOf of %s has a new part", subject)
		}
	}
	alternatives, former := branchesOf(now), branchesOf(old)
	if len(alternatives) == 0 || choicesOf(now) != nil {
		return
	}
	if len(former) == 0 {
		former = []value.Value{old}
	}
	for i, was := range former {
		if !slices.ContainsFunc(alternatives, func(is value.Value) bool { return c.covers(path, was, is) }) {
			c.add(typeNarrowed, c.tool, "no alternative of %s takes all that its former alternative %d did", subject, i+1)
		}
	}
}

func (c *comparison) covers(path string, old, now value.Value) bool {
	trial := *c
	trial.findings = nil
	trial.compare(path, old, now)
	return !slices.ContainsFunc(trial.findings, func(f Finding) bool { return f.Severity == Error })
}

func (c *comparison) properties(path string, old, now value.Value) {
	was, is := old.Get("properties"), now.Get("properties")
	for _, property := range was.Members() {
		if at := value.KeyPath(path, property.Key); is.Get(property.Key).IsZero() {
			c.add(argumentRemoved, c.tool, "argument %s is gone", at)
		} else {
			c.compare(at, property.Value, is.Get(property.Key))
		}
	}
	wasRequired, isRequired := requiredOf(old), requiredOf(now)
	for _, name := range isRequired {
		if !slices.Contains(wasRequired, name) {
			c.add(argumentRequired, c.tool, "argument %s is now required", value.KeyPath(path, name))
		}
	}
	for _, name := range is.Keys() {
		switch {
		case slices.Contains(isRequired, name):
		case was.Get(name).IsZero():
			c.add(harmlessChange, c.tool, "argument %s is new and optional", value.KeyPath(path, name))
		case slices.Contains(wasRequired, name):
			c.add(harmlessChange, c.tool, "argument %s is now optional", value.KeyPath(path, name))
		}
	}
}
