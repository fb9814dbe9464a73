package printer_test

import (
	"strings"
	"testing"

	"crosscheck/tui/printer"
)

func TestSpansDoNotAddUpToAWorkflowCommand(t *testing.T) {
	for want, parts := range map[string][]string{
		`  \x3a:error::x`: {"  :", ":error::x"},
		`a ##\x5berror]x`: {"a #", "#[error]x"},
		"a::before [1]":   {"a::before", " [1]"},
	} {
		var out strings.Builder
		printer.New(&out).Line(printer.In(printer.Plain, "%s", parts[0]), printer.In(printer.Plain, "%s", parts[1]))
		if out.String() != want+"\n" {
			t.Errorf("%q printed %q, want %q", parts, out.String(), want)
		}
	}
}
