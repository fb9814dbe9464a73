package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Health is what one reading says of a site.
type Health string

// A site is healthy only if that was seen.
const (
	Healthy       Health = "healthy"
	Failing       Health = "failing"
	HealthUnknown Health = "unknown"
)

// Trouble is one reason for an incident. It equals itself in a later reading for as long as it lasts.
type Trouble struct {
	// Text may hold an alert's name, which is untrusted.
	Text string
	// Alert tells an alert from others of the same name. It is empty for any other trouble.
	Alert string
}

// Identity is the same in each reading of one firing of an alert, whose text may change.
func (e Event) Identity() string { return fmt.Sprint(e.Source, e.Labels, e.Time.Unix()) }

// Troubles lists the failing checks and the firing alerts. Alerts that only inform, such as a watchdog, are left out.
func (s Signals) Troubles() (troubles []Trouble) {
	if s.Down != "" {
		troubles = append(troubles, Trouble{Text: "the site is down"})
	}
	for _, check := range s.Failing {
		troubles = append(troubles, Trouble{Text: check})
	}
	for _, alert := range s.Alerts {
		if !slices.Contains([]string{"none", "info"}, strings.ToLower(alert.Level)) {
			troubles = append(troubles, Trouble{"alert " + cmp.Or(alert.Source, alert.Text), alert.Identity()})
		}
	}
	return troubles
}

// Blind says, by name, why each source that health rests on has no present value.
func (s Signals) Blind() map[string]string {
	blind := map[string]string{}
	maps.Copy(blind, s.Unchecked)
	for _, source := range []string{"clock", "alerts"} {
		if why := s.Gaps[source]; why != "" {
			blind[source] = why
		}
	}
	for _, metric := range s.Metrics {
		if _, known := metric.Last(); !known {
			blind[metric.Name] = cmp.Or(metric.Gap, "it has no present value")
		}
	}
	return blind
}

// Health judges the reading. Trouble outweighs a gap.
func (s Signals) Health() Health {
	switch {
	case len(s.Troubles()) > 0:
		return Failing
	case s.Now.IsZero() || len(s.Blind()) > 0:
		return HealthUnknown
	default:
		return Healthy
	}
}

// TroubleTexts gives each different text once.
func TroubleTexts(troubles []Trouble) (texts []string) {
	for _, trouble := range troubles {
		if !slices.Contains(texts, trouble.Text) {
			texts = append(texts, trouble.Text)
		}
	}
	return texts
}
