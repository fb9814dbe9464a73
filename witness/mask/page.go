package mask

import (
	"regexp"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// AddPassword is AddCookie for what a password field holds, however plain that is.
func (m *Masker) AddPassword(text string) {
	// A page chooses these, and the short ones are never forgotten.
	const mostShort = 16
	if _, known := m.short.Load(text); !known && text != "" && isShort(text) && m.shortPasswords.Add(1) <= mostShort {
		m.addShort(text)
	}
	if strings.Trim(text, "*•") != "" && !strings.Contains(text, Masked) {
		m.credentials.remember(text)
	}
}

// Hides reports whether text is a secret when it stands under that name or label.
func Hides(name, text string) bool { return secrecyOf(name).hides(value.Text(text)) }

// LearnArguments remembers the arguments that a tool's schema marks as passwords.
func (m *Masker) LearnArguments(schema, arguments value.Value) {
	if arguments.Kind() == value.String && (schema.Get("format").Str() == "password" || schema.Get("writeOnly").IsTrue()) {
		m.AddPassword(arguments.Str())
	}
	for _, item := range arguments.Items() {
		m.LearnArguments(schema.Get("items"), item)
	}
	for _, member := range arguments.Members() {
		m.LearnArguments(schema.Get("properties").Get(member.Key), member.Value)
	}
}

// LearnField remembers what a form's field holds, if its name or label is a secret's.
func (m *Masker) LearnField(name, text string) {
	if Hides(name, text) {
		m.learn(func(p *pass) { p.keep(text, passwordWords[lastWord(name)]) })
	}
}

// LearnStored remembers the secrets under one key of a page's storage.
func (m *Masker) LearnStored(key, text string) {
	m.learn(func(p *pass) { p.named(key, storedSecrecy(key), value.ParseOrText(text)) })
}

// LearnSaved is LearnStored for an entry of a saved login, where any random text is likely a credential.
func (m *Masker) LearnSaved(key, text string) {
	m.LearnStored(key, text)
	if bare := strings.Trim(text, `"`); !namesIdentifier(key) && looksRandom(bare) {
		m.AddCookie(bare)
	}
}

// storedSecrecy takes a bare token in storage for a credential before the page has sent it, unless its key says
// that it is something else. By the time it is sent, the ledger could not take it back.
func storedSecrecy(key string) secrecy {
	if namesIdentifier(key) {
		return secrecyOf(key)
	}
	return max(secrecyOf(key), ifToken)
}

// Tool masks a tool's description and schema for an agent, as Reply does a reply.
func (m *Masker) Tool(tool witness.Tool) witness.Tool {
	p := m.forAgent()
	tool.Description, tool.Schema = p.text("", tool.Description), p.schema(tool.Schema)
	return tool
}

// schema masks secrets in a schema's texts. Its keys and plain words stay, so that it still describes the tool.
func (p *pass) schema(v value.Value) value.Value {
	if p.learning {
		return v
	}
	if v.Kind() != value.String {
		return v.Map(func(_ string, child value.Value) value.Value { return p.schema(child) })
	}
	var spans, secrets []span
	if !p.knownOnly {
		spans = findShapes(v.Str(), false)
	}
	for _, s := range p.findKnown(spans, v.Str()) {
		if !isPlain(v.Str()[s.start:s.end]) {
			secrets = append(secrets, s)
		}
	}
	return value.Text(cover(v.Str(), secrets))
}

// pageChange masks the value of a part whose label is a secret's name. Only a field's value is that secret for
// certain: a checkbox "Show password" has a state, and a dialog "Change password" its text.
func (p *pass) pageChange(change *witness.PageChange) {
	level := secrecyOf(change.Name)
	if change.Role != fieldRole {
		level = min(level, ifRandom)
	}
	change.Before, change.After = p.shown(level, change.Before), p.shown(level, change.After)
}

const fieldRole = "field"

var fieldLine = regexp.MustCompile(`^\s*` + fieldRole + ` "((?:[^"\\]|\\.)*)"[ :=]+(.+)$`)

// pageLine is pageChange for a line such as `field "API key" "abc"`.
func (p *pass) pageLine(line string) string {
	parts := fieldLine.FindStringSubmatch(line)
	if parts == nil {
		return line
	}
	return strings.TrimSuffix(line, parts[2]) + p.shown(secrecyOf(parts[1]), parts[2])
}

// shown masks what a part of the page shows under a label of that secrecy.
func (p *pass) shown(level secrecy, text string) string {
	held := strings.Trim(text, `"`)
	if !level.hides(value.Text(held)) || isPlaceholder(held) {
		return text
	}
	if p.learning {
		p.keep(held, false)
		return text
	}
	return Masked
}
