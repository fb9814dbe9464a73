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
}

// value masks v, which stands under key, and reports whether that changed it. Unchanged parts are shared.
func (p *pass) value(key string, v value.Value) (value.Value, bool) {
	switch v.Kind() {
	case value.String, value.Number:
		text := v.Plain()
		if v.Kind() == value.String && p.masker.IsShortSecret(text) {
			return value.Text(Masked), true
		}
		if masked := p.text(key, text); masked != text {
			return value.Text(masked), true
		}
	case value.List:
		return p.list(key, v)
	case value.Object:
		return p.object(key, v)
	}
	return v, false
}

// named is value for a v whose name has the given secrecy.
func (p *pass) named(key string, level secrecy, v value.Value) (value.Value, bool) {
	if !level.hides(v) {
		outer := p.underWeakName
		p.underWeakName = level == ifRandom
		defer func() { p.underWeakName = outer }()
		return p.value(key, v)
	}
	if p.learning {
		p.collect(v, level != unlessPlain)
		return v, false
	}
	return value.Text(Masked), v.Str() != Masked
}

func (p *pass) list(key string, v value.Value) (value.Value, bool) {
	var items []value.Value
	for i, item := range v.Items() {
		level := public
		// The entries of a form or of headers come as ["password", "…"], and so do lists of names.
		if p.underWeakName || !p.knownOnly && i == 1 && v.Len() == 2 && secrecyOf(v.Items()[0].Str()) != public {
			level = ifRandom
		}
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
	var members []value.Member
	renamed := false
	for i, m := range v.Members() {
		masked, changed := p.named(m.Key, p.secrecy(parent, m.Key, v), m.Value)
		key := p.text("id", m.Key)
		if !changed && key == m.Key {
			continue
		}
		if members == nil {
			members = slices.Clone(v.Members())
		}
		members[i], renamed = value.Field(key, masked), renamed || key != m.Key
	}
	if members == nil {
		return v, false
	}
	if renamed {
		numberDuplicates(members)
	}
	return value.ObjectOf(members...), true
}

func (p *pass) secrecy(parent, key string, object value.Value) secrecy {
	if p.knownOnly {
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
func (p *pass) text(key, text string) string {
	if len(text) < minHunted {
		return text
	}
	var spans []span
	if !p.knownOnly {
		if masked, isJSON := p.json(key, text); isJSON {
			text = masked
		} else {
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

// parseEmbedded reads text that is a JSON object or list.
func parseEmbedded(text string) (v value.Value, isJSON bool) {
	trimmed := strings.TrimSpace(text)
	if !oneOf(at(trimmed, 0), "[{") || !oneOf(at(trimmed, len(trimmed)-1), "]}") {
		return v, false
	}
	v, err := value.Parse([]byte(trimmed))
	return v, err == nil
}

// json masks text that is a JSON object or list. It keeps its layout unless there is something to mask.
func (p *pass) json(key, text string) (masked string, isJSON bool) {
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
	return text, true
}

func (p *pass) shapes(key, text string) []span {
	// One long id in ten passes for a card number.
	const shortestCard = 14
	spans := findShapes(text, len(text) >= shortestCard && !idWords[lastWord(key)])
	if !p.learning {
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
