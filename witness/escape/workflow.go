package escape

import "strings"

// GitHub Actions obeys a line of a job's output that starts with :: after any blanks, or has ##[ anywhere.
// A container in a job is not told that it is in one, so these are escaped everywhere.
const (
	commandStart = "::"
	olderCommand = "##["
)

// LogLine keeps a whole line of output from being read as a CI runner's command.
func LogLine(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), commandStart) {
		line = strings.Replace(line, commandStart, `\x3a:`, 1)
	}
	return strings.ReplaceAll(line, olderCommand, `##\x5b`)
}
