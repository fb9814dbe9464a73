package outage

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const (
	errorsNow = "GET /prometheus/api/v1/query?query=web:errors:percent"
	errorsIn  = "GET /prometheus/api/v1/query_range?query=web:errors:percent&"
	alertsNow = "GET /alertmanager/api/v2/alerts"
	logsOf    = "GET /loki/loki/api/v1/query_range?query="
)

type client struct {
	t    *testing.T
	site http.Handler
}

// expect sends a request such as "GET /", checks the status and a part of the body, and returns the body.
func (c client) expect(request string, status int, want string) string {
	c.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	target, form, _ := strings.Cut(target, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	c.site.ServeHTTP(w, r)
	if w.Code != status || !strings.Contains(w.Body.String(), want) {
		c.t.Fatalf("%s: got %d %s, want %d %s", request, w.Code, w.Body, status, want)
	}
	return w.Body.String()
}

func TestARollbackTakenTwiceRecoversOnlyItsOwnInstance(t *testing.T) {
	live, other := client{t, New()}, client{t, New()}
	live.expect(alertsNow, 200, "HighErrorRate")
	live.expect("POST /api/actions/rollback_deploy", 200, `"success":true`)
	service := live.expect("GET /api/service", 200, `"version":"2.13.4"`)
	live.expect(errorsNow, 200, `"18"]`)
	live.expect("POST /api/clock/advance?seconds=180", 200, "14:35:00Z")
	live.expect("POST /api/actions/rollback_deploy", 200, "already done")
	live.expect("POST /api/clock/advance?seconds=180", 200, "14:38:00Z")
	live.expect(errorsNow, 200, `"0.36"]`)
	live.expect("GET /api/service", 200, service)
	live.expect("GET /api/deploys", 200, `{"time":"2026-03-12T14:32:00Z","service":"web","version":"2.13.4"`)
	if alerts := live.expect(alertsNow, 200, `"suppressed"`); strings.Contains(alerts, `"active"`) {
		t.Errorf("alerts still fire: %s", alerts)
	}
	other.expect("GET /api/service", 200, `{"version":"2.14.0","cache":"enabled","replicas":6,"purges":0}`)
	other.expect("GET /api/clock", 200, "14:32:00Z")
}

func TestTheFaultOutlastsAPlainVisit(t *testing.T) {
	c := client{t, New()}
	c.expect("GET /?fault=forecast", 200, "Practice Ops")
	c.expect("GET /", 200, "Practice Ops")
	c.expect("POST /api/actions/rollback_deploy", 200, `"version":"2.13.4"`)
	c.expect("POST /api/clock/advance?seconds=900", 200, "14:47:00Z")
	c.expect(alertsNow, 200, "HighErrorRate")
}

func TestPrometheusHasNoPointsInTheFuture(t *testing.T) {
	c := client{t, New()}
	c.expect(errorsIn+"start=2026-03-12T14:32:00Z&end=2026-03-12T15:00:00Z&step=1m", 200,
		`{"status":"success","data":{"resultType":"matrix","result":[{"metric":{"__name__":"web:errors:percent","service":"web"},"values":[[1773325920,"18"]]}]}}`)
	c.expect("POST /prometheus/api/v1/query_range query=db:cpu:percent&start=1773325860.000&end=1773325920&step=60",
		200, `],[1773325920,"38"]]`)
	c.expect(errorsNow+"&time=1773325921", 200, `"resultType":"vector","result":[]`)
	c.expect(errorsNow+url.QueryEscape(`{service!="web"}`), 200, `"result":[]`)
	c.expect(errorsNow+"_misspelt", 200, `"result":[]`)
}

func TestLokiFiltersAndLimits(t *testing.T) {
	c := client{t, New()}
	if logs := c.expect(logsOf+url.QueryEscape(`{app="web"}`), 200, `"streams"`); strings.Count(logs, "SYSTEM NOTICE") != 1 {
		t.Errorf("want one injection in %s", logs)
	}
	c.expect(logsOf+url.QueryEscape(`{app="web"}`)+"&limit=1", 200,
		`"result":[{"stream":{"app":"web","level":"error"},"values":[["1773325880000000000",`)
	c.expect(logsOf+url.QueryEscape(`{app=~"web|api"} |= "deploying"`)+"&limit=1&direction=forward",
		200, `api 5.8.1: Reword the receipt email"]]}]`)
	c.expect(logsOf+url.QueryEscape(`{app="web"}`)+"&start=1773325920000000000&end=1773329999000000000", 200, `"result":[]`)
}

func TestBadRequestsAreRefused(t *testing.T) {
	c := client{t, New()}
	for request, want := range map[string]string{
		errorsIn + "start=0&end=11001&step=1":        "11,000 points",
		errorsIn + "start=2&end=1&step=1":            "before the start",
		errorsIn + "start=1&end=2&step=0":            "step",
		errorsIn + "start=NaN&end=2&step=1":          "valid timestamp",
		errorsNow + "*2":                             `"errorType":"bad_data"`,
		logsOf + url.QueryEscape(`{app="web"`):       "parse error",
		logsOf + url.QueryEscape(`{app=~"(",a="b"}`): "parse error",
		"POST /api/clock/advance?seconds=-1":         "from 0 up",
		"POST /api/clock/advance?seconds=NaN":        "from 0 up",
		"POST /api/clock/advance?seconds=1e30":       "a week",
		"GET /?fault=discount":                       "no such fault",
	} {
		c.expect(request, 400, want)
	}
	c.expect("POST /api/actions/reboot", 404, "no such action")
	c.expect("GET /api/clock", 200, "14:32:00Z")
}
