package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/matcher"
	"crosscheck/witness/preflight"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// callOf turns a step into a call: its variables filled in, and its matchers made into values.
func (d *driver) callOf(step scenarios.Step) (engine.Intent, error) {
	arguments, err := vars.Value(step.Args, d.session.Variables().StepLookup())
	if err != nil {
		return engine.Intent{}, witness.ErrorAt(step.Location,
			problem.New(fmt.Errorf("line %d: %s was not called: %w", step.Line, step.Call, err),
				"check the step that saves it"))
	}
	call := engine.Intent{Actor: cmp.Or(d.Caller, witness.Step),
		ToolCall: witness.ToolCall{Tool: step.Call, Arguments: arguments}, Step: step}
	if step.MakeUp {
		schema := d.schemaOf(step.Call)
		var madeUp []string
		call.Arguments, madeUp = matcher.MakeUp(arguments, schema, d.session.Variables().Today())
		call.MadeUp = len(madeUp) > 0 && restFits(call.Arguments, madeUp, schema)
	}
	if d.ScriptedDecisions && d.Caller == "" {
		call.Scripted = map[scenarios.Decision]record.Decision{scenarios.Approve: record.Approved,
			scenarios.Deny: record.Denied}[step.Decision]
	}
	return call, nil
}

// restFits reports whether the arguments that the file itself gave fit the schema. If not, a rejection is the site's drift.
func restFits(arguments value.Value, madeUp []string, schema value.Value) bool {
	for _, name := range madeUp {
		arguments = arguments.With(name, value.Value{})
	}
	compiled, _ := preflight.Compile(schema.With("required", value.Value{})) // a broken schema refuses nothing
	return compiled.Check(arguments) == nil
}

func (d *driver) offers(name string) bool {
	return slices.ContainsFunc(d.session.Tools().List(witness.Step), func(t record.ListedTool) bool { return t.Name == name })
}

func (d *driver) schemaOf(name string) value.Value {
	for _, tool := range d.session.Tools().List(witness.Step) {
		if tool.Name == name {
			return tool.Schema
		}
	}
	return value.Value{}
}

// usesState reports whether a step's arguments come from an observer, which the steps before it may change.
func usesState(scenario *scenarios.Scenario, step scenarios.Step) bool {
	return slices.ContainsFunc(vars.Names(step.Args.String()), func(name string) bool {
		root, _, _ := strings.Cut(name, ".")
		return slices.ContainsFunc(scenario.Observe, func(o scenarios.Observer) bool { return o.Name == root })
	})
}
