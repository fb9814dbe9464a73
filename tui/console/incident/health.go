package incident

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/tui/marks"
	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// A banner takes at most this many lines. A longer error is whole in the pane that it is about.
const bannerLines = 4

// headline is the badge and the title. Only a site that is seen to be well gets a green one.
func (v *incident) headline(width int) string {
	t, run := v.Theme, v.Run()
	health, now := run.Signals.Health(), run.Incident
	badge := t.WarnBadge.Draw(" ? UNKNOWN ")
	switch health {
	case record.Healthy:
		badge = t.GoodBadge.Draw(marks.Pass("HEALTHY").Badge())
	case record.Failing:
		badge = t.BadBadge.Draw(" ● FAILING ")
	case record.HealthUnknown:
	}
	switch {
	case now == nil:
		return badge + " " + t.Faint.Draw(widget.Cell("watching for: "+cmp.Or(run.Playbook.Title, run.Name), width))
	case now.Status == record.IncidentOpen:
		badge = t.BadBadge.Draw(" ● OPEN ")
	case now.Status == record.IncidentHandedOff:
		badge = t.WarnBadge.Draw(" → HANDED OFF ")
	case len(run.Relapse()) > 0:
		badge = t.BadBadge.Draw(" ● FAILING AGAIN ")
	case health == record.Healthy:
		badge += t.Good.Draw(" " + marks.Tick + " RESOLVED")
	case health == record.Failing:
		badge = t.WarnBadge.Draw(marks.Pass("RESOLVED").Badge())
	default:
		badge += t.Faint.Draw(" resolved earlier:")
	}
	return badge + " " + t.Strong.Draw(widget.Cell(now.Title, width))
}

// healthBanners tell of a relapse, of sources that cannot be read and of twins' alerts.
func (v *incident) healthBanners(width int) (lines []string) {
	t, run := v.Theme, v.Run()
	add := func(style theme.Style, word, text string) {
		word = " " + word + "  "
		room := max(1, width-widget.Width(word))
		for _, line := range widget.Wrap(widget.Cell(text, room*bannerLines-room/2), room) {
			lines, word = append(lines, style.Draw(widget.Fit(word+line, width))), widget.Spaces(widget.Width(word))
		}
	}
	switch troubles := record.TroubleTexts(run.Signals.Troubles()); {
	case run.Incident == nil || run.Active():
	case len(run.Relapse()) > 0:
		add(t.BadBadge, "! FAILING NOW", strings.Join(run.Relapse(), "; "))
	case len(troubles) > 0:
		add(t.Warn, "! NOT CLEARED YET", strings.Join(troubles, "; "))
	case run.Alarm != nil:
		add(t.Warn, "! FAILED SINCE, BUT NOT NOW", strings.Join(run.Alarm.Causes, "; "))
	}
	if why := run.Signals.Down; why != "" {
		add(t.Bad, marks.Cross+" SITE DOWN", why)
	}
	if blind := strings.Join(board.BlindTexts(run.Signals), "; "); len(run.Signals.Stale) > 0 {
		add(t.Warn, "? STALE", blind)
	} else if blind != "" && (!run.Active() || len(run.Signals.Unchecked) > 0 && run.Signals.Down == "") {
		add(t.Warn, "? NOT READ", blind)
	}
	if len(run.Signals.TwinAlerts) > 0 {
		rehearsing := len(v.openForks()) > 0 && run.Active()
		if text, away := twinAlertsText(run, rehearsing); !away {
			add(t.Warn, "! TWIN ALERT", text)
		} else if rehearsing {
			add(t.Faint, "TWIN ALERT", text)
		}
	}
	return lines
}

// twinAlertsText also reports whether the alerts are known to have gone elsewhere than the live site's.
// An alert outlasts its twin by a while.
func twinAlertsText(run *board.Run, rehearsing bool) (text string, away bool) {
	var names, receivers []string
	for _, alert := range run.Signals.TwinAlerts {
		names, receivers = append(names, cmp.Or(alert.Source, alert.Text)), append(receivers, alert.Receivers...)
	}
	list := func(words []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ", ")
	}
	sentTo := func(receivers []string) string {
		return "It went to the receiver " + list(each(receivers, strconv.Quote))
	}
	text = list(names) + " fired on a twin, and has yet to clear. "
	if rehearsing {
		text = list(names) + " is firing on a twin, as expected. "
	}
	shared := slices.DeleteFunc(slices.Clone(receivers), func(name string) bool { return !slices.Contains(run.Receivers, name) })
	switch {
	case len(receivers) == 0:
		return text + "It may page someone", false
	case len(shared) > 0:
		return text + sentTo(shared) + ", the same as the live site's", false
	case len(run.Receivers) == 0:
		return text + sentTo(receivers) + "; the live site's is not known yet", false
	default:
		return text + sentTo(receivers) + ", not the live site's", true
	}
}
