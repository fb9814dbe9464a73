package compare

import (
	"regexp"
	"strings"

	"crosscheck/witness/board"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/origin"
	"crosscheck/witness/value"
)

const startingState = "starting_state"

var (
	loopbackPort = regexp.MustCompile(`\b(127\.0\.0\.1|localhost):\d+`)
	pathLiteral  = regexp.MustCompile(`[=!]=\s*[\w.-]+|"[^"]*"|'[^']*'`)
)

// DocumentOf returns a run's scenario, or an absent value if the ledger has none.
func DocumentOf(run *board.Run) value.Value {
	document, _ := value.Parse([]byte(run.Contract.Document)) // absent at an error
	return document
}

// OriginOf returns the scheme and host at which a run's site was opened, or "".
func OriginOf(run *board.Run) string { return origin.Of(run.URL) }

func contractOf(run *board.Run) value.Value {
	contract := DocumentOf(run)
	for _, key := range []string{"name", "site", "server", "state", "trust_cert", "steps"} {
		contract = contract.With(key, value.Value{})
	}
	return neutral(run, contract)
}

func stepsOf(run *board.Run) value.Value {
	if FollowsSteps(run) {
		return neutral(run, value.ListOf(DocumentOf(run).Get("steps").Items()...))
	}
	// Whether a call failed is the build's doing.
	return neutral(run, StepsMade(run)).Map(func(_ string, step value.Value) value.Value {
		return step.With("optional", value.Value{})
	})
}

// StartOf returns the state before a run's first call, by root. It leaves out what may differ between two runs of
// one scenario: volatile state, secrets, the page's address and title, ports, and the run's id.
func StartOf(run *board.Run) value.Value {
	start := value.ObjectOf()
	for _, reading := range run.Start.Stable() {
		switch {
		case reading.Secret, reading.Name == check.PageRoot:
		case reading.Unavailable != "":
			start = start.With(reading.Name, value.Text("(unavailable)"))
		default:
			start = start.With(reading.Name, reading.Value.Or(value.Text("(absent)")))
		}
	}
	return neutral(run, start)
}

// StartChanges lists how a run's start differs from an earlier StartOf, in the roots that both have.
func StartChanges(original value.Value, run *board.Run) []value.Change {
	var changes []value.Change
	for _, root := range StartOf(run).Members() {
		if was := original.Get(root.Key); !was.IsZero() {
			changes = append(changes, value.Diff(value.KeyPath("", root.Key), was, root.Value)...)
		}
	}
	return changes
}

// withFillsMaskedAsIn masks the texts of v's fill steps that other has masked. A run that stops early masks what it had
// yet to fill in, not knowing which fields are for passwords.
func withFillsMaskedAsIn(other, v value.Value, inFill bool) value.Value {
	if inFill && other.Str() == mask.Masked {
		return other
	}
	next := other.Items()
	return v.Map(func(key string, child value.Value) value.Value {
		twin := other.Get(key)
		if len(next) > 0 {
			twin, next = next[0], next[1:]
		}
		return withFillsMaskedAsIn(twin, child, inFill || key == "fill")
	})
}

func neutral(run *board.Run, v value.Value) value.Value {
	if v.Kind() == value.String {
		return value.Text(neutralText(run, v.Str()))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return neutral(run, child) })
}

func withoutRunID(run *board.Run, text string) string {
	return strings.ReplaceAll(text, run.Run, "${run.id}")
}

func neutralText(run *board.Run, text string) string {
	text = withoutRunID(run, text)
	if origin := OriginOf(run); origin != "" {
		if text = strings.ReplaceAll(text, origin+"/", "/"); text == origin {
			return "/"
		}
	}
	return loopbackPort.ReplaceAllString(text, "$1")
}
