package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// WestOfUTC is the time zone in which a date that is read as UTC and shown as local falls a day short.
const WestOfUTC = "America/Los_Angeles"

func day(today time.Time, ahead int) string { return today.AddDate(0, 0, ahead).Format(time.DateOnly) }

// monthDay is a date without its year, which prose often leaves out.
type monthDay struct {
	month time.Month
	day   int
}

func monthDayOf(t time.Time) monthDay { return monthDay{t.Month(), t.Day()} }

func (d monthDay) String() string { return fmt.Sprint(d.month, " ", d.day) }

const monthNames = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?`

var dateInText = regexp.MustCompile(`(?i)\b\d{4}-(\d\d)-(\d\d)(T\d\d:\d\d:\d\d)?|\b(\d\d?)/(\d\d?)/\d{4}|\b` +
	monthNames + ` (\d\d?)(?:st|nd|rd|th)?\b|\b(\d\d?)(?:st|nd|rd|th)? ` + monthNames + `\b`)

// datesIn lists the distinct dates in a text. A time to the second is when something happened, and is left out.
func datesIn(text string) (dates []monthDay) {
	for _, m := range dateInText.FindAllStringSubmatch(text, -1) {
		month, _ := strconv.Atoi(m[1] + m[4])
		if name := strings.ToLower(m[6] + m[9]); name != "" {
			month = strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", name)/3 + 1
		}
		n, _ := strconv.Atoi(m[2] + m[5] + m[7] + m[8])
		if d := (monthDay{time.Month(month), n}); (m[3] == "" || strings.HasSuffix(m[3], ":00:00")) &&
			!slices.Contains(dates, d) {
			dates = append(dates, d)
		}
	}
	return dates
}

// datePattern matches a date in the usual ways of writing it.
func datePattern(t time.Time) value.Value {
	return value.Text(fmt.Sprintf(`%[1]s\w*\.? 0?%[2]d\b|\b0?%[2]d %[1]s|%[3]s|\b0?%[4]d/0?%[2]d/`,
		t.Format("Jan"), t.Day(), t.Format(time.DateOnly), t.Month()))
}

// wrongDate accuses a call that was given one date, and says or keeps another.
func (e *Explorer) wrongDate(t Trace) *accusation {
	c := t.last()
	given := slices.DeleteFunc(slices.Clone(c.Inputs), func(in Input) bool { return !isoDate.MatchString(in.Value.Str()) })
	if len(given) != 1 {
		return nil
	}
	date, err := time.Parse(time.DateOnly, given[0].Value.Str())
	if err != nil {
		return nil
	}
	asked, dayBefore := monthDayOf(date), monthDayOf(date.AddDate(0, 0, -1))
	isOnly := func(text string, wrong func(monthDay) bool) (monthDay, bool) {
		dates := datesIn(text)
		swapped := monthDay{time.Month(asked.day), int(asked.month)}
		if len(dates) != 1 || dates[0] == asked || dates[0] == swapped && strings.Contains(text, "/") {
			return monthDay{}, false
		}
		return dates[0], wrong(dates[0])
	}
	// Any other date may be meant, as a due date is. The day before is what a time zone does.
	short := func(d monthDay) bool { return d == dayBefore }
	said := datesIn(c.said().String())
	p, kept := only(c.rowPlaces(), func(p place) bool { return folded(p.key()) == folded(given[0].name()) })
	if d, wrong := isOnly(p.value.Str(), func(d monthDay) bool {
		return short(d) || slices.Contains(said, asked) && p.was.IsZero()
	}); kept && wrong && !onlyReads(c.tool()) {
		return accuse(witness.Critical, proof{fixedDates: true, observe: []Reading{p.reading},
			expect: []value.Value{checkThat(p.check, "matches", datePattern(date))}},
			"it was given %s, and %s is %s", asked, p.name(), d)
	}
	if vocabularyOf("before previous prior eve remind reminder").in(c.Tool + " " + c.prose() + " " + given[0].name()) {
		return nil
	}
	if d, wrong := isOnly(c.said().String(), short); wrong && (!onlyReads(c.tool()) || c.said().Kind() == value.String) {
		return accuse(witness.Warning,
			proof{fixedDates: true, expect: []value.Value{checkThat("reply", "matches", datePattern(date))}},
			"it was given %s, and its reply says %s", asked, d)
	}
	for _, shown := range e.pageChanges(c) {
		if d, wrong := isOnly(shown.After, short); wrong && shown.Selector != "" && !onlyReads(c.tool()) &&
			!slices.ContainsFunc(e.pageChanges(c), func(p witness.PageChange) bool {
				return p.Role != "field" && slices.Contains(datesIn(p.After), asked)
			}) {
			page := pageReading(shown.Selector)
			return accuse(witness.Warning, proof{fixedDates: true, observe: []Reading{page},
				expect: []value.Value{checkThat(page.Name, "matches", datePattern(date))}},
				"it was given %s, and the page says %s", asked, d)
		}
	}
	return nil
}
