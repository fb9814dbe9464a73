package mask

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// secrecy is what a name says of the value under it.
type secrecy uint8

const (
	public secrecy = iota
	// ifToken and ifRandom are for places and names that often hold something else, such as auth or session.
	ifToken
	ifRandom
	// unlessPlain is for cookies, which are also settings.
	unlessPlain
	// unlessNumber is for names that are also counted, such as tokens or cookies.
	unlessNumber
	secret
)

// hides reports whether v is masked whole. What is empty, a boolean or null gives nothing away.
func (s secrecy) hides(v value.Value) bool {
	switch {
	case s == public:
		return false
	case s == ifToken:
		return looksLikeToken(v.Str())
	case s == ifRandom:
		return looksRandom(v.Str())
	case s == unlessPlain:
		return v.Len() > 0 || !isPlainCookie(v.Str())
	case v.Kind() == value.Number:
		return s == secret
	default:
		return v.Str() != "" || v.Len() > 0
	}
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Terms of several words are listed joined, so that any separator, or none, matches.
var (
	// strongTerms make a name secret wherever they stand in it.
	strongTerms = setOf(`password passwords passwd passphrase passcode secret secrets apikey apikeys privatekey secretkey
		accesskey signingkey encryptionkey authkey sessionkey masterkey licensekey cvv cvc ssn socialsecurity cardnumber
		cardnum cardno creditcardnumber ccnumber ccnum cccsc securitycode securityanswer recoverycode recoverycodes backupcodes
		seedphrase mnemonic accesstoken refreshtoken accesstokens refreshtokens authtokens apitokens`)
	// lastTerms do so only as what the name is about: auth_token, but not token_symbol.
	lastTerms = setOf(`token authorization authorisation pin pincode otp totp otpcode mfacode onetimecode authcode
		authorizationcode pwd jwt bearer credential credentials sessionid jsessionid phpsessid csrf xsrf creditcard debitcard
		iban accountnumber dbpass userpass smtppass`)
	// fillers may follow a last term.
	fillers = setOf(`value values val string str text raw plain hash hex base header headers jar confirm confirmation again
		repeat new old current input field number key data v`)
	// descriptors end a name that tells of a secret without holding it, such as password_length.
	descriptors = setOf(`id ids count length len size type kind name names label title url uri path domain policy rules
		strength required enabled status state error errors message expiry expires expiration at date ttl placeholder
		description scope version attempts site`)
	// weakTerms end the name of a credential, or of something else.
	weakTerms = setOf("auth authentication oauth session sess sid login access refresh tok tkn pw")
	// handleTerms name what an agent must hand back to the site, even where that is called a token.
	handleTerms = setOf(`page next prev previous cursor continuation sync cart basket checkout order quote booking reservation
		confirmation confirm preview undo draft upload share invite idempotency`)
	// identifierTerms name what looks random and is no secret.
	identifierTerms = setOf(`id ids uuid guid ref reference sku slug hash digest checksum sha etag match version revision build
		nonce trace traceparent tracestate baggage correlation request cache item product variant selected last recent`)
)

func hasWord(name string, terms map[string]bool) bool {
	var room [8]string
	return slices.ContainsFunc(appendWords(room[:0], name[max(0, len(name)-maxName):]), func(word string) bool {
		return terms[word]
	})
}

func namesHandle(name string) bool { return hasWord(name, handleTerms) }

func namesIdentifier(name string) bool {
	return descriptors[lastWord(name)] || hasWord(name, identifierTerms) || namesHandle(name)
}

// Longer keys are prose or data, and only their end is read as a name.
const maxName = 128

// secrecyOf reads a name by its words, in any casing and with any separators.
func secrecyOf(name string) secrecy {
	var room [8]string
	words := appendWords(room[:0], name[max(0, len(name)-maxName):])
	if len(words) == 0 {
		return public
	}
	if !descriptors[words[len(words)-1]] {
		for end := range words {
			if endsWith(words[:end+1], strongTerms) {
				return secret
			}
		}
	}
	for len(words) > 1 && fillers[words[len(words)-1]] && !endsWith(words, lastTerms) {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1]
	switch {
	case endsWith(words, lastTerms), strings.HasSuffix(last, "token"), strings.HasSuffix(last, "password"),
		strings.HasSuffix(last, "secret"):
		return secret
	case last == "cookie", last == "cookies", last == "setcookie", len(words) == 1 && (last == "tokens" || last == "pass"):
		return unlessNumber
	case weakTerms[last]:
		return ifRandom
	default:
		return public
	}
}

// endsWith reports whether the last one, two or three words make one of terms.
func endsWith(words []string, terms map[string]bool) bool {
	var room [64]byte
	for count := 1; count <= min(3, len(words)); count++ {
		joined := room[:0]
		for _, word := range words[len(words)-count:] {
			joined = append(joined, word...)
		}
		if terms[string(joined)] {
			return true
		}
	}
	return false
}

// appendWords splits at all that is not a letter and where the case changes: "XAPIKey2" gives xapi and key.
func appendWords(words []string, name string) []string {
	for start := 0; start < len(name); {
		capitals := skip(name, start, isUpper)
		end := skip(name, capitals, isLower)
		if capitals-start > 1 && end > capitals {
			end = capitals - 1
		}
		if end > start {
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = max(end, start+1)
	}
	return words
}

func lastWord(name string) string {
	var room [8]string
	if words := appendWords(room[:0], name[max(0, len(name)-maxName):]); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// memberSecrecy is secrecyOf, but also reads "number" together with its parent, as in card.number.
func memberSecrecy(parent, key string) secrecy {
	if strings.EqualFold(key, "number") {
		return secrecyOf(parent + "_number")
	}
	return secrecyOf(key)
}

// pathSecrecy is the strictest secrecy of the names along a path.
func pathSecrecy(path string) secrecy {
	// A filter picks by name only in the likes of fields[?@.name=="password"].value.
	if !strings.HasSuffix(path, ".value") {
		path = withoutFilters(path)
	}
	names := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]"'`, r) })
	strictest, parent := public, ""
	for i, name := range names {
		level := memberSecrecy(parent, name)
		switch {
		case i == 0 && name == witness.Cookies && len(names) > 1:
			level = unlessPlain
		case i == 1 && parent == witness.Cookies && level == ifRandom:
			level = unlessNumber
		case i > 0 && i == len(names)-1 && (i == 1 && isWebStorage(names[0]) || i <= 3 && names[0] == witness.IndexedDB):
			level = storedSecrecy(name)
		}
		if strictest == ifRandom && namesIdentifier(name) {
			strictest = public
		}
		strictest, parent = max(strictest, level), name
	}
	return strictest
}

func isWebStorage(root string) bool {
	return root == witness.LocalStorage || root == witness.SessionStorage
}

// pairedName reads the name of a value from its neighbours, since headers and form fields come as
// {"name": "password", "value": "…"}.
func pairedName(key string, object value.Value) (name string, level secrecy) {
	if !isPairedKey(key) {
		return "", public
	}
	const mostNeighbours = 32
	read := 0
	for neighbour, v := range object.All() {
		if read++; read > mostNeighbours {
			break
		}
		told := public
		switch strings.ToLower(neighbour) {
		case "name", "key", "type", "field", "header", "autocomplete":
			told = secrecyOf(v.Str())
		case "id", "label", "selector":
			// A choice such as {"label": "Forgot password", "value": "forgot"} holds none.
			if told = secrecyOf(v.Str()); strings.Contains(v.Str(), " ") {
				told = min(told, unlessPlain)
			}
		}
		if told > level {
			name, level = v.Str(), told
		}
	}
	return name, level
}

func isPairedKey(key string) bool {
	return strings.EqualFold(key[max(0, len(key)-len("value")):], "value")
}

func withoutFilters(path string) string {
	var kept []string
	for {
		i := strings.Index(path, "[?")
		if i < 0 {
			return strings.Join(append(kept, path), ".")
		}
		kept, path = append(kept, path[:i]), path[closingBracket(path, i):]
	}
}

// rootOf returns the observer's name that a path starts with.
func rootOf(path string) string {
	if strings.HasPrefix(path, "[") && isQuote(at(path, 1)) {
		return path[2:closingQuote(path, 1, 0)]
	}
	return path[:skip(path, 0, func(c byte) bool { return c != '.' && c != '[' })]
}
