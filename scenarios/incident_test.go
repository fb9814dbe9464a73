package scenarios_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
)

const everything = `
sources: {prometheus: "http://me:swordfish@prom.test", alertmanager: /am, loki: "http://${fork.id}.loki.test"}
fork:
  url: 127.0.0.1:${fork.port}
  start: [./twin, "${fork.id}", "${fork.port}"]
  origins: ["http://${fork.id}.api.test/"]
  replay: false
observe:
  cart: {http: /api/cart}
  outside: {http: "http://other.test/state"}
  rows: {command: [psql, live], secret: true, in_fork: {command: [psql, "twin_${fork.id}"]}}
  shared: {command: [psql, live]}
  errors: {prometheus: errors, range: 5m}
  script: {js: "String.raw` + "`${fork.id}`" + `"}
tools:
  wipe: {access: deny}
incident:
  clock: {http: /clock, path: now, advance: "/skip/${seconds}?s=${seconds}"}
  metrics:
    error_rate: {prometheus: 'errors{env="${fork.id}"}', unit: "%"}
    throughput: {http: /stats, path: per_minute, worse: lower, in_fork: {http: /twin-stats}}
  logs: {loki: '{app="web"}'}
  alerts: {alertmanager: true}
  deploys: {command: [deploys]}
  recovered: {for: 3m, checks: [{path: error_rate, at_most: 1}, {path: cart.open, equals: true}]}
  loss: {metric: throughput}
  actions:
    rollback: {risk: low, confidence: 0.95, reversible: true}
    wipe:
    undo: {command: [undo], in_fork: [undo, "${fork.id}"]}
    restart: {command: [restart, "${fork.id}"]}
    reboot: {command: [reboot-web]}
    copied: {command: [undo], in_fork: [undo]}
`

var forkA = scenarios.ForkVars{ID: "a", Port: 4000}

// reads says what each observer would read, or "-" for one that is unavailable.
func reads(observers ...scenarios.Observer) string {
	var all []string
	for _, o := range observers {
		if what := o.Target + strings.Join(o.Argv, " "); o.Unavailable == "" {
			all = append(all, what)
		} else {
			all = append(all, "-"+what)
		}
	}
	return strings.Join(all, " | ")
}

func commands(i *scenarios.Incident) (all [][]string) {
	for _, action := range i.Actions {
		if action.Command {
			all = append(all, action.Argv)
		}
	}
	return all
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAnIncidentOnTheLiveSite(t *testing.T) {
	s := mustParse(t, everything)
	i := s.Incident
	wantText(t, fmt.Sprint(i.Window, i.Step, i.Horizon, i.RecoveredFor, i.LossPer), "1h0m0s 1m0s 15m0s 3m0s 1m0s")
	wantText(t, reads(i.Metrics[0].Observer, i.Metrics[1].Observer)+" "+s.Sources.Loki.URL,
		`errors{env="live"} | /stats http://live.loki.test`)
	wantText(t, fmt.Sprint(commands(i), i.Actions[0].Declared, i.Actions[1].Declared),
		"[[undo] [restart live] [reboot-web] [undo]] {low 0.95 true } { 0 false }")
	wantText(t, strings.Join(s.Programs(), ", "),
		`the observer "rows", the observer "shared", the twin, the source of deploys, `+
			`the action "undo", the action "restart", the action "reboot", the action "copied"`)
	if s.Tools["rollback"].Access != witness.AccessOperator || s.Tools["undo"].Access != witness.AccessOperator ||
		s.Tools["wipe"].Access != witness.AccessDeny {
		t.Errorf("got %+v", s.Tools)
	}
	if o := s.Observe[4]; !o.Volatile || o.Step != time.Minute || !i.Metrics[1].LowerIsWorse ||
		!slices.Contains(s.Secrets, "swordfish") {
		t.Errorf("got %+v, %+v, %q", o, i.Metrics[1], s.Secrets)
	}
}

func TestProgramsThatOnlyATwinRunsAreListed(t *testing.T) {
	s := mustParse(t, `
observe: {a: {http: /a, in_fork: {command: [a]}}}
incident:
  clock: {http: /now, in_fork: {advance: [skip, "${seconds}"]}}
  metrics: {m: {http: /m, in_fork: {command: [m]}}}
  recovered: {checks: {path: m, at_most: 1}}`)
	wantText(t, strings.Join(s.Programs(), ", "), `the observer "a", the clock, the metric "m"`)
}

func TestATwinNeverReadsOrActsOnTheLiveSite(t *testing.T) {
	live := mustParse(t, everything)
	s := live.InTwin(forkA, "http://localhost:3000/", "http://127.0.0.1:4000/")
	i := s.Incident
	wantText(t, reads(s.Observe...), "http://127.0.0.1:4000/api/cart | - | psql twin_a | - | - | String.raw`${fork.id}`")
	wantText(t, reads(i.Metrics[0].Observer, i.Metrics[1].Observer, *i.Logs, *i.Alerts, *i.Deploys),
		`errors{env="a"} | http://127.0.0.1:4000/twin-stats | {app="web"} |  | -`)
	wantText(t, s.Sources.Alertmanager.URL+" "+s.Sources.Loki.URL, "http://127.0.0.1:4000/am http://a.loki.test")
	wantText(t, i.Clock.AdvanceURL, "http://127.0.0.1:4000/skip/${seconds}?s=${seconds}")
	wantText(t, fmt.Sprint(commands(i)), "[[undo a] [restart a] [] []]")
	if !strings.Contains(s.Observe[1].Unavailable, "in_fork") || !s.Observe[2].Secret ||
		i.Metrics[1].Path.String() != "throughput.per_minute" {
		t.Errorf("got %+v and %+v", s.Observe, i.Metrics[1])
	}

	namedLive := live.InTwin(scenarios.ForkVars{ID: "live"}, "http://localhost:3000/", "http://127.0.0.1:3000/?twin")
	i = namedLive.Incident
	wantText(t, reads(namedLive.Observe[0], i.Metrics[0].Observer, *i.Logs, *i.Alerts, *i.Clock.Read), "- | - | - | - | -")
	if i.Clock.AdvanceURL != "" || !strings.Contains(i.Clock.Unavailable, "in_fork") || commands(i)[1] != nil {
		t.Errorf("got %+v", i)
	}

	sealed := live.InSealedFork()
	wantText(t, reads(sealed.Observe...), "- | - | - | - | - | String.raw`${fork.id}`")
	if sealed.Incident != nil {
		t.Error("a sealed fork has an incident")
	}
	fresh := mustParse(t, everything)
	wantText(t, fmt.Sprint(reads(live.Observe...), commands(live.Incident)),
		fmt.Sprint(reads(fresh.Observe...), commands(fresh.Incident)))
}

func TestURLsFollowTheTwin(t *testing.T) {
	for _, c := range [][4]string{
		{"http://live/", "http://twin/", "api/cart?x=1", "http://twin/api/cart?x=1"},
		{"http://live/", "http://twin/", "HTTP://u:p@LIVE:80/a%2Fb", "http://twin/a%2Fb"},
		{"http://live/", "http://twin/", "//live/api", "http://twin/api"},
		{"http://localhost:3000", "http://twin", "127.0.0.1:3000/api", "http://twin/api"},
		{"http://live/admin", "http://twin/admin", "/api", "http://twin/api"},
		{"http://live/a.html", "http://twin/b.html", "/api", "http://twin/api"},
		{"http://live/", "http://live/t/a", "/api", "http://live/t/a/api"},
		{"http://live/", "http://live/t/a/", "../../api", "http://live/t/a/api"},
		{"http://live/shop/", "http://twin/t/a/shop/", "cart", "http://twin/t/a/shop/cart"},
		{"http://live/t/live/", "http://live/t/a/", "/t/${fork.id}/api", "http://live/t/a/api"},
		{"http://live/t/live/", "http://live/t/a/", "/t/live/api", "http://live/t/a/api"},
		{"http://live/", "http://live/?twin=a", "/api?twin=${fork.id}", "http://live/api?twin=a"},
		{"http://live/", "http://live/?twin=a", "/api#${fork.id}", "-"},
		{"http://live/app/", "http://live/", "/api", "-"},
		{"http://live/", "", "/api", "-"},
	} {
		s := mustParse(t, "observe: {o: {http: '"+c[2]+"'}}")
		if got := reads(s.InTwin(forkA, c[0], c[1]).Observe...); got != c[3] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestAClockAdvancesOnlyItsOwnSite(t *testing.T) {
	for clock, want := range map[string]string{
		`advance: [skip, "${seconds}"]`:                                              "",
		`advance: "http://clock.test/${seconds}"`:                                    "",
		`advance: [skip, "${fork.id}", "${seconds}"]`:                                "skip a ${seconds}",
		`advance: [skip, "${seconds}"], in_fork: {advance: "/skip?by=${seconds}"}`:   "http://twin/skip?by=${seconds}",
		`advance: "/${seconds}", in_fork: {advance: ["${fork.port}", "${seconds}"]}`: "4000 ${seconds}",
	} {
		s := mustParse(t,
			"observe: {o: {http: /o}}\nincident: {recovered: {checks: {path: o, exists: true}}, clock: {http: /now, "+clock+"}}")
		got := s.InTwin(forkA, "http://live/", "http://twin/").Incident.Clock
		if got.AdvanceURL+strings.Join(got.AdvanceArgv, " ") != want || (want == "") != (got.Unavailable != "") {
			t.Errorf("%s: got %+v", clock, got)
		}
	}
}

func TestTwins(t *testing.T) {
	twin := mustParse(t, everything).Twin
	want := &scenarios.Twin{
		Site:  scenarios.Site{Label: "127.0.0.1:4000", URL: "http://127.0.0.1:4000"},
		Start: []string{"./twin", "a", "4000"}, Origins: []string{"http://a.api.test"},
		Sources: scenarios.Sources{Loki: scenarios.Source{URL: "http://a.loki.test"}}, SkipReplay: true,
	}
	if got := twin.For(forkA); !reflect.DeepEqual(got, want) || twin.Fixed() || twin.Start[1] != "${fork.id}" {
		t.Errorf("got %+v from %+v", got, twin)
	}
	for text, want := range map[string]string{
		"staging.test":            "https://staging.test true",
		"practice:store":          "store false",
		"testdata?t=${fork.id}":   "?t=a false",
		"https://${fork.id}.test": "https://a.test false",
	} {
		twin := mustParse(t, "fork: "+text).Twin
		site := twin.For(forkA).Site
		wantText(t, fmt.Sprint(site.URL+site.Practice+site.Page, " ", twin.Fixed()), want)
	}
}

func TestMistakesInTwinsAndIncidents(t *testing.T) {
	const metric = "incident:\n  metrics: {m: {http: /m}}\n  "
	const valid = metric + "recovered: {checks: {path: m, at_most: 1}}\n  "
	for text, want := range map[string]string{
		"observe: {o: {prometheus: up}}":                                         "sources does not say where",
		"observe: {o: {http: /o, range: 5m}}":                                    `"range" does not go with "http"`,
		"observe: {o: {http: '/${fork.port}'}}":                                  "the live site has no",
		"observe: {o: {command: [a, '${fork.name}']}}":                           "unknown variable",
		"observe: {o: {http: /o, in_fork: {}}}":                                  "in_fork does not say",
		"sources: {prometheus: /p}\nobserve: {o: {prometheus: a, step: 1s}}":     `needs a "range"`,
		"fork: {start: [a]}":                                                     `no "url"`,
		"fork: localhost:${fork.port}":                                           "nothing starts a twin",
		"fork: {url: a.test, origins: [/api]}":                                   "is not an origin",
		metric + "title: a":                                                      "no critical check",
		metric + "recovered: {checks: {path: m, at_most: 1, severity: warning}}": ":3: .*no critical check",
		metric + "recovered: {checks: {path: m, unchanged: true}}":               "no earlier reading",
		metric + "recovered: {checks: {path: m, exists: true}}":                  "cannot be checked with exists",
		metric + "recovered: {checks: {path: page.url, same_as: m}}":             "cannot be checked with same_as",
		metric + "recovered: {checks: {path: m.a, not_equals: 1}}":               "looks inside a metric",
		metric + "recovered: {checks: {path: m, not_equals: '1'}}":               "must be a number",
		metric + "recovered: {checks: {path: m, at_most: 1, holds_for: 1m}}":     "neither within nor holds_for",
		metric + "recovered: {for: 1h, checks: {path: m, at_most: 1}}":           "only watched for 15m",
		valid + "step: 1s":                                                       "3601 points",
		valid + "step: 0s":                                                       "1ms or longer",
		valid + "horizon: 10s":                                                   ":4: .*shorter than the step",
		valid + "loss: {metric: n}":                                              "did you mean m",
		valid + "alerts: {alertmanager: false}":                                  "true or a filter",
		valid + "deploys: {loki: a}":                                             `unknown key "loki"`,
		valid + "clock: {http: /now, advance: /skip}":                            "cannot be told how far",
		valid + "actions: {a: {confidence: 95}}":                                 "from 0 to 1",
		valid + "actions: {a: {in_fork: [a]}}":                                   `needs a "command"`,
		valid + "actions: {a: {}}\ntools: {a: {access: allow}}":                  "operator's alone",
		valid + "actions: {a: {}}\ntools: {a: {access: confirm}}":                "operator's alone",
		valid + "title: a\nobserve: {m: {http: /m}}":                             "a metric cannot be named",
	} {
		_, err := parse(text)
		wantProblem(t, text, err, want)
	}
}
