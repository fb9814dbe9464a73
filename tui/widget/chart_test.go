package widget_test

import (
	"strings"
	"testing"
	"time"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/incident/series"
)

func TestAChartBreaksItsLineAtAGapAndNamesItsForecast(t *testing.T) {
	start, high := time.Date(2026, 3, 2, 14, 0, 0, 0, time.UTC), new(10.0)
	observed := series.Series{Start: start, StepSeconds: 600, Points: []*float64{high, high, nil, high, high}}
	forecast := series.Series{Start: observed.Time(4), StepSeconds: 600, Points: []*float64{high, new(5.0)}}
	chart := widget.Chart{Theme: &theme.Theme{}, From: start, To: forecast.Time(1), Now: forecast.Start,
		Lines: []widget.Line{{Series: forecast, Label: "A"}, {Series: observed}},
		Marks: []widget.Mark{{At: observed.Time(1), Glyph: "▲"}}}
	lines := chart.Draw(50, 7)
	for i, want := range []string{"10┤⠉⠉⠉⠉⠉⠉⠉⠉⠁       ░░░░░░░⠈⠉", "░", "A", "░", " 0┤                ░░░░░░░░    ",
		"▲", "14:10"} {
		if !strings.Contains(lines[i], want) || widget.Width(lines[i]) != 50 {
			t.Fatalf("line %d lacks %q:\n%s", i, want, strings.Join(lines, "\n"))
		}
	}
}
