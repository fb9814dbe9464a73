package mask

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

const (
	pageToken = "q7Zk2mW9xT4vB8nC3rL6yH1d"
	someUUID  = "8f14e45f-ceea-467f-a0e6-5b1d2c3f4a59"
)

func wantMarked(t *testing.T, marked string) {
	t.Helper()
	given := strings.NewReplacer("«", "", "»", "").Replace(marked)
	want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(marked, Masked)
	if got := New().Text(given); got != want || New().Text(got) != want {
		t.Errorf("%s\n got %s\nwant %s", given, got, want)
	}
}

// The keys are put together here, so that no scanner takes this file for a leak.
func TestWellKnownKeysAreMaskedWhereverTheyStand(t *testing.T) {
	for prefix, body := range map[string]string{
		"sk_live_": pageToken, "rk_test_": "abcdefghijkl", "ghp_": strings.Repeat("a", 36), "github_pat_": "11A_" + pageToken,
		"xoxb-": "1234567890-1234567890-" + pageToken, "AKIA": "IOSFODNN7EXAMPLE", "AIza": "SyA-" + pageToken + "_123456",
		"sk-ant-": "api03-" + pageToken, "sk-": pageToken, "glpat-": pageToken, "shpat_": strings.Repeat("0f", 16),
		"SG.": pageToken + "." + pageToken, "npm_": pageToken + "abcdefghijkl", "cck_": strings.Repeat("k7", 26),
	} {
		for _, place := range []string{"«K»", "use «K».", "/keys/«K»?a=1", "next%3D«K»", `a\n«K» b`, "x_«K»"} {
			wantMarked(t, strings.Replace(place, "K", prefix+body, 1))
		}
	}
	for _, ordinary := range []string{"pk_live_" + pageToken, "task_live_" + pageToken, "sk-learn-is-a-library-for-python",
		"npm_config_registry_of_the_whole_company", "ASIAPACIFICREGIONALOFFICES", "keys start with sk_live_ or ghp_"} {
		wantMarked(t, ordinary)
	}
}

func TestARandomWordIsASecretOnlyAfterASecretsName(t *testing.T) {
	for _, marked := range []string{"bad token «T»", "Your API key is «T».", "API key: «T»", "auth=«T»",
		"/session/«" + someUUID + "»/x",
		`{name: password, value: «hunter2»}`, `[{"name":"password","value":"«hun…»`, `<input type="password" value="«abc»">`,
		"order T", "request id T", "/orders/" + someUUID, "session keynote-2026-opening-talk", `{name: colour, value: red7}`,
		"session ORD-2026-000123-AB", "token expiredBecauseOfInactivity"} {
		wantMarked(t, regexp.MustCompile(`\bT\b`).ReplaceAllString(marked, pageToken))
	}
}

func TestPairsAndWeakNames(t *testing.T) {
	for _, marked := range []string{
		`{"Name":"Password","Value":"«x»"}`, `{"field":"api_key","newValue":"«x»"}`, `{"id":"password","value":"«x»"}`,
		`[["authorization","«T»"],["password","email"]]`, `{"label":"Forgot password","value":"forgot"}`,
		`{"auth":{"t":"«T»","user":{"id":"` + someUUID + `","name":"Ann"},"all":["«T»"]},"order":"T"}`,
		`{"session":"Morning","access":"admin","key":"T"}`,
	} {
		wantMarked(t, regexp.MustCompile(`\bT\b`).ReplaceAllString(marked, pageToken))
	}
}

func TestWhatAPageSendsAsACredentialIsKeptFromAgentsToo(t *testing.T) {
	header := func(name, text string) Sent { return Sent{Headers: map[string]string{name: text}} }
	for name, sent := range map[string]Sent{
		"bearer":       header("authorization", "Bearer "+pageToken),
		"own scheme":   header("Authorization", "Acme "+pageToken),
		"no scheme":    header("Authorization", pageToken),
		"parameters":   header("Authorization", `OAuth realm="shop", oauth_token="`+pageToken+`"`),
		"basic":        header("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:"+pageToken))),
		"key as user":  header("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pageToken+":"))),
		"API key":      header("X-Api-Key", pageToken),
		"another key":  header("Ocp-Apim-Subscription-Key", pageToken),
		"CSRF":         header("X-CSRF-Token", pageToken),
		"session":      header("X-Session", pageToken),
		"cookie":       header("Cookie", "theme=dark; s="+pageToken),
		"subprotocol":  header("Sec-WebSocket-Protocol", "chat, "+pageToken),
		"query":        {URL: "https://shop.example/a?access_token=" + pageToken + "#top"},
		"key in query": {URL: "https://shop.example/a?key=" + pageToken},
		"JSON":         {Body: `{"variables":{"refreshToken":"` + pageToken + `"}}`},
		"pair":         {Body: `[{"name":"password","value":"` + pageToken + `"}]`},
		"form":         {Body: "user=ann&password=" + pageToken},
		"socket":       {Body: `40{"authorization":"Bearer ` + pageToken + `"}`},
		"multipart": {Headers: map[string]string{"Content-Type": "multipart/form-data; boundary=b"},
			Body: "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n" + pageToken + "\r\n--b--\r\n"},
	} {
		m := New()
		m.LearnSent(sent)
		if got := m.Reply(value.Text("dark ann shop chat " + pageToken)).Str(); got != "dark ann shop chat [masked]" {
			t.Errorf("%s: the agent gets %s", name, got)
		}
	}
}

func TestWhatElseAPageSendsStaysReadable(t *testing.T) {
	m := New()
	m.LearnSent(Sent{URL: "https://shop.example/a?order=" + someUUID + "&token=USDC&pageToken=CgsI2v7x-4",
		Headers: map[string]string{"Authorization": "Bearer undefined", "X-Request-Id": pageToken, "Idempotency-Key": someUUID,
			"Content-Type": "application/json", "X-Auth-User": "ann@shop.example",
			"Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
			"If-None-Match":     pageToken, "X-Workspace": someUUID, "Referer": "https://shop.example/"},
		Body: `{"cart_token":"c1-77aa88bb","key":"` + pageToken + `","name":"Ceramic mug 350"}`})
	ordinary := "USDC undefined application/json ann@shop.example https://shop.example/ Ceramic mug 350 " +
		pageToken + " " + someUUID
	if got := m.Text(ordinary); got != ordinary {
		t.Errorf("got %s", got)
	}
	const handles = "CgsI2v7x-4 c1-77aa88bb"
	if stored, given := m.Text(handles), m.Reply(value.Text(handles)).Str(); stored != "[masked] [masked]" || given != handles {
		t.Errorf("stored as %s, and the agent gets %s", stored, given)
	}
}

func TestEffectsAreMaskedByLabelAndPlace(t *testing.T) {
	stored := func(path, text string) value.Change { return value.Change{Path: path, After: value.Text(text)} }
	amended := record.CallAmended{Effects: witness.Effects{
		Page: []witness.PageChange{{Role: "field", Name: "API key", Before: "leak1", After: "leak2-long"},
			{Role: "checkbox", Name: "Show password", After: "checked"}, {Role: "field", Name: "City", After: "Paris"},
			{Role: "text", After: "Saved leak2-long in dark mode"}},
		Storage: []value.Change{stored("cookies.theme", "dark"), stored("cookies.sid", "leak3"),
			stored("cookies.x", "leak4-9a8b7c"),
			stored("localStorage.k", "leak5"+pageToken), stored("localStorage.lastOrder", pageToken),
			stored("localStorage.visitor", someUUID),
			stored("indexedDB.app.kv.auth", "leak6-"+someUUID), stored("indexedDB.app.notes[3].text", "Buy milk")},
		Messages: []witness.SocketMessage{{URL: "wss://a/?token=leak7",
			Data: value.MustParse(`{"type":"hello","password":"leak8"}`)}},
		ConsoleErrors: []string{"refused leak5" + pageToken},
	}}
	before := encoded(t, amended)
	got := encoded(t, Deep(New(), amended))
	if strings.Contains(got, "leak") || encoded(t, amended) != before {
		t.Errorf("got %s", got)
	}
	for _, ordinary := range []string{"checked", "Paris", `"dark"`, "in dark mode", pageToken, someUUID, "Buy milk", "hello"} {
		if !strings.Contains(got, ordinary) {
			t.Errorf("%s is missing from %s", ordinary, got)
		}
	}
	shown := record.PageShown{Lines: []string{`field "API key" "abc"`, `field "City" "Paris"`,
		`button "Reset password" disabled`}}
	if got := strings.Join(Deep(New(), shown).Lines,
		"|"); got != `field "API key" [masked]|field "City" "Paris"|button "Reset password" disabled` {
		t.Errorf("got %s", got)
	}
}

func TestACredentialInAToolsDescriptionOrSchemaIsMasked(t *testing.T) {
	m := New()
	m.AddPassword("object")
	m.LearnSent(Sent{Headers: map[string]string{"Authorization": pageToken}})
	tool := witness.Tool{Name: "go", Description: "Acts as " + pageToken,
		Schema: value.MustParse(`{"type":"object","properties":{"password":{"default":"` + pageToken + `"}}}`)}
	for _, got := range []witness.Tool{m.Tool(tool), Deep(m, tool)} {
		if got.Description != "Acts as [masked]" ||
			got.Schema.String() != `{"type":"object","properties":{"password":{"default":"[masked]"}}}` {
			t.Errorf("got %+v", got)
		}
	}
}
