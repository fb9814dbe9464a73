package fork

import (
	"strings"

	"crosscheck/witness/incident/recovery"
)

// Reserved reports whether a name is kept for the live session, or for a fork of Crosscheck's own.
func Reserved(name string) bool {
	return strings.EqualFold(name, recovery.Live) || name == Idle || name == dryRun
}

// WellNamed reports whether a name has the form of a fork's.
func WellNamed(name string) bool { return validName.MatchString(name) }
