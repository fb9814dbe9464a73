package signals

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// matcher runs up to a comma that is outside quotes. Alertmanager takes one matcher in each filter parameter.
var matcher = regexp.MustCompile(`(?:"(?:\\.|[^"\\])*"|[^,])+`)

func filtersOf(o scenarios.Observer) (filters []string) {
	for _, one := range matcher.FindAllString(strings.Trim(o.Target, "{} \n"), -1) {
		filters = append(filters, strings.TrimSpace(one))
	}
	return filters
}

func (r *Reader) alertmanager(ctx context.Context, o scenarios.Observer) ([]record.Event, error) {
	parameters := url.Values{"silenced": {"false"}, "inhibited": {"false"}, "filter": filtersOf(o)}
	answer, err := r.sources.Ask(ctx, o, "api/v2/alerts", parameters)
	if err != nil {
		return nil, err
	}
	if answer.Kind() != value.List {
		return nil, errors.New("the answer is not Alertmanager's list of alerts")
	}
	return eventsOf(answer.Items()), nil
}

func isSuppressed(alert value.Value) bool {
	status := alert.Get("status")
	return status.Get("state").Str() == "suppressed" || status.Get("silencedBy").Len()+status.Get("inhibitedBy").Len() > 0
}
