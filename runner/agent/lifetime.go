package agent

import (
	"fmt"
	"strconv"
	"strings"

	"crosscheck/witness/problem"
)

var lifeUnits = []struct {
	suffix  string
	seconds int64
}{{"d", 24 * 60 * 60}, {"h", 60 * 60}, {"m", 60}, {"s", 1}}

// ParseLife reads a lifetime such as 7d or 12h as seconds.
func ParseLife(text string) (int64, error) {
	for _, unit := range lifeUnits {
		digits, found := strings.CutSuffix(strings.TrimSpace(text), unit.suffix)
		if count, err := strconv.ParseInt(digits, 10, 32); found && err == nil && count > 0 {
			return count * unit.seconds, nil
		}
	}
	return 0, problem.New(fmt.Errorf("a credential cannot last %q", text), "write it like 7d, 12h or 30m")
}

// FormatLife writes a lifetime as ParseLife reads it, in the largest unit that is exact.
func FormatLife(seconds int64) string {
	unit := 0
	for seconds%lifeUnits[unit].seconds != 0 {
		unit++
	}
	return fmt.Sprint(seconds/lifeUnits[unit].seconds, lifeUnits[unit].suffix)
}
