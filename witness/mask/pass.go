package mask

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

// JSON in a string is parsed this many strings deep. Deeper, it is read as text.
const maxEmbedding = 4

// pass is one walk over some data, with the secrets that were known when it began.
type pass struct {
	masker *Masker
	known  []*finder
	// knownOnly leaves names and shapes alone.
	knownOnly bool
	// A learning pass collects in found what it would mask.
	learning bool
	found    []string
	embedded int
	// underWeakName says that the walk is within something like auth or session.
	underWeakName bool
	// edition is the masker's, from before known was read.
	edition int64
	// suspects counts what a name or a shape has shown to be secret, whether or not it was kept.
	suspects int
	// shapeless says that the walk is within a part that is known to have no suspect.
	shapeless bool
	// plainKeys is nil until the walk meets a large value.
	plainKeys map[string]bool
}

// value masks v, which stands under key, and reports whether that changed it. Unchanged parts are shared.
func (p *pass) value(key string, v value.Value) (value.Value, bool) {
	switch v.Kind() {
	case value.String, value.Number:
		if _, isLong := v.Digest(); !isLong {
			return p.scalar(key, v)
		}
		return p.once(key, public, v, func() (value.Value, bool) { return p.scalar(key, v) })
	case value.List:
		// A list of two may be a name and its value.
		if v.InParts() && v.Len() > 2 {
			return p.parts(key, public, v, func(part value.Value) (value.Value, bool) { return p.items(key, part, false) })
		}
		return p.items(key, v, v.Len() == 2)
	case value.Object:
		return p.object(key, v)
	}
	return v, false
}

func (p *pass) scalar(key string, v value.Value) (value.Value, bool) {
	text := v.Plain()
	if v.Kind() == value.String && p.masker.IsShortSecret(text) {
		return value.Text(Masked), true
	}
	if masked := p.textOf(key, text, v); masked != text {
		return value.Text(masked), true
	}
	return v, false
}

// named is value for a v whose name has the given secrecy.
func (p *pass) named(key string, level secrecy, v value.Value) (value.Value, bool) {
	if !level.hides(v) {
		outer := p.underWeakName
		p.underWeakName = level == ifRandom
		masked, changed := p.value(key, v)
		p.underWeakName = outer
		return masked, changed
	}
	if p.suspects++; p.learning {
		p.collect(v, level != unlessPlain)
		return v, false
	}
	return value.Text(Masked), v.Str() != Masked
}

func (p *pass) items(key string, v value.Value, isPair bool) (value.Value, bool) {
	var items []value.Value
	var previous value.Value
	i := -1
	for _, item := range v.All() {
		level := public
		// The entries of a form or of headers come as ["password", "…"], and so do lists of names.
		if i++; p.underWeakName || !p.knownOnly && isPair && i == 1 && secrecyOf(previous.Str()) != public {
			level = ifRandom
		}
		previous = item
		if masked, changed := p.named(key, level, item); changed {
			if items == nil {
				items = slices.Clone(v.Items())
			}
			items[i] = masked
		}
	}
	if items == nil {
		return v, false
	}
	return value.ListOf(items...), true
}

func (p *pass) object(parent string, v value.Value) (value.Value, bool) {
	if v.InParts() {
		_, paired := pairedName("value", v)
		renamed := false
		masked, changed := p.parts(parent, paired, v, func(part value.Value) (value.Value, bool) {
			members, differ := p.members(parent, part, v)
			if renamed = renamed || differ; members == nil || renamed {
				return part, members != nil
			}
			return value.ObjectOf(members...), true
		})
		// Keys that masking has made alike may lie in different parts.
		if !renamed {
			return masked, changed
		}
	}
	members, renamed := p.members(parent, v, v)
	if members == nil {
		return v, false
	}
	if renamed {
		numberDuplicates(members)
	}
	return value.ObjectOf(members...), true
}

// members masks those that part has of object's members. It returns nil if that changes none.
func (p *pass) members(parent string, part, object value.Value) (members []value.Member, renamed bool) {
	i := -1
	for name, member := range part.All() {
		key, level := name, public
		plain := p.plainKeys[name]
		if i++; !plain || p.underWeakName {
			level = p.secrecy(parent, name, object)
		}
		masked, changed := p.named(name, level, member)
		if suspects := p.suspects; !plain {
			if key = p.text("id", name); key == name && p.suspects == suspects {
				p.notePlain(name)
			}
		}
		if !changed && key == name {
			continue
		}
		if members == nil {
			members = slices.Clone(part.Members())
		}
		members[i], renamed = value.Field(key, masked), renamed || key != name
	}
	return members, renamed
}

func (p *pass) secrecy(parent, key string, object value.Value) secrecy {
	if p.knownOnly || p.shapeless {
		return public
	}
	_, level := pairedName(key, object)
	if p.underWeakName && !namesIdentifier(key) {
		level = max(level, ifRandom)
	}
	return max(level, memberSecrecy(parent, key))
}

// numberDuplicates keeps apart keys that masking has made alike.
func numberDuplicates(members []value.Member) {
	uses := make(map[string]int, len(members))
	for i, m := range members {
		key := m.Key
		for uses[key] > 0 {
			uses[m.Key]++
			key = m.Key + " " + strconv.Itoa(uses[m.Key])
		}
		uses[key], members[i].Key = 1, key
	}
}

// text masks a string that stands under key.
func (p *pass) text(key, text string) string { return p.textOf(key, text, value.Text(text)) }

// textOf is text for that of a string or a number.
func (p *pass) textOf(key, text string, v value.Value) string {
	if len(text) < minHunted {
		return text
	}
	var spans []span
	if !p.knownOnly {
		if masked, isJSON := p.json(key, v); isJSON {
			text = masked
		} else if !p.shapeless {
			spans = p.shapes(key, text)
		}
	}
	return cover(text, p.findKnown(spans, text))
}

func (p *pass) findKnown(spans []span, text string) []span {
	for _, known := range p.known {
		spans = known.find(spans, text)
	}
	return spans
}

// parseEmbedded reads a string that is a JSON object or list.
func parseEmbedded(text value.Value) (v value.Value, isJSON bool) {
	trimmed := strings.TrimSpace(text.Str())
	if !oneOf(at(trimmed, 0), "[{") || !oneOf(at(trimmed, len(trimmed)-1), "]}") {
		return v, false
	}
	if len(trimmed) < len(text.Str()) {
		text = value.Text(trimmed)
	}
	v = text.Decoded()
	return v, v.Kind() != value.String
}

// json masks text that is a JSON object or list. It keeps its layout unless there is something to mask.
func (p *pass) json(key string, text value.Value) (masked string, isJSON bool) {
	if p.embedded >= maxEmbedding {
		return "", false
	}
	v, isJSON := parseEmbedded(text)
	if !isJSON {
		return "", false
	}
	p.embedded++
	v, changed := p.value(key, v)
	p.embedded--
	if changed {
		return v.String(), true
	}
	return text.Str(), true
}

func (p *pass) shapes(key, text string) []span {
	// One long id in ten passes for a card number.
	const shortestCard = 14
	spans := findShapes(text, len(text) >= shortestCard && !idWords[lastWord(key)])
	if p.suspects += len(spans); !p.learning {
		return spans
	}
	for _, s := range spans {
		found := text[s.start:s.end]
		if decoded, err := url.QueryUnescape(found); err == nil && decoded != found {
			p.keep(decoded, false)
		}
		p.keep(found, false)
	}
	return nil
}

var idWords = setOf("id ids sku gtin ean upc barcode timestamp")
