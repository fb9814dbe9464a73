package signals

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/record"
)

const forkID = "${fork.id}"

// labelMatcher finds name="value" and its kin, in PromQL and in Alertmanager's filters.
var labelMatcher = regexp.MustCompile(`(\w+)\s*(=~|!~|!=|=)\s*(?:"([^"]*)"|'([^']*)'|([^\s,"']+))`)

// twinLabel is a label by which the scenario's queries tell a twin from the live site.
type twinLabel struct {
	name, live string
	twins      *regexp.Regexp
}

// twinLabels finds the labels to which a query gives one value on the live site and another in a twin.
func twinLabels(incident *scenarios.Incident) (labels []twinLabel) {
	var sources []scenarios.Observer
	if incident.Alerts != nil {
		sources = append(sources, *incident.Alerts)
	}
	for _, metric := range incident.Metrics {
		sources = append(sources, metric.Observer)
	}
	for _, o := range sources {
		if o.InFork == nil || o.Kind != scenarios.ObservePrometheus && o.Kind != scenarios.ObserveAlertmanager {
			continue
		}
		live := equalities(o.Target)
		for name, inTwin := range equalities(o.InFork.Target) {
			varies := strings.Contains(inTwin, forkID) || o.Kind == scenarios.ObserveAlertmanager
			if own, both := live[name]; both && varies && own != inTwin {
				pattern := strings.ReplaceAll(regexp.QuoteMeta(inTwin), regexp.QuoteMeta(forkID), `[\w-]+`)
				labels = append(labels, twinLabel{name, own, regexp.MustCompile("^" + pattern + "$")})
			}
		}
	}
	return labels
}

func equalities(query string) map[string]string {
	found := map[string]string{}
	for _, m := range labelMatcher.FindAllStringSubmatch(query, -1) {
		if m[2] == "=" {
			found[m[1]] = m[3] + m[4] + m[5]
		}
	}
	return found
}

func (r *Reader) isTwins(alert record.Event) bool {
	isLive := func(l twinLabel) bool { return alert.Labels[l.name] == l.live }
	isTwin := func(l twinLabel) bool { return l.twins.MatchString(alert.Labels[l.name]) }
	return !slices.ContainsFunc(r.twinLabels, isLive) && slices.ContainsFunc(r.twinLabels, isTwin)
}

// sortAlerts takes twins' alerts out of the live site's. Where the scenario's filter hides them, it asks for them.
func (r *Reader) sortAlerts(ctx context.Context, signals *record.Signals) {
	o := r.incident.Alerts
	if o == nil || len(r.twinLabels) == 0 {
		return
	}
	var filters []string
	if o.Kind == scenarios.ObserveAlertmanager {
		filters = filtersOf(*o)
	}
	wider := slices.DeleteFunc(slices.Clone(filters), func(filter string) bool {
		m := labelMatcher.FindStringSubmatch(filter)
		return m != nil && slices.ContainsFunc(r.twinLabels, func(l twinLabel) bool { return l.name == m[1] })
	})
	all := slices.Clone(signals.Alerts)
	if len(wider) == len(filters) {
		signals.Alerts = slices.DeleteFunc(signals.Alerts, r.isTwins)
	} else {
		everyone := *o
		everyone.Target = strings.Join(wider, ",")
		all, _ = r.events(ctx, &everyone, signals.Now, signals.Now) // the live site's reading tells of a source that is down
	}
	for _, alert := range all {
		isLive := slices.ContainsFunc(signals.Alerts, func(own record.Event) bool { return own.Identity() == alert.Identity() })
		if !isLive && r.isTwins(alert) {
			signals.TwinAlerts = append(signals.TwinAlerts, alert)
		}
	}
}
