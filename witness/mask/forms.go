package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"crosscheck/witness/value"
)

// Less base64 than this would match by chance.
const minBase64 = 6

var (
	// JavaScript's encodeURIComponent leaves these alone, where Go does not.
	asJavaScript = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	percentPair  = regexp.MustCompile(`%[0-9A-F]{2}`)
)

// forms lists the ways in which a page or a server may write secret.
func forms(secret string) []string {
	query, escaped := url.QueryEscape(secret), inJSON(secret)
	htmlSafe, _ := json.Marshal(secret) // A string always encodes.
	all := []string{
		secret, html.EscapeString(secret),
		query, url.PathEscape(secret), url.QueryEscape(query), asJavaScript.Replace(query),
		strings.ReplaceAll(query, "+", "%20"), strings.ReplaceAll(query, "%2A", "*"),
		percentPair.ReplaceAllStringFunc(query, strings.ToLower),
		escaped, inJSON(escaped), string(htmlSafe[1 : len(htmlSafe)-1]), asASCII(escaped),
		strings.ReplaceAll(asASCII(escaped), "/", `\/`),
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(secret))
		all = append(all, whole, strings.TrimRight(whole, "="), url.QueryEscape(whole))
		// Inside longer data, as in Basic authentication, a secret starts at one of three offsets.
		// These are the characters that depend on it alone.
		for offset := range 3 {
			shifted := encoding.EncodeToString(append(make([]byte, offset), secret...))
			if core := shifted[(offset*8+5)/6 : (offset+len(secret))*8/6]; len(core) >= minBase64 {
				all = append(all, core)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func inJSON(text string) string {
	quoted := value.Text(text).String()
	return quoted[1 : len(quoted)-1]
}

func asASCII(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
