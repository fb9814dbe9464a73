package mirror

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

var (
	// Anthropic refuses a whole request over one argument name that does not match.
	safeArgument      = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	unsafeArgumentRun = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	// A name like this, such as user[email], is still told from others when its punctuation is gone.
	plainASCII = regexp.MustCompile(`^[ -~]{1,64}$`)
)

// argumentNames pairs each unsafe argument name in one tool's schema with a safe one that the schema does not use.
type argumentNames struct {
	page           value.Value
	safe, original map[string]string
}

func namesOf(page value.Value) *argumentNames {
	n, used := &argumentNames{page, map[string]string{}, map[string]string{}}, map[string]bool{}
	collectNames(page, used)
	for _, pageName := range slices.Sorted(maps.Keys(used)) {
		if safeArgument.MatchString(pageName) {
			continue
		}
		const longestStem = 56
		name := strings.Trim(unsafeArgumentRun.ReplaceAllString(pageName, "_"), "_")
		stem := cmp.Or(name[:min(len(name), longestStem)], "argument")
		if !plainASCII.MatchString(pageName) {
			name = ""
		}
		// Unlike a counter, a hash does not move to another argument when the page's schema changes.
		for sum := sha256.Sum256([]byte(pageName)); name == "" || used[name]; sum = sha256.Sum256(sum[:]) {
			name = fmt.Sprintf("%s_%x", stem, sum[:3])
		}
		used[name], n.safe[pageName], n.original[name] = true, name, pageName
	}
	return n
}

func collectNames(part value.Value, names map[string]bool) {
	for _, name := range declaredBy(part) {
		names[name] = true
	}
	for _, child := range children(part) {
		collectNames(child, names)
	}
}

func children(v value.Value) []value.Value {
	all := slices.Clip(v.Items())
	for _, member := range v.Members() {
		all = append(all, member.Value)
	}
	return all
}

func declaredBy(schema value.Value) []string {
	return append(schema.Get("properties").Keys(), requiredBy(schema)...)
}

func requiredBy(schema value.Value) (names []string) {
	for _, name := range schema.Get("required").Items() {
		if name.Kind() == value.String {
			names = append(names, name.Str())
		}
	}
	return names
}

func (n *argumentNames) of(pageName string) string { return cmp.Or(n.safe[pageName], pageName) }

// rename changes the keys of data that its schemas declare. The keys of a free-form object are data, and stay.
func (n *argumentNames) rename(data value.Value, schemas []value.Value, toPage bool) value.Value {
	if len(n.safe) == 0 || data.Len() == 0 {
		return data
	}
	schemas = n.applying(schemas, map[string]bool{})
	if data.Kind() == value.List {
		var parts []value.Value
		for _, schema := range schemas {
			places, rest := itemsOf(schema)
			parts = append(append(parts, places...), rest)
		}
		return data.Map(func(_ string, item value.Value) value.Value { return n.rename(item, parts, toPage) })
	}
	members := slices.Clone(data.Members())
	for i, member := range members {
		pageName, other := member.Key, n.safe[member.Key]
		if original, mapped := n.original[member.Key]; toPage && mapped {
			pageName, other = original, original
		} else if toPage || other == "" {
			other = member.Key
		}
		declared := slices.ContainsFunc(schemas, func(s value.Value) bool { return slices.Contains(declaredBy(s), pageName) })
		// Given under both names, neither value is dropped.
		if declared && data.Get(other).IsZero() {
			members[i].Key = other
		}
		members[i].Value = n.rename(member.Value, memberSchemas(schemas, pageName), toPage)
	}
	return value.ObjectOf(members...)
}

func memberSchemas(schemas []value.Value, name string) (parts []value.Value) {
	for _, schema := range schemas {
		parts = append(parts, schema.Get("properties").Get(name).Or(schema.Get("additionalProperties")))
		parts = append(parts, children(schema.Get("patternProperties"))...)
	}
	return parts
}

// applying returns the schemas with all those that they bring to bear on the same value.
func (n *argumentNames) applying(schemas []value.Value, followed map[string]bool) (all []value.Value) {
	for _, schema := range schemas {
		if schema.Kind() != value.Object {
			continue
		}
		more := slices.Concat(schema.Get("allOf").Items(), choicesOf(schema), conditionalsOf(schema))
		if ref := schema.Get("$ref").Str(); ref != "" && !followed[ref] {
			followed[ref] = true
			more = append(more, resolve(n.page, ref))
		}
		all = append(append(all, schema), n.applying(more, followed)...)
	}
	return all
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolve follows a reference within the schema: a JSON pointer, an anchor or an id. Any other gives an absent value.
func resolve(root value.Value, ref string) value.Value {
	base, fragment, _ := strings.Cut(ref, "#")
	if base != "" {
		root = find(root, "$id", base)
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if fragment != "" && fragment[0] != '/' {
		return find(root, "$anchor", fragment).Or(find(root, "$id", ref))
	}
	for _, step := range strings.Split(fragment, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(root.Items()) {
			root = root.Items()[i]
		} else {
			root = root.Get(pointerEscapes.Replace(step))
		}
	}
	return root
}

func find(part value.Value, keyword, text string) value.Value {
	if part.Get(keyword).Str() == text {
		return part
	}
	for _, child := range children(part) {
		if found := find(child, keyword, text); !found.IsZero() {
			return found
		}
	}
	return value.Value{}
}
