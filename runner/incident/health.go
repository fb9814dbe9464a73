package incident

import (
	"context"
	"net/http"
	"slices"

	"crosscheck/runner/network"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/incident/recovery"
	"crosscheck/witness/incident/series"
	"crosscheck/witness/record"
)

// judge says in a reading which recovery checks fail now, and which could not be made.
func (r *Responder) judge(ctx context.Context, read *record.Signals) {
	read.Failing, read.Unchecked = r.checkLatest(read.Metrics, r.observeFor(ctx, r.plan.Recovered))
	// A gap is either the site's fault or its monitoring's, and only the first is an incident.
	if len(read.Unchecked) > 0 {
		read.Down = r.whyDown(ctx)
	}
}

// failing lists, in words, the recovery checks that the metrics' latest points breach.
func (r *Responder) failing(metrics series.Set) []string {
	words, _ := r.checkLatest(metrics, nil)
	return words
}

// checkLatest makes the critical recovery checks on the metrics' latest points, and on state.
func (r *Responder) checkLatest(metrics series.Set, state witness.Observation) (failing []string, unchecked map[string]string) {
	latest := make(series.Set, len(metrics))
	for i, metric := range metrics {
		latest[i] = metric.Thinned(1)
	}
	results, _ := r.rules().Verify(latest, state)
	unchecked = map[string]string{}
	for i, c := range r.plan.Recovered {
		switch result := results[i]; {
		case c.Severity != witness.Critical:
		case result.Outcome == witness.Breached:
			failing = append(failing, recovery.Words(c))
		case result.Outcome != witness.Held:
			unchecked[c.Path.Root()] = result.Detail
		}
	}
	return failing, unchecked
}

// observeFor reads only what the checks need. It does not wait for a running call, which may wait for an operator.
func (r *Responder) observeFor(ctx context.Context, checks []check.Check) (state witness.Observation) {
	names := func(root string) bool {
		return slices.ContainsFunc(checks, func(c check.Check) bool { return c.Path.Root() == root })
	}
	if names(check.PageRoot) {
		return r.live.Sources().Read(ctx)
	}
	for _, o := range slices.DeleteFunc(slices.Clone(r.live.Scenario.Observe), func(o scenarios.Observer) bool {
		return !names(o.Name)
	}) {
		state = append(state, r.live.Sources().ReadOne(ctx, o))
	}
	return state
}

// whyDown asks for the site's page. Any answer but a server error shows that the site is up.
func (r *Responder) whyDown(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, observe.ReadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.live.URL(), http.NoBody)
	if err != nil || request.URL.Host == "" {
		return ""
	}
	request.Close = true
	response, err := network.Transport(r.live.Login().Credentials()).RoundTrip(request)
	if err != nil {
		return observe.Reason(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return "it answered " + response.Status
	}
	return ""
}
