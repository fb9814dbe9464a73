package outage

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const mostPoints = 11000

type metric struct {
	name, service string
	at            func(world, time.Time) float64
}

// metrics are named as recording rules are, so that a bare name is a whole query.
var metrics = []metric{
	{"web:errors:percent", "web", world.errorRate},
	{"web:latency_p95:milliseconds", "web", world.p95Latency},
	{"web:checkouts:per_minute", "web", world.throughput},
	{"db:cpu:percent", "db", world.dbCPU},
	{"web:failed_requests:per_minute", "web", world.failedRequests},
}

func (m metric) labels() labels { return labels{"__name__": m.name, "service": m.service} }

type sample struct {
	time  time.Time
	value float64
}

// MarshalJSON writes [seconds, "value"].
func (s sample) MarshalJSON() ([]byte, error) {
	seconds := strconv.FormatFloat(float64(s.time.UnixMilli())/1000, 'f', -1, 64)
	return fmt.Appendf(nil, `[%s,"%g"]`, seconds, s.value), nil
}

type series struct {
	Metric labels   `json:"metric"`
	Value  *sample  `json:"value,omitempty"`
	Values []sample `json:"values,omitempty"`
}

// answer is the envelope that Prometheus and Loki share.
type answer[Result any] struct {
	Status string `json:"status"`
	Data   struct {
		ResultType string   `json:"resultType"`
		Result     []Result `json:"result"`
	} `json:"data"`
}

func success[Result any](resultType string, results []Result) answer[Result] {
	a := answer[Result]{Status: "success"}
	a.Data.ResultType, a.Data.Result = resultType, append([]Result{}, results...)
	return a
}

func (s *site) prometheus(query func(world, *http.Request) (answer[series], error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := query(s.snapshot(), r)
		if err != nil {
			respond(w, http.StatusBadRequest,
				map[string]string{"status": "error", "errorType": "bad_data", "error": err.Error()})
			return
		}
		respond(w, http.StatusOK, result)
	}
}

func (w world) instantQuery(r *http.Request) (answer[series], error) {
	at := w.now
	if text := r.FormValue("time"); text != "" {
		var err error
		if at, err = parseTime("time", text); err != nil {
			return answer[series]{}, err
		}
	}
	found, err := w.evaluate(r.FormValue("query"), at, at, time.Minute)
	for i, s := range found {
		found[i] = series{Metric: s.Metric, Value: &s.Values[0]}
	}
	return success("vector", found), err
}

func (w world) rangeQuery(r *http.Request) (answer[series], error) {
	var none answer[series]
	start, err := parseTime("start", r.FormValue("start"))
	if err != nil {
		return none, err
	}
	end, err := parseTime("end", r.FormValue("end"))
	if err != nil {
		return none, err
	}
	step, err := time.ParseDuration(r.FormValue("step"))
	if err != nil {
		step, err = time.ParseDuration(r.FormValue("step") + "s")
	}
	switch {
	case err != nil || step < time.Millisecond:
		return none, errors.New(`invalid parameter "step": it must be a positive duration or number of seconds`)
	case end.Before(start):
		return none, errors.New(`invalid parameter "end": it is before the start`)
	case end.Sub(start)/step > mostPoints:
		return none, errors.New("exceeded maximum resolution of 11,000 points: use a longer step")
	}
	found, err := w.evaluate(r.FormValue("query"), start, end, step)
	return success("matrix", found), err
}

// evaluate gives no points past the site's clock, and no series that has no points.
func (w world) evaluate(query string, start, end time.Time, step time.Duration) ([]series, error) {
	chosen, err := parseSelector(query)
	if err == nil && len(chosen.lines) > 0 {
		err = errors.New("parse error: a metric has no lines to filter")
	}
	if err != nil {
		return nil, fmt.Errorf(`invalid parameter "query": %w`, err)
	}
	var found []series
	for _, m := range metrics {
		s := series{Metric: m.labels()}
		if !chosen.selects(s.Metric) || start.After(w.now) {
			continue
		}
		for t := start; !t.After(end) && !t.After(w.now); t = t.Add(step) {
			s.Values = append(s.Values, sample{t, m.at(w, t)})
		}
		found = append(found, s)
	}
	return found, nil
}
