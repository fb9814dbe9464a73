package mask

import (
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"crosscheck/witness/value"
)

// Sent is a request or a socket message as the page sent it.
type Sent struct {
	URL     string
	Headers map[string]string
	Body    string
}

// LearnSent remembers the credentials in what a page has sent. They are masked everywhere from then on, in an
// agent's replies too. Other secrets in it, such as a cursor that is called a token, are masked only where stored.
func (m *Masker) LearnSent(sent Sent) {
	var found sentSecrets
	contentType := ""
	for name, text := range sent.Headers {
		found.header(name, text)
		if strings.EqualFold(name, "content-type") {
			contentType = text
		}
	}
	if _, query, ok := strings.Cut(sent.URL, "?"); ok {
		query, _, _ = strings.Cut(query, "#")
		found.form(query, true)
	}
	found.body(contentType, sent.Body)
	m.credentials.remember(found.credentials[:min(len(found.credentials), maxPerLesson)]...)
	m.learned.remember(found.others[:min(len(found.others), maxPerLesson)]...)
	m.Learn(value.Text(sent.URL))
}

type sentSecrets struct{ credentials, others []string }

var (
	// credentialWords end the name of what proves who is asking.
	credentialWords = setOf(`token key apikey secret password passwd passphrase pwd pass jwt auth authorization authentication
		bearer credential credentials csrf xsrf`)
	passwordWords = setOf("password passwd passphrase pwd")
)

func (s *sentSecrets) header(name, text string) {
	words := appendWords(nil, name)
	switch level := secrecyOf(name); {
	case strings.EqualFold(name, "cookie"):
		for pair := range strings.SplitSeq(text, ";") {
			if _, cookie, _ := strings.Cut(pair, "="); !isPlainCookie(cookie) {
				s.credentials = append(s.credentials, cookie)
			}
		}
	case level >= unlessNumber && !namesHandle(name), strings.HasPrefix(strings.ToLower(text), "bearer "):
		s.authorization(text)
	case level >= unlessNumber:
		s.field(name, text)
	case namesIdentifier(name):
	case level == ifRandom, strings.EqualFold(name, "sec-websocket-protocol"),
		slices.ContainsFunc(words, func(word string) bool { return credentialWords[word] }) && words[0] != "sec":
		if s.randomParts(text); len(text) >= minRandom && !strings.ContainsAny(text, " @,") && credentialWords[lastWord(name)] {
			s.credential(text)
		}
	case looksLikeToken(text) && !slices.Contains(words, "sec"):
		s.others = append(s.others, text)
	}
}

// authorization takes a header's value, with a scheme or without.
func (s *sentSecrets) authorization(text string) {
	scheme, rest, hasScheme := strings.Cut(text, " ")
	if !hasScheme {
		s.credential(text)
		return
	}
	rest = strings.TrimSpace(rest)
	s.credential(rest)
	s.randomParts(rest)
	if decoded, err := base64.StdEncoding.DecodeString(rest); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		s.field("password", password)
		s.randomParts(user) // an API key often stands in the user's place
	}
}

func (s *sentSecrets) randomParts(text string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > '~' || !isTokenByte(byte(r)) }) {
		if looksRandom(part) {
			s.credential(part)
		}
	}
}

func (s *sentSecrets) credential(text string) {
	if !isPlain(text) && !isPlaceholder(text) {
		s.credentials = append(s.credentials, text)
	}
}

// field takes a named part of a query or a body.
func (s *sentSecrets) field(name, text string) {
	last := lastWord(name)
	switch {
	case isPlaceholder(text) || !secrecyOf(name).hides(value.Text(text)):
	case isPlain(text):
		if passwordWords[last] {
			s.others = append(s.others, text)
		}
	case (credentialWords[last] || strings.HasSuffix(last, "token")) && !namesHandle(name):
		if scheme, rest, _ := strings.Cut(text, " "); authSchemes[strings.ToLower(scheme)] {
			text = rest
		}
		s.credential(text)
	default:
		s.others = append(s.others, text)
	}
}

func (s *sentSecrets) form(encoded string, isQuery bool) {
	fields, _ := url.ParseQuery(encoded) // it gives all the fields that can be read
	for name, texts := range fields {
		for _, text := range texts {
			if isQuery && name == "key" && looksLikeToken(text) {
				s.credential(text)
			}
			s.value(name, value.Text(text), 0)
		}
	}
}

func (s *sentSecrets) body(contentType, body string) {
	// Socket.IO puts a packet's type before its JSON.
	if v, err := value.Parse([]byte(strings.TrimLeft(body, "0123456789"))); err == nil {
		s.value("", v, 0)
		return
	}
	_, parameters, _ := mime.ParseMediaType(contentType) // with no boundary, it is read as a form
	if parameters["boundary"] == "" {
		s.form(body, false)
		return
	}
	for parts := multipart.NewReader(strings.NewReader(body), parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if err != nil {
			return
		}
		text, _ := io.ReadAll(io.LimitReader(part, maxSecretBytes)) // what was read is still worth a look
		s.value(part.FormName(), value.Text(string(text)), 0)
	}
}

func (s *sentSecrets) value(name string, v value.Value, embedded int) {
	for _, item := range v.Items() {
		s.value(name, item, embedded)
	}
	for _, m := range v.Members() {
		key := m.Key
		if paired, level := pairedName(key, v); level != public {
			key = paired
		}
		s.value(key, m.Value, embedded)
	}
	if v.Kind() != value.String {
		return
	}
	if inner, isJSON := parseEmbedded(v); isJSON && embedded < maxEmbedding {
		s.value(name, inner, embedded+1)
	} else {
		s.field(name, v.Str())
	}
}
