package signals_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/witness/record"
)

// answer is what a source replies. If asked is set, any other request is refused.
type answer struct {
	asked  string
	status int
	body   string
}

// source returns a function that reads an incident's keys from a server that gives one answer, at noon.
func source(t *testing.T) func(keys string, a answer) record.Signals {
	var current atomic.Pointer[answer]
	set := newSet(t, browsertest.Serve(t, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch a, asked := current.Load(), fmt.Sprint(r.URL.Path, " ", r.URL.Query()); {
		case r.URL.Path == "/now":
			fmt.Fprint(w, noon)
		case a.asked != "" && a.asked != asked:
			http.Error(w, asked, http.StatusNotFound)
		default:
			w.WriteHeader(cmp.Or(a.status, http.StatusOK))
			fmt.Fprint(w, a.body)
		}
	})))
	set.Masker.AddSecret("correct-horse-battery")
	return func(keys string, a answer) record.Signals {
		current.Store(&a)
		return newReader(scenario(t, "clock: {http: /now}, "+keys).Incident, set).Read(t.Context())
	}
}

func TestEvents(t *testing.T) {
	const loki, alerts = `logs: {loki: '{app="web"}'}`, "alerts: {alertmanager: true}"
	read := source(t)
	for _, c := range []struct {
		keys string
		answer
		want, gap string
	}{
		{keys: loki, want: "11:58|warn|web|first; 11:59|error|api|second; 12:00|warn|web|third", answer: answer{
			asked: `/loki/api/v1/query_range map[direction:[backward] end:[1767268800000000001] limit:[200] query:[{app="web"}] start:[1767265200000000000]]`,
			body: `{"status": "success", "data": {"resultType": "streams", "result": [
				{"stream": {"app": "web", "level": "warn"}, "values": [["1767268800000000000", "third"], ["1767268680000000000", "first", {}]]},
				{"stream": {"service_name": "api"}, "values": [["1767268740000000000", "{\"level\": \"error\", \"msg\": \"second\"}"]]}]}}`}},
		{keys: loki, answer: answer{status: 400, body: "parse error at line 1\n"},
			gap: "400 Bad Request: parse error at line 1"},
		{keys: loki, answer: answer{body: `{"status": "success", "data": {"resultType": "streams", "result": []}}`},
			gap: "no log lines"},
		{keys: loki, answer: answer{body: `{"status": "success", "data": {"resultType": "matrix", "result": []}}`},
			gap: "not a metric query"},
		{keys: loki, answer: answer{body: `{"data": {"resultType": "streams", "result": [{"values": [["1"]]}]}}`},
			gap: "not a time and a line"},

		{keys: `alerts: {alertmanager: '{service="web", zone=~"a,b"}'}`,
			want: "11:00||Bare|Bare; 11:30|page|Errors|18% fail", answer: answer{
				asked: `/am/api/v2/alerts map[filter:[service="web" zone=~"a,b"] inhibited:[false] silenced:[false]]`,
				body: `[{"labels": {"alertname": "Errors", "severity": "page"}, "annotations": {"summary": "18% fail"},
				"startsAt": "2026-01-01T12:30:00.000+01:00", "status": {"state": "active", "silencedBy": [], "inhibitedBy": []}},
				{"labels": {"alertname": "Muted"}, "status": {"state": "suppressed", "silencedBy": ["1"], "inhibitedBy": []}},
				{"labels": {"alertname": "Bare"}, "annotations": {}, "startsAt": "2026-01-01T11:00:00Z", "status": {"state": "unprocessed"}}]`}},
		{keys: alerts, answer: answer{asked: "/am/api/v2/alerts map[inhibited:[false] silenced:[false]]", body: "[]"}},
		{keys: alerts, answer: answer{status: 400, body: `"bad matcher format"`}, gap: "400 Bad Request: bad matcher format"},
		{keys: alerts, answer: answer{body: `{"status": "success", "data": []}`}, gap: "not Alertmanager's list"},
		{keys: alerts, answer: answer{body: "<html>"}, gap: "did not answer with JSON"},

		{keys: "deploys: {http: /d, path: items}", want: "11:00||api|v1; 12:00||web|v2 new cache", answer: answer{
			body: `{"items": [{"at": 1767268800000, "service": "web", "version": "v2", "summary": "new cache"}, {"ts": 1767265200, "app": "api", "version": "v1"}]}`}},
		{keys: "deploys: {http: /d}", answer: answer{body: `{"message": "ok", "items": []}`}, gap: "pick the list with path"},
		{keys: "deploys: {http: /d}", answer: answer{body: "<!DOCTYPE html>\n<p>"}, gap: "a web page"},
		{keys: "alerts: {http: /a}", answer: answer{status: 503, body: "[]"}, gap: "503"},
		{keys: "logs: {http: /l}", answer: answer{body: `["a", "b"]`}, want: "00:00|||a; 00:00|||b"},
		{keys: "logs: {http: /l}", answer: answer{body: "{\"msg\": \"a\", \"level\": 3}\r\n\n{\"other\": 1}"},
			want: `00:00|3||a; 00:00|||{"other":1}`},
		{keys: "logs: {http: /l}", answer: answer{body: "2026-01-01T11:02:00Z b\n trace\n2026-01-01T11:01:00Z a"},
			want: "11:01|||a; 11:02|||b; 00:00||| trace"},
		{keys: `logs: {command: [echo, '{"msg": "only"}']}`, want: "00:00|||only"},
	} {
		got := read(c.keys, c.answer)
		var events []string
		for _, e := range slices.Concat(got.Logs, got.Alerts, got.Deploys) {
			events = append(events, strings.Join([]string{e.Time.Format("15:04"), e.Level, e.Source, e.Text}, "|"))
		}
		name, _, _ := strings.Cut(c.keys, ":")
		if gap := got.Gaps[name]; strings.Join(events, "; ") != c.want || !strings.Contains(gap, c.gap) ||
			(gap == "") != (c.gap == "") {
			t.Errorf("%s on %s:\n got %q, gap %q", c.keys, c.body, events, gap)
		}
	}
}

func TestLogsAreTheLatestAndAreMaskedBeforeTheyAreCut(t *testing.T) {
	var body strings.Builder
	for i := range 1000 {
		fmt.Fprintln(&body, "line", i)
	}
	body.WriteString(strings.Repeat("x ", 243) + "correct-horse-battery" + strings.Repeat(" y", 5000))
	logs := source(t)("logs: {http: /l}", answer{body: body.String()}).Logs
	if len(logs) != 200 || logs[0].Text != "line 801" {
		t.Fatalf("got %d lines: %.100v", len(logs), logs)
	}
	if last := logs[199].Text; len([]rune(last)) > 500 || strings.Contains(last, "correct") {
		t.Errorf("got %s", last)
	}
}
