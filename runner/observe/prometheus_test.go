package observe_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/observe"
	"crosscheck/scenarios"
)

// startPrometheus runs the real server on a loopback port of its choosing, with nothing to scrape.
func startPrometheus(t *testing.T) (address string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	server := exec.CommandContext(ctx, "prometheus", "--config.file="+os.DevNull, "--storage.tsdb.path="+t.TempDir(),
		"--web.listen-address=127.0.0.1:0", "--web.external-url=http://127.0.0.1/prom")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("this test needs prometheus on the PATH: %v", err)
	}
	stop = func() {
		cancel()
		_ = server.Wait()
	}
	t.Cleanup(stop)
	listening := regexp.MustCompile(`msg="Listening on".* address=(127\.0\.0\.1:[1-9]\d*)`)
	said := ""
	for lines := bufio.NewScanner(log); lines.Scan(); {
		said += lines.Text() + "\n"
		if found := listening.FindStringSubmatch(said); found != nil && strings.Contains(said, "Server is ready") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return "http://" + found[1], stop
		}
	}
	t.Fatalf("prometheus did not start:\n%s", said)
	return "", nil
}

func TestARealPrometheus(t *testing.T) {
	const two = `label_replace(vector(2), "k", "b", "", "") or label_replace(vector(1), "k", "a", "", "")`
	address, stop := startPrometheus(t)
	set := newSet(t, address)
	set.Sources.Prometheus.URL = "/prom/"
	query := func(text string) scenarios.Observer {
		return scenarios.Observer{Name: "o", Kind: scenarios.ObservePrometheus, Target: text, Step: time.Minute}
	}

	for _, c := range []struct {
		query     string
		span      time.Duration
		want, gap string
	}{
		{query: "vector(0.25) + 1", want: "1.25"},
		{query: "0", want: "0"},
		{query: two, want: `[{"labels":{"k":"a"},"value":1},{"labels":{"k":"b"},"value":2}]`},
		{query: "vector(3)", span: 150 * time.Second, want: "[3,3,3]"},
		{query: two, span: time.Minute, want: `[{"labels":{"k":"a"},"values":[1,1]},{"labels":{"k":"b"},"values":[2,2]}]`},
		{query: fmt.Sprint("vector(time()) > ", time.Now().Unix()-60), span: time.Hour, gap: "no data for part"},
		{query: "nothing", gap: "matches no series"},
		{query: "vector(0) / 0", gap: "NaN"},
		{query: "1 / 0", gap: "infinity"},
		{query: "vector(1)[5m:1m]", gap: "gives a matrix"},
		{query: "sum(", gap: "400 Bad Request: invalid parameter"},
		{query: "vector(1) + on() (" + two + ")", gap: "422"},
	} {
		o := query(c.query)
		o.Range = c.span
		got := set.ReadOne(t.Context(), o)
		if c.gap == "" && got.Value.String() != c.want ||
			c.gap != "" && (!got.Value.IsZero() || !strings.Contains(got.Unavailable, c.gap)) {
			t.Errorf("%s: got %s, unavailable %q", c.query, got.Value, got.Unavailable)
		}
	}

	wantPoints := func(text, want, gap string) {
		t.Helper()
		points, err := set.Points(t.Context(), query(text),
			observe.Grid{Start: time.Unix(1000, 250_999_999), Step: 1500 * time.Millisecond, Count: 3})
		if got, _ := json.Marshal(points); string(got) != want || !strings.Contains(fmt.Sprint(err), gap) {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	wantPoints("time()", "[1000.25,1001.75,1003.25]", "<nil>")
	wantPoints("vector(time()) != 1001.75", "[1000.25,null,1003.25]", "no data for part")
	wantPoints("0 / (time() - 1003.25)^2", "[0,0,null]", "NaN")
	wantPoints("nothing", "[null,null,null]", "matches no series")
	wantPoints(two, "[null,null,null]", "gives 2 series")
	stop()
	wantPoints("time()", "[null,null,null]", "/prom/api/v1/query_range")
}
