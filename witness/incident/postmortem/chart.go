package postmortem

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	md "crosscheck/witness/markdown"
)

const (
	chartColumns, chartRows = 60, 6
	mostCharts              = 3
	scaleWidth              = 8
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// charts draws the leading metrics in text, which reads the same in a terminal, a chat and a web page.
func (w *writer) charts() {
	o := w.outage
	metrics := o.leading()
	if len(metrics) == 0 || !o.to.After(o.from) {
		return
	}
	w.section("Chart")
	for _, m := range metrics[:min(len(metrics), mostCharts)] {
		title := md.Join(", in ", literal(m.Name), literal(m.Unit))
		if limit, ok := o.limitOn(m); ok {
			title = md.Format("%s. Healthy is %s", title, healthy(limit, m.Unit))
		}
		w.Paragraph("%s.", title)
		w.Drawing(slices.Concat(o.bars(m), []string{w.axis(), o.times()}))
	}
	w.Paragraph("`D` is a deploy, `A` an alert, `F` a fix and `R` the recovery. " +
		"Each column shows the worst reading of its time, and `?` that there was none.")
}

func (o *outage) column(at time.Time) int {
	return min(chartColumns-1, int(float64(at.Sub(o.from))/float64(o.to.Sub(o.from))*chartColumns))
}

// columns gives each column its worst sample, or else the one that it lies within a step of.
func (o *outage) columns(m metric) []*float64 {
	columns, width := make([]*float64, chartColumns), o.to.Sub(o.from)/chartColumns
	for i := range columns {
		from := o.from.Add(time.Duration(i) * width)
		to := from.Add(width)
		if i == chartColumns-1 {
			to = o.to.Add(time.Nanosecond)
		}
		if worst, ok := m.worst(m.between(from, to)); ok {
			columns[i] = &worst.value
		} else if held, ok := last(m.between(from.Add(-2*o.step), from)); ok {
			columns[i] = &held.value
		}
	}
	return columns
}

func (o *outage) bars(m metric) (lines []string) {
	columns, low, high := o.columns(m), 0.0, 0.0
	for _, value := range columns {
		if value != nil {
			low, high = min(low, *value), max(high, *value)
		}
	}
	if high == low {
		high++
	}
	for row := chartRows - 1; row >= 0; row-- {
		label := map[int]string{0: number(low), chartRows - 1: number(high)}[row]
		line := fmt.Sprintf("%*s │", scaleWidth-2, label)
		for _, value := range columns {
			switch {
			case value != nil:
				// The lowest reading keeps a sliver, to tell it from none.
				height := max(1, int(math.Round((*value/2-low/2)/(high/2-low/2)*chartRows*8)))
				line += string(eighths[max(0, min(8, height-row*8))])
			case row == 0:
				line += "?"
			default:
				line += " "
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// axis marks what happened. A mark whose column is taken moves to the next.
func (w *writer) axis() string {
	o, cells := w.outage, []rune(strings.Repeat("─", chartColumns))
	mark := func(at place, letter rune) {
		if at.epoch != w.clock.epoch() || at.at.Before(o.from) || at.at.After(o.to) {
			return
		}
		i := o.column(at.at)
		for i < chartColumns-1 && cells[i] != '─' && cells[i] != letter {
			i++
		}
		cells[i] = letter
	}
	for _, c := range w.changes {
		if !c.minor && !c.isDeploy() {
			mark(c.place, 'F')
		}
	}
	for _, deploy := range w.deploys {
		mark(deploy.place, 'D')
	}
	for _, alert := range w.alerts {
		mark(alert.place, 'A')
	}
	for _, s := range o.spells {
		if s.held {
			mark(place{w.clock.epoch(), s.end}, 'R')
		}
	}
	return strings.Repeat(" ", scaleWidth-1) + "└" + string(cells)
}

func (o *outage) times() string {
	layout, length := "15:04", o.to.Sub(o.from)
	if length < 10*time.Minute {
		layout = time.TimeOnly
	} else if length > 24*time.Hour {
		layout = "Jan 02 15:04"
	}
	at := func(d time.Duration) string { return o.from.Add(d).UTC().Format(layout) }
	left := (chartColumns - len(layout)) / 2
	return fmt.Sprintf("%*s%-*s%s%*s", scaleWidth, "", left, at(0), at(length/2), chartColumns-left-len(layout), at(length))
}
