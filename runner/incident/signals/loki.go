package signals

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness/record"
)

func (r *Reader) loki(ctx context.Context, o scenarios.Observer, from, to time.Time) ([]record.Event, error) {
	answer, err := r.sources.Ask(ctx, o, "loki/api/v1/query_range", url.Values{
		"query":     {o.Target},
		"start":     {strconv.FormatInt(from.UnixNano(), 10)},
		"end":       {strconv.FormatInt(to.UnixNano()+1, 10)}, // Loki leaves the end itself out
		"limit":     {strconv.Itoa(maxEvents)},
		"direction": {"backward"},
	})
	if err != nil {
		return nil, err
	}
	if answer.Get("data").Get("resultType").Str() != "streams" {
		return nil, errors.New("the answer holds no log streams; give a log query, not a metric query")
	}
	var events []record.Event
	for _, stream := range answer.Get("data").Get("result").Items() {
		labels := stream.Get("stream")
		level := field(labels, slices.Concat(levelFields, []string{"detected_level"})).Str()
		source := field(labels, slices.Concat(sourceFields, []string{"service_name", "job"})).Str()
		for _, entry := range slices.Backward(stream.Get("values").Items()) {
			if len(entry.Items()) < 2 {
				return nil, errors.New("the answer holds an entry that is not a time and a line")
			}
			e := eventOfLine(entry.Items()[1].Plain())
			e.Time, _ = parseTime(entry.Items()[0])
			e.Level, e.Source = cmp.Or(e.Level, level), cmp.Or(e.Source, source)
			events = append(events, e)
		}
	}
	return events, nil
}
