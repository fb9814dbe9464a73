package observe

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness/value"
)

var (
	errNoSeries  = errors.New("the query matches no series")
	errNotNumber = errors.New("the query gives NaN, an infinity or a histogram, not a number")
)

// Grid is Count points in time, Step apart.
type Grid struct {
	Start time.Time
	Step  time.Duration
	Count int
}

// Time returns the time of point i.
func (g Grid) Time(i int) time.Time { return g.Start.Add(time.Duration(i) * g.Step) }

// Points reads the one series of a Prometheus query. It always returns every point of grid:
// those with no number are nil, and then the error says why.
func (s *Set) Points(ctx context.Context, o scenarios.Observer, grid Grid) ([]*float64, error) {
	found, err := s.queryRange(ctx, o, grid)
	if err == nil && len(found) > 1 {
		err = fmt.Errorf("the query gives %d series, and a metric is one; wrap it in sum() or max()", len(found))
	}
	if err != nil {
		return make([]*float64, grid.Count), err
	}
	return onGrid(found[0], grid)
}

func (s *Set) prometheus(ctx context.Context, o scenarios.Observer) (value.Value, error) {
	found, err := s.query(ctx, o, "query", url.Values{}, "vector")
	if err != nil {
		return value.Value{}, err
	}
	if o.Range == 0 {
		return oneOrList(found, "value", func(series value.Value) (value.Value, error) {
			_, number, err := readSample(series.Get("value"))
			return decimal(number), err
		})
	}
	// The range ends at the server's present, which need not be this machine's.
	now, _, err := readSample(found[0].Get("value"))
	if err != nil {
		return value.Value{}, err
	}
	grid := Grid{Start: now.Add(-o.Range.Truncate(o.Step)), Step: o.Step, Count: int(o.Range/o.Step) + 1}
	if found, err = s.queryRange(ctx, o, grid); err != nil {
		return value.Value{}, err
	}
	return oneOrList(found, "values", func(series value.Value) (value.Value, error) {
		points, err := onGrid(series, grid)
		if err != nil {
			return value.Value{}, err
		}
		numbers := make([]value.Value, len(points))
		for i, point := range points {
			numbers[i] = decimal(*point)
		}
		return value.ListOf(numbers...), nil
	})
}

// oneOrList gives one series bare, and several beside their labels, in an order that does not change between reads.
func oneOrList(found []value.Value, key string, read func(series value.Value) (value.Value, error)) (value.Value, error) {
	items := make([]value.Value, len(found))
	for i, series := range found {
		content, err := read(series)
		if err != nil || len(found) == 1 {
			return content, err
		}
		items[i] = value.ObjectOf(value.Field("labels", series.Get("metric")), value.Field(key, content))
	}
	slices.SortFunc(items, func(a, b value.Value) int {
		return strings.Compare(a.Get("labels").String(), b.Get("labels").String())
	})
	return value.ListOf(items...), nil
}

func (s *Set) queryRange(ctx context.Context, o scenarios.Observer, grid Grid) ([]value.Value, error) {
	seconds := func(milliseconds int64) []string { return []string{decimal(float64(milliseconds) / 1000).String()} }
	return s.query(ctx, o, "query_range", url.Values{
		"start": seconds(grid.Start.UnixMilli()),
		"end":   seconds(grid.Time(grid.Count - 1).UnixMilli()),
		"step":  seconds(grid.Step.Milliseconds()),
	}, "matrix")
}

// query returns at least one series. A scalar counts as a series with no labels.
func (s *Set) query(ctx context.Context, o scenarios.Observer, api string, parameters url.Values,
	resultType string) ([]value.Value, error) {
	parameters.Set("query", o.Target)
	answer, err := s.Ask(ctx, o, "api/v1/"+api, parameters)
	if err != nil {
		return nil, err
	}
	got, result := answer.Get("data").Get("resultType").Str(), answer.Get("data").Get("result")
	switch {
	case answer.Get("status").Str() != "success" || got == "":
		return nil, errors.New("the answer is not that of a Prometheus server")
	case got == "scalar":
		return []value.Value{value.ObjectOf(value.Field("value", result))}, nil
	case got != resultType:
		return nil, fmt.Errorf("the query gives a %.20s, not a number for each series", got)
	case len(result.Items()) == 0:
		return nil, errNoSeries
	}
	return result.Items(), nil
}

func onGrid(series value.Value, grid Grid) ([]*float64, error) {
	points := make([]*float64, grid.Count)
	var gap error
	for _, sample := range series.Get("values").Items() {
		at, number, err := readSample(sample)
		if err != nil {
			gap = err
		} else if i := int(math.Round(float64(at.Sub(grid.Start)) / float64(grid.Step))); i >= 0 && i < grid.Count {
			points[i] = &number
		}
	}
	switch {
	case !slices.Contains(points, nil):
		return points, nil
	case gap == nil:
		gap = errors.New("the query has no data for part of the time")
	}
	return points, gap
}

// readSample reads a pair of Unix seconds and a number in a string.
func readSample(sample value.Value) (time.Time, float64, error) {
	if pair := sample.Items(); len(pair) == 2 {
		seconds, timeErr := strconv.ParseFloat(pair[0].Plain(), 64)
		number, err := strconv.ParseFloat(pair[1].Plain(), 64)
		if timeErr == nil && err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return time.UnixMilli(int64(math.Round(seconds * 1000))), number, nil
		}
	}
	return time.Time{}, 0, errNotNumber
}

func decimal(finite float64) value.Value {
	number, _ := value.Num(strconv.FormatFloat(finite, 'f', -1, 64))
	return number
}
