package outage

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const mostLines = 5000

type stream struct {
	Labels labels      `json:"stream"`
	Values [][2]string `json:"values"`
}

func (s *site) loki(w http.ResponseWriter, r *http.Request) {
	streams, err := s.snapshot().logQuery(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest) // Loki's errors are plain text
		return
	}
	respond(w, http.StatusOK, success("streams", streams))
}

func (w world) logQuery(r *http.Request) ([]stream, error) {
	chosen, err := parseSelector(r.FormValue("query"))
	if err != nil {
		return nil, err
	}
	end, err := lokiTime(r, "end", w.now.Add(time.Nanosecond))
	if err != nil {
		return nil, err
	}
	start, err := lokiTime(r, "start", end.Add(-time.Hour))
	if err != nil {
		return nil, err
	}
	limit, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), "100"))
	if err != nil || limit < 1 || limit > mostLines {
		return nil, errors.New("limit must be from 1 to 5000")
	}
	lines := w.logs()
	switch r.FormValue("direction") {
	case "", "backward", "BACKWARD":
		slices.Reverse(lines)
	case "forward", "FORWARD":
	default:
		return nil, errors.New("direction must be forward or backward")
	}
	var streams []stream
	for _, line := range lines {
		l := labels{"app": line.app, "level": line.level}
		if line.time.Before(start) || !line.time.Before(end) || !chosen.selects(l) || !chosen.keeps(line.text) {
			continue
		}
		i := slices.IndexFunc(streams, func(s stream) bool { return maps.Equal(s.Labels, l) })
		if i < 0 {
			i, streams = len(streams), append(streams, stream{Labels: l})
		}
		streams[i].Values = append(streams[i].Values, [2]string{strconv.FormatInt(line.time.UnixNano(), 10), line.text})
		if limit--; limit == 0 {
			break
		}
	}
	return streams, nil
}

// lokiTime also reads Unix nanoseconds, which it tells from seconds by their length.
func lokiTime(r *http.Request, name string, otherwise time.Time) (time.Time, error) {
	text := r.FormValue(name)
	if text == "" {
		return otherwise, nil
	}
	if nanoseconds, err := strconv.ParseInt(text, 10, 64); err == nil && len(text) > 10 {
		return time.Unix(0, nanoseconds), nil
	}
	return parseTime(name, text)
}
