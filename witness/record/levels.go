package record

import "strings"

// The weights of a log line's level.
const (
	WeightInfo = iota
	WeightWarning
	WeightError
)

// Weight sorts the many names of levels into three. One that is not known is information.
func (e Event) Weight() int {
	switch strings.ToLower(e.Level) {
	case "warn", "warning":
		return WeightWarning
	case "err", "error", "severe", "crit", "critical", "alert", "emerg", "emergency", "fatal", "panic":
		return WeightError
	default:
		return WeightInfo
	}
}
