package list

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
)

// From this age on a reading shows its time of day, which needs no timer.
const oldAge = 10 * time.Minute

// Age says how old a reading is. It has the screen drawn again only when those words change.
type Age struct{ due time.Time }

func grain(age time.Duration) time.Duration {
	if age < time.Minute {
		return 10 * time.Second
	}
	return time.Minute
}

// Text is the age of what was read at a moment, or "" if that is zero.
func (*Age) Text(read, now time.Time) string {
	switch age := now.Sub(read).Truncate(grain(now.Sub(read))); {
	case read.IsZero():
		return ""
	case age <= 0:
		return "read just now"
	case age < time.Minute:
		return fmt.Sprintf("read %.0f s ago", age.Seconds())
	case age < oldAge:
		return fmt.Sprintf("read %.0f min ago", age.Minutes())
	case age < 12*time.Hour:
		return read.Local().Format("read at 15:04")
	default:
		return read.Local().Format("read Jan 2 15:04")
	}
}

// Wake is for a view's Fetch. A clock that stands still, as a paused replay's does, gets no second timer.
func (a *Age) Wake(c *view.Context, read time.Time) tea.Cmd {
	now := c.Now()
	age := max(0, now.Sub(read))
	due := read.Add(age.Truncate(grain(age)) + grain(age))
	if age >= oldAge || a.due.After(now) && !due.Before(a.due) {
		return nil
	}
	a.due = due
	return c.After(due.Sub(now), func() {})
}
