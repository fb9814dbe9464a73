package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

var idKey = regexp.MustCompile(
	`(?i:(^|[_-])(u?u?ids?|guid|key|ref|reference|number|token|handle))$|[a-z](I[dD]s?|Key|Ref|Number|Token)$`)

// callsOf lists a run's calls, but for those that the page made itself.
func callsOf(run *board.Run) []*board.Call {
	return slices.DeleteFunc(slices.Clone(run.Calls), func(c *board.Call) bool { return c.Actor.Role() == witness.Page })
}

// FollowsSteps reports whether a run's calls were its scenario's steps, and not chosen live.
func FollowsSteps(run *board.Run) bool {
	calls := callsOf(run)
	if slices.ContainsFunc(calls, func(c *board.Call) bool {
		return c.Actor.Role() == witness.Step || c.Actor.Role() == witness.Import
	}) {
		return true
	}
	// Steps that an agent drafted are called in its name, so only the calls can tell.
	stopped := false
	for _, step := range DocumentOf(run).Get("steps").Items() {
		switch {
		case len(calls) > 0 && isCallOf(step, calls[0]):
			stopped, calls = calls[0].Status != witness.StatusOK, calls[1:]
		case step.Get("call").IsZero(), step.Get("optional").IsTrue(), stopped:
		default:
			return false
		}
	}
	return len(calls) == 0
}

func isCallOf(step value.Value, call *board.Call) bool {
	arguments := value.ObjectOf(step.Get("args").Members()...)
	written := func(c value.Change) bool {
		return !strings.Contains(c.Before.Str(), "${") && !step.Get("make_up").IsTrue()
	}
	if step.Get("call").Str() != call.Tool ||
		slices.ContainsFunc(value.Diff("args", arguments, call.Arguments.Or(value.ObjectOf())), written) {
		return false
	}
	expected := step.Get("expect")
	if expected.Kind() == value.Object {
		expected = value.ListOf(expected)
	}
	for _, c := range expected.Items() {
		path := c.Get("path").Str()
		made := func(result witness.CheckResult) bool { return result.Path == path || strings.Contains(path, "${") }
		if call.Status == witness.StatusOK && !slices.ContainsFunc(call.Checks, made) {
			return false
		}
	}
	return true
}

// CallsMade lists the calls that were sent, and those whose refusal failed the run.
func CallsMade(run *board.Run) []*board.Call {
	return slices.DeleteFunc(callsOf(run), func(c *board.Call) bool {
		return !c.Sent && witness.VerdictOf(c.Findings) != witness.Failed
	})
}

// StepsMade writes CallsMade as a scenario's steps. An id that one call generated and a later one used is a variable.
func StepsMade(run *board.Run) value.Value {
	calls := CallsMade(run)
	ids := generatedIn(run, calls)
	steps, names := make([]value.Value, len(calls)), map[int]string{}
	alike := byLikeness(ids)
	script := DocumentOf(run).Get("steps").Items()
	for i, call := range calls {
		// A live call that repeated the scenario's next step was held to that step's checks.
		var repeated value.Value
		if len(script) > 0 && script[0].Get("status").IsZero() && isCallOf(script[0], call) {
			repeated, script = script[0].With("decision", value.Value{}), script[1:]
		}
		if repeated.Get("expect").Len() > 0 {
			steps[i] = repeated
			continue
		}
		arguments := mapLeaves(call.Arguments.Or(value.ObjectOf()), "", func(key string, leaf value.Value) value.Value {
			for _, at := range slices.Backward(alike[likeness(leaf)]) {
				id := ids[at]
				if id.call >= i || !id.isUsedAs(key, leaf) {
					continue
				}
				if names[at] == "" {
					names[at] = fmt.Sprintf("saved_%d", len(names)+1)
					steps[id.call] = steps[id.call].With("save", steps[id.call].Get("save").With(names[at], value.Text(id.path)))
				}
				return value.Text("${" + names[at] + "}")
			}
			if leaf.Kind() == value.String {
				return value.Text(withoutRunID(run, strings.ReplaceAll(leaf.Str(), "${", "$${")))
			}
			return leaf
		})
		steps[i] = value.ObjectOf(value.Field("call", value.Text(strings.ReplaceAll(call.Tool, "${", "$${"))),
			value.Field("args", arguments), value.Field("save", repeated.Get("save")))
		// The caller went on after a failure that raised no finding, so the steps that repeat it must go on too.
		if call.Status == witness.StatusError && witness.VerdictOf(call.Findings) != witness.Failed {
			steps[i] = steps[i].With("optional", value.Boolean(true))
		}
	}
	return value.ListOf(steps...)
}

// generated is an id that first appeared in the reply of a call that may write.
type generated struct {
	call      int
	key, path string
	value     value.Value
}

func (g generated) isUsedAs(key string, leaf value.Value) bool {
	const unmistakable = 8
	if leaf.Str() == mask.Masked {
		return key == g.key && g.value.Str() == mask.Masked
	}
	return value.Equal(leaf, g.value) && (idKey.MatchString(key) || len(leaf.Plain()) >= unmistakable)
}

// likeness is the same for equal scalars, however a number is written.
func likeness(leaf value.Value) string {
	if number, err := strconv.ParseFloat(leaf.Plain(), 64); err == nil && leaf.Kind() == value.Number {
		return strconv.FormatFloat(math.Abs(number), 'g', -1, 64)
	}
	return leaf.Str()
}

// byLikeness indexes ids, so that a long run does not compare each argument with each of them.
func byLikeness(ids []generated) map[string][]int {
	index := map[string][]int{}
	for at, id := range ids {
		index[likeness(id.value)] = append(index[likeness(id.value)], at)
	}
	return index
}

func generatedIn(run *board.Run, calls []*board.Call) []generated {
	known := map[string]bool{}
	learn := func(key, _ string, leaf value.Value) {
		if (idKey.MatchString(key) || leaf.Kind() == value.String) && leaf.Str() != mask.Masked {
			known[leaf.String()] = true
		}
	}
	for _, reading := range run.Start {
		eachLeaf(reading.Value, "", "", learn)
	}
	readOnly := map[string]bool{}
	for _, tool := range run.Surface.Tools {
		readOnly[tool.Name] = tool.Hints.ReadOnly
	}
	var ids []generated
	for i, call := range calls {
		eachLeaf(call.Arguments, "", "", learn)
		for _, layer := range reply.Of(call.Reply).Layers() {
			eachLeaf(layer, "", check.ReplyRoot, func(key, path string, leaf value.Value) {
				if !idKey.MatchString(key) || known[leaf.String()] ||
					leaf.Kind() != value.String && leaf.Kind() != value.Number {
					return
				}
				if learn(key, path, leaf); !readOnly[call.Tool] && call.Status == witness.StatusOK &&
					!strings.Contains(path, "${") {
					ids = append(ids, generated{i, key, path, leaf})
				}
			})
		}
	}
	return ids
}

// eachLeaf visits each scalar with its path and the nearest key above it.
func eachLeaf(v value.Value, key, path string, visit func(key, path string, leaf value.Value)) {
	for _, member := range v.Members() {
		eachLeaf(member.Value, member.Key, value.KeyPath(path, member.Key), visit)
	}
	for i, item := range v.Items() {
		eachLeaf(item, key, value.IndexPath(path, i), visit)
	}
	if v.Kind() != value.Object && v.Kind() != value.List {
		visit(key, path, v)
	}
}

func mapLeaves(v value.Value, key string, change func(key string, leaf value.Value) value.Value) value.Value {
	if v.Kind() != value.Object && v.Kind() != value.List {
		return change(key, v)
	}
	return v.Map(func(inner string, child value.Value) value.Value {
		if v.Kind() == value.List {
			inner = key
		}
		return mapLeaves(child, inner, change)
	})
}
