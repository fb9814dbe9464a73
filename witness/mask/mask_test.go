package mask

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"crosscheck/witness/value"
)

func TestNamesAreReadByTheirWords(t *testing.T) {
	secrets := `password Password PASSWORD passWord passwd new_password password2 passwordConfirmation userpassword db.pwd
		secret client_secret secret_key_base token accessToken csrftoken X-CSRF-Token token_value api_key apiKey APIKey apikey
		X-API-KEY AWS_SECRET_ACCESS_KEY privateKey Authorization proxy-authorization cookie Set-Cookie cookies card_number
		cardNumber creditCardNumber cc-number cvv CVC cvv2 ssn userSSN social_security_number pin PIN pin_code otp tokens sessionId`
	others := `author authority discard shipping spinner pinned card_title card max_tokens input_tokens token_count token_type
		tokenizer secretary password_length password_reset_url cookie_consent pin_color key code id request_id passenger passed
		compass boarding_pass number keyboard api_key_id opinion`
	for want, names := range map[string]string{Masked: secrets, "abc": others} {
		for name := range strings.FieldsSeq(names) {
			if got := New().Value(value.ObjectOf(value.Field(name, value.Text("abc")))).Get(name).Str(); got != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	}
}

func TestValues(t *testing.T) {
	for given, want := range map[string]string{
		`{"a":[{"cvv":123,"total":20.00}]}`:                     `{"a":[{"cvv":"[masked]","total":20.00}]}`,
		`{"credentials":{"user":"ann"}}`:                        `{"credentials":"[masked]"}`,
		`{"card":{"number":"1234","brand":"visa"}}`:             `{"card":{"number":"[masked]","brand":"visa"}}`,
		`[{"name":"password","value":"x"}]`:                     `[{"name":"password","value":"[masked]"}]`,
		`{"n":4242424242424242}`:                                `{"n":"[masked]"}`,
		`{"text":"{ \"pass\\u0077ord\": \"x\", \"n\": 1.0 }"}`:  `{"text":"{\"password\":\"[masked]\",\"n\":1.0}"}`,
		`{"password":true,"token":null,"pin":"","tokens":1200}`: "",
		`{"variant_id":4242424242424242,"oat_cookie":2}`:        "",
		`{"text":"{ \"n\": 1 }"}`:                               "",
	} {
		if want == "" {
			want = given
		}
		if got := New().Value(value.MustParse(given)).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", given, got, want)
		}
	}
}

// What stands between « and » is to be masked.
var texts = []string{
	`paid with «4242 4242 4242 4242» 12/29`, `«4111-1111-1111-1111».`, `amex «3782 822463 10005»`, `(«5555555555554444»)`,
	`4242424242424241 at 1700000000004 or 4222222222222`, `/orders/4242424242424242?variant=4242424242424242`,
	`0.4242424242424242 a4242424242424242 42424242424242420000`,
	`sent Bearer «abc123.def-456».`, `needs a bearer token or Bearer authentication`,
	`got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln», eyJust a word`,
	`postgres://«ann:p@ss»@db/app`, `https://example.com/@ann?mail=a@b.c`,
	`/cb?access_token=«abc»&state=1#id_token=«x.y»`, `/?user%5Bpassword%5D=«hunter»&max_tokens=5&author=ann`,
	`/?code=SAVE20&key=«AIzaSyA1234567890abcdef»`, `<a href="/reset?token=">reset</a>`,
	`failed: {"password": "«a\"b»", "cvv":«123», "ok":true, "token":null}`,
	`body "{\"token\":\"«a\\\"b»\",\"n\":1}"`, `clipped {"secret":"«abcd…»`, `saw {"credentials":«{"a":["}"]}», "n":1}`,
	"Authorization: «Basic YTpi»\nCookie: «a=b; c=d»\nAccept: */*", `password: «hunter2»`, `{ password: '«x y»' }`,
	`invalid token: expired`, `authorization: denied by policy`, `items[?@.token=="«abc»"].n`,
	"«-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----» end",
}

func TestShapesInText(t *testing.T) {
	for _, marked := range texts {
		given := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(marked, Masked)
		got := New().Text(given)
		if again := New().Text(got); got != want || again != want {
			t.Errorf("%s\n  got %s\nagain %s\n want %s", given, got, again, want)
		}
	}
}

func TestAnOperatorsSecretIsMaskedInEveryForm(t *testing.T) {
	const secret = `p@ss w/"ö"&(1)?>`
	m := New()
	m.AddSecret(secret)
	for _, form := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), `p%40ss%20w%2F%22%C3%B6%22%26(1)%3F%3E`,
		`p@ss w/\"ö\"&(1)?>`, `p@ss w\/\"\u00f6\"&(1)?>`, `p@ss w/\"ö\"\u0026(1)?\u003e`,
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	} {
		if got := m.Text("a " + form + " z"); got != "a [masked] z" {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, user := range []string{"a:", "an:", "ann:"} {
		got := m.Text(base64.StdEncoding.EncodeToString([]byte(user + secret + "!")))
		if rest := strings.Replace(got, Masked, "", 1); rest == got || len(rest) > 11 {
			t.Errorf("after %q it became %s", user, got)
		}
	}
	if got := m.Text(`saw "p@ss w/"ö…`); got != `saw "[masked]…` {
		t.Errorf("clipped, it became %s", got)
	}
}

func TestEchoesAreMaskedButTheCallerKeepsItsToken(t *testing.T) {
	m := New()
	m.AddSecret("from-env")
	m.AddSecret("zq")
	for _, cookie := range []string{"s%3Aa81fbc93e2", "true", "en-US", "42", "accepted", "Europe/Paris"} {
		m.AddCookie(cookie)
	}
	m.Learn(value.MustParse(`{"token":"tok-1","pin":4821,"cvv":"737","password":"required","Authorization":"Token ab12cd34ef",
		"cookies":[{"name":"session_9","domain":"127.0.0.1","value":"c00k1e-v4lue"}],"url":"/?api_key=k%2B12345678"}`))
	const plain = "737 148210 required true en-US 42 accepted Europe/Paris session_9 127.0.0.1 zq"
	if got := m.Text(plain); got != plain {
		t.Errorf("got %s", got)
	}
	for _, echo := range []string{"tok-1", "4821", "ab12cd34ef", "c00k1e-v4lue", "k+12345678", "s:a81fbc93e2"} {
		if got := m.Text("is " + echo + "."); got != "is [masked]." {
			t.Errorf("got %s", got)
		}
	}
	got := m.Reply(value.MustParse(`{"token":"tok-1","a":"zq","from-env":1,"s:a81fbc93e2":["x from-env"]}`)).String()
	if want := `{"token":"tok-1","a":"[masked]","[masked]":1,"[masked] 2":["x [masked]"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func token(i int) value.Value {
	return value.ObjectOf(value.Field("token", value.Text(fmt.Sprintf("tok_live_%08dz", i))))
}

func TestMemoryIsBoundedAndKeepsWhatMatters(t *testing.T) {
	m := New()
	m.AddSecret("from-env")
	m.Learn(token(-1))
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range maxRemembered / 2 {
				m.Learn(value.ListOf(token(0), token(1+i*4+worker)))
				if got := m.Text("from-env tok_live_00000000z"); got != "[masked] [masked]" {
					t.Errorf("got %s", got)
				}
			}
		})
	}
	group.Wait()
	if oldest := token(-1).Get("token").Str(); len(m.learned.lastMet) > maxRemembered || m.Text(oldest) != oldest {
		t.Errorf("%d secrets are remembered, the oldest as %s", len(m.learned.lastMet), m.Text(oldest))
	}
}

func TestNoKnownSecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[xy]{4,7}`), 1, 6).Draw(t, "secrets")
		text := rapid.StringMatching(`[xy ]{0,60}`).Draw(t, "text")
		m := New()
		present := false
		for _, secret := range secrets {
			m.AddSecret(secret)
			present = present || strings.Contains(text, secret)
		}
		got := m.Text(text)
		for _, secret := range secrets {
			if strings.Contains(got, secret) || (got != text) != present || m.Text(got) != got {
				t.Fatalf("got %q", got)
			}
		}
	})
}

// Quadratic work on any of these would run into the test's timeout.
func TestRepetitiveTextEnds(t *testing.T) {
	m := New()
	m.AddSecret(strings.Repeat("a", 8000) + "b")
	for _, unit := range []string{"a", "eyJ", "eyJ.", "://", "4", "4242 ", "token=", `token:"`,
		"token:[", "=", `\`, "bearer ", "?key=", "cookie:", "tokens=1,", "token: ", "-----BEGIN ", "["} {
		text := "from " + strings.Repeat(unit, 1<<19/len(unit))
		if got := m.Text(text); !strings.HasPrefix(got, "from ") {
			t.Errorf("%q became %.20q", unit, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := New()
		m.AddSecret("QQ77QQ")
		m.Learn(value.ObjectOf(value.Field("cookie", value.Text(text))))
		if got := Deep(m,
			value.Change{Path: text, After: value.Text(text + "QQ77QQ")}); strings.Contains(got.After.Str(), "QQ77QQ") {
			t.Errorf("got %+v", got)
		}
	})
}
