// Package audit judges what a storefront's tools did, and says it in a merchant's words. Call Attempt.Judge for each
// tool, and Evidence.Judge for the Report.
package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

// Class is what came of a tool.
type Class string

// The classes.
const (
	Worked         Class = "worked"
	SilentlyFailed Class = "silently_failed"
	FailedOutright Class = "failed_outright"
	Unobserved     Class = "unobserved"
	NotExercised   Class = "not_exercised"
	Absent         Class = "absent"
)

// byUrgency leads with a silent failure, since neither the shopper nor the agent hears of it.
var byUrgency = []Class{SilentlyFailed, FailedOutright, Unobserved, NotExercised, Worked, Absent}

// Title is the class in plain words.
func (c Class) Title() string { return strings.ReplaceAll(string(c), "_", " ") }

// Failed reports whether the class accuses the tool.
func (c Class) Failed() bool { return c == SilentlyFailed || c == FailedOutright }

// Outcome is a class with its reason, and what to do about it.
type Outcome struct {
	Class  Class  `json:"class"`
	Detail string `json:"detail"`
	Next   string `json:"next,omitempty"`
	// Grade is the strongest evidence that a tool worked.
	Grade witness.Grade `json:"grade,omitempty"`
}

// Attempt is one step of a pack, and what is known of it.
type Attempt struct {
	Tool     string
	Optional bool
	// Reads says that the pack declares the tool to change nothing.
	Reads bool
	// Unsent is set for a step that was held back, and Spare if the pack has no need of it.
	Unsent *Outcome
	Spare  bool

	Call         witness.EvidenceID
	Status, Want witness.Status
	Message      string
	Checks       []witness.CheckResult
	Findings     []witness.Finding
	Requests     []witness.Request
	// Guessed says that Crosscheck chose the shape of the arguments.
	Guessed bool
	// Control is the status with which the store answered a plain add of the same variant, after the tool had
	// failed to add it. It is 0 if none was tried.
	Control int
	// Checkout is the path that the page was kept from during the call.
	Checkout string
}

// NoControl is the Control of an add that got no answer.
const NoControl = -1

const (
	tooManyRequests = 429
	serverError     = 500
	reportIt        = "Send this report to whoever provides the tool: your platform, theme or app."
	ownPack         = "Write a pack of your own with the arguments that this store's tool takes."
	tryLater        = "Wait a few minutes and audit again."
)

var apiAddress = regexp.MustCompile(`^[^?]*//[^/?]+/[^?]*(graphql|mcp|cart)`)

// Judge classes one attempt. A tool is accused only of what cannot be the audit's own doing.
func (a Attempt) Judge() Outcome {
	seen := a.seen()
	switch {
	case a.Checkout != "":
		class := SilentlyFailed
		if seen.Class == FailedOutright {
			class = FailedOutright
		}
		return Outcome{Class: class,
			Detail: "It sent the shopper to checkout (" + a.Checkout + "), which nobody had asked for. The audit blocked that.",
			Next:   "Turn off any theme or app setting that skips the cart and goes straight to checkout."}
	case !seen.Class.Failed():
		return seen
	case a.sent(func(r witness.Request) bool { return r.Status == tooManyRequests }):
		return Outcome{Class: Unobserved, Detail: "The store was turning requests away (429), so the tool had no fair try.",
			Next: tryLater}
	case a.sent(func(r witness.Request) bool { return r.Blocked && !r.Beacon && apiAddress.MatchString(r.URL) }):
		return Outcome{Class: NotExercised,
			Detail: "It writes to another origin, which the audit blocked, so it had no fair try.",
			Next:   "Test it with `crosscheck run`, which is not held to one origin."}
	case slices.Contains([]int{400, 404, 422}, a.Control):
		return Outcome{Class: NotExercised,
			Detail: "The variant was not added, but the store's own cart refuses it too, so the tool had no fair try.",
			Next:   "Give --variant the id of a variant (not of a product) that is published and in stock."}
	case a.Control != 0 && a.Control/100 != 2 && a.Control < serverError:
		return Outcome{Class: Unobserved,
			Detail: seen.Detail + " Whether the variant is on sale at all could not be checked.", Next: tryLater}
	case a.Guessed:
		return Outcome{Class: NotExercised,
			Detail: seen.Detail + " Its arguments were Crosscheck's guess, so this is not held against it.", Next: ownPack}
	case a.Control/100 == 2:
		seen.Detail += " The store's own cart accepts the same variant."
	}
	return seen
}

// Missed reports whether the call did not do its job, whoever is to blame.
func (a Attempt) Missed() bool { return a.seen().Class.Failed() }

func (a Attempt) sent(is func(witness.Request) bool) bool { return slices.ContainsFunc(a.Requests, is) }

// seen is the outcome before any excuse.
func (a Attempt) seen() Outcome {
	switch {
	case a.Unsent != nil:
		return *a.Unsent
	case a.Status == "":
		return Outcome{Class: NotExercised, Detail: "The audit did not get this far."}
	case a.Status == a.Want:
	case a.Status == witness.StatusError:
		return Outcome{Class: FailedOutright, Detail: fmt.Sprintf("It answered with an error: “%s”.", brief(a.Message)),
			Next: reportIt}
	case a.Status == witness.StatusRejected:
		return Misfit(a.Message)
	case a.Status == witness.StatusDenied:
		return Outcome{Class: NotExercised, Detail: "It was not called: " + brief(a.Message) + "."}
	case a.Status != witness.StatusOK:
		return Outcome{Class: Unobserved,
			Detail: "It gave no answer: " + brief(cmp.Or(a.Message, "the audit was interrupted")) + ".", Next: tryLater}
	}
	return a.checked()
}

func (a Attempt) checked() Outcome {
	var grades []witness.Grade
	var unseen, remarks string
	for _, c := range a.Checks {
		switch critical := c.Severity == witness.Critical; {
		case c.Outcome == witness.Held && critical:
			grades = append(grades, c.Grade)
		case c.Outcome == witness.Breached && strings.HasPrefix(c.Rule, "same as "+check.ReplyRoot) && c.Expected.IsZero():
			// The shape of a reply is not documented, so a tool that leaves something out has told no lie.
			remarks += " Its answer does not give " + label(c.Path) + "."
		case c.Outcome == witness.Breached && critical:
			return Outcome{Class: SilentlyFailed, Detail: "It reported success, but " + mismatch(c) + ".", Next: reportIt}
		case c.Outcome == witness.Breached:
			remarks += " But " + mismatch(c) + "."
		case c.Outcome != witness.Held && critical:
			unseen = cmp.Or(unseen, c.Detail, "the check was not made")
		}
	}
	for _, f := range a.Findings {
		if f.Severity == witness.Critical && f.Class.IsBreach() && (f.Path == "" || f.Class.Layer() == witness.LayerSafety) {
			return Outcome{Class: SilentlyFailed,
				Detail: "It reported success, but broke a rule of the pack: " + f.Message + ".", Next: reportIt}
		}
	}
	for _, grade := range []witness.Grade{witness.GradeBackend, witness.GradeBrowser} {
		if unseen == "" && slices.Contains(grades, grade) {
			return Outcome{Class: Worked, Grade: grade, Detail: "Confirmed by reading the store itself." + remarks}
		}
	}
	switch {
	case unseen != "":
		return Unreadable("It answered, but that could not be checked", unseen)
	case a.sent(func(r witness.Request) bool { return r.Failed() && !r.Beacon && !r.ThirdParty }):
		return Outcome{Class: Unobserved,
			Detail: "It reported no error, but a request of its own failed, and nothing confirms its answer.", Next: tryLater}
	case len(grades) > 0 && a.Reads:
		return Outcome{Class: Worked, Grade: witness.GradeSelfReported,
			Detail: "It answered without an error. Only its own answer shows this." + remarks}
	default:
		return Outcome{Class: Unobserved, Detail: "It answered, but nothing that was read from the store confirms it." + remarks,
			Next: "Write a pack of your own with a check on what this tool reads or changes."}
	}
}

// Misfit is the outcome of a step whose arguments are not the tool's.
func Misfit(why string) Outcome {
	return Outcome{Class: NotExercised,
		Detail: "It was not called, since it takes other arguments than the pack gives: " + brief(why) + ".", Next: ownPack}
}

// Unreadable is the outcome of a step whose effect cannot be seen, for the reason that an observer gave.
func Unreadable(lead, why string) Outcome {
	switch {
	case strings.Contains(why, "429 Too Many Requests"):
		return Outcome{Class: Unobserved, Detail: lead + ": the store is turning requests away (429 Too Many Requests).",
			Next: tryLater}
	case strings.Contains(why, "cart.js answered 404"):
		return Outcome{Class: Unobserved, Detail: lead + ": the store has no cart.js, as is usual for a custom storefront.",
			Next: "Write a pack of your own that reads the cart where this store keeps it."}
	default:
		return Outcome{Class: Unobserved, Detail: lead + ": " + brief(why) + ".", Next: tryLater}
	}
}

func label(path string) string {
	if strings.HasPrefix(path, "cart.items[") && strings.HasSuffix(path, ".quantity") {
		return "the variant's quantity in the cart"
	}
	return cmp.Or(map[string]string{
		"cart.item_count": "the number of items in the cart", "cart.total_price": "the cart's total in hundredths",
		"cart.currency": "the cart's currency", "product.title": "the product's title", "product.handle": "the product's handle",
	}[path], path)
}

func mismatch(c witness.CheckResult) string {
	switch operator, _, _ := strings.Cut(c.Rule, " "); {
	case strings.HasPrefix(c.Rule, "same as "+check.ReplyRoot):
		return fmt.Sprintf("%s is %s, where the tool said %s", label(c.Path), plain(c.Seen), plain(c.Expected))
	case operator == "equals", operator == "contains":
		return fmt.Sprintf("%s is %s, where it should be %s", label(c.Path), plain(c.Seen), plain(c.Expected))
	default:
		return fmt.Sprintf("%s is %s, where the pack expects: %s", label(c.Path), plain(c.Seen), brief(c.Rule))
	}
}

func plain(v value.Value) string {
	switch {
	case v.IsZero(), v.Kind() == value.List && v.Len() == 0:
		return "none"
	case v.Kind() == value.List && v.Len() == 1:
		return plain(v.Items()[0])
	default:
		return brief(v.Plain())
	}
}

// brief is for text that the store may have written.
func brief(text string) string { return escape.Clip(strings.TrimSuffix(text, "."), 240) }
