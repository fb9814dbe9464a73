package mask

import (
	"slices"
	"strings"

	"crosscheck/witness/value"
)

// placeholders stand under secret names where there is no secret. Hunting them would garble other text.
var placeholders = setOf(`true false null none undefined required invalid missing expired valid empty unset hidden
	redacted string bearer include same-origin omit pending approved denied granted accepted`)

func isPlaceholder(text string) bool {
	return strings.Contains(text, Masked) || strings.Trim(text, "*•x0 ") == "" || placeholders[strings.ToLower(text)]
}

// collect keeps the secrets in v, which is masked whole. sure says that v itself is what the secret name names,
// rather than a part of it, such as the user in a pair of credentials.
func (p *pass) collect(v value.Value, sure bool) {
	switch v.Kind() {
	case value.String:
		p.text("", v.Str())
		p.keep(v.Str(), sure)
	case value.Number:
		p.keep(v.Plain(), sure)
	case value.List:
		for _, item := range v.All() {
			p.collect(item, false)
		}
	case value.Object:
		for _, m := range v.Members() {
			if named := secrecyOf(m.Key).hides(m.Value); named || !descriptors[lastWord(m.Key)] {
				p.collect(m.Value, named)
			}
		}
	}
}

// keep notes a secret, and the credentials in one that is a header's value. Unless sure, it passes over plain words.
func (p *pass) keep(text string, sure bool) {
	if len(p.found) >= maxPerLesson || len(text) > maxSecretBytes {
		return
	}
	p.note(text, sure)
	if scheme, credential, ok := strings.Cut(text, " "); ok && authSchemes[strings.ToLower(scheme)] {
		p.note(credential, false)
	}
	for pair := range strings.SplitSeq(text, ";") {
		name, cookie, ok := strings.Cut(pair, "=")
		if ok && !descriptors[lastWord(name)] && lastWord(name) != "age" {
			p.note(cookie, false)
		}
	}
}

func (p *pass) note(text string, sure bool) {
	if !isShort(text) && !isPlaceholder(text) && (sure || !isPlain(text)) && len(p.found) < maxPerLesson &&
		!slices.Contains(p.found, text) {
		p.found = append(p.found, text)
	}
}
