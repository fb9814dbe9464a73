// Package doctor finds out whether Crosscheck can work on this machine, by trying each thing that it needs.
// Call Examine.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/witness/problem"
)

// Status is how a check came out.
type Status string

// The statuses. A check is NotChecked when one that it needs has failed.
const (
	OK         Status = "ok"
	Warning    Status = "warning"
	Failed     Status = "failed"
	NotChecked Status = "not_checked"
)

// Check is one thing that was tried.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Report has every check, always in the same order.
type Report struct {
	Usable bool    `json:"usable"`
	Checks []Check `json:"checks"`
}

// Options say what to examine.
type Options struct {
	Browser  browser.Options
	Home     string
	Terminal Terminal
}

// Examine runs every check. Like any first run, it creates the home folder and its ledger.
func Examine(ctx context.Context, opts Options) Report {
	checks := slices.Concat(CheckBrowser(ctx, opts.Browser), CheckHome(ctx, opts.Home), CheckTerminal(opts.Terminal))
	return Report{Usable: !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed }), Checks: checks}
}

// subject is a check's name.
type subject string

func (s subject) ok(format string, args ...any) Check {
	return Check{Name: string(s), Status: OK, Message: fmt.Sprintf(format, args...)}
}

func (s subject) warning(fix, format string, args ...any) Check {
	return Check{Name: string(s), Status: Warning, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func (s subject) failed(err error) Check {
	return Check{Name: string(s), Status: Failed, Message: err.Error(), Fix: problem.Hint(err)}
}

func (s subject) needs(what string) Check {
	return Check{Name: string(s), Status: NotChecked, Message: "not checked: it needs " + what}
}
