package postmortem

import (
	"regexp"
	"strings"
)

// numeral is a number with its dots, and with the word before it if that makes it a version.
var numeral = regexp.MustCompile(`(?i)(\b(?:v|(?:version|release|revision|build)\W{1,3}))?[0-9]+(\.[0-9]+)*`)

// deployedVersions are the numbers that the deploys name, but for those short enough to turn up anywhere.
func (w *writer) deployedVersions() map[string]bool {
	versions := map[string]bool{}
	for _, deploy := range w.deploys {
		for _, found := range numeral.FindAllStringSubmatch(deploy.Text, -1) {
			if digits := strings.TrimPrefix(found[0], found[1]); len(digits) >= 3 {
				versions[digits] = true
			}
		}
	}
	return versions
}

// withoutNumbers makes lines alike that differ in ids, durations or addresses. A version tells two events apart, so it stays.
func withoutNumbers(line string, deployed map[string]bool) string {
	return numeral.ReplaceAllStringFunc(line, func(found string) string {
		if named := found[0] > '9'; named || strings.Count(found, ".") == 2 || deployed[found] {
			return found
		}
		return "0"
	})
}
