// Package agent is the registry of Crosscheck's own agent tools. Declare a tool with Define, collect tools in a
// Registry, and run one with Registry.Call. MCP, `crosscheck call` and the docs all read the same declarations.
// The package also says what a Credential grants; only runner/server/credentials can issue one.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/preflight"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Effect is what a tool does. It has no value for what only an operator may do, so no registry can hold that.
type Effect struct{ writes bool }

// The effects.
var (
	Read  = Effect{}
	Write = Effect{writes: true}
)

// Toolset groups tools, since agents choose badly among many.
type Toolset string

// The toolsets.
const (
	Page     Toolset = "page"
	Incident Toolset = "incident"
	Eval     Toolset = "eval"
	Claims   Toolset = "claims"
)

// Toolsets lists every toolset.
var Toolsets = []Toolset{Page, Incident, Eval, Claims}

// ParseToolsets reads toolsets' names.
func ParseToolsets(names []string) ([]Toolset, error) {
	var toolsets []Toolset
	for _, name := range names {
		if !slices.Contains(Toolsets, Toolset(name)) {
			return nil, problem.New(fmt.Errorf("there is no toolset %q", name),
				"choose from page, incident, eval and claims")
		}
		toolsets = append(toolsets, Toolset(name))
	}
	return toolsets, nil
}

// Caller is the agent that calls, and the session that it works in.
type Caller struct {
	Actor   witness.Actor
	Session string
	// Scopes are the claim scopes that its credential allows. It is empty for all of them.
	Scopes []string
	// Credential ends when the agent's credential does. It is nil for an agent that needs none.
	Credential context.Context
}

// Spec declares a tool.
type Spec struct {
	Name        string
	Toolset     Toolset
	Effect      Effect
	Description string
}

// Tool is a declared tool with its handler.
type Tool struct {
	Spec
	Schema value.Value
	handle func(context.Context, Caller, value.Value) (Result, error)
}

// Result is a tool's answer: a JSON object.
type Result struct {
	Value value.Value
	// Failed says that what the agent asked for did not happen.
	Failed bool
}

// Failer is an output that can say that it describes a failure.
type Failer interface{ Failed() bool }

// ErrWithdrawn is the cause of a handler's context when the agent has cancelled, rather than gone away.
var ErrWithdrawn = errors.New("the agent cancelled its request")

// Define declares a tool. Its schema comes from In's json and jsonschema tags. A handler refuses with an *engine.Refusal.
func Define[In, Out any](spec Spec, handler func(context.Context, Caller, In) (Out, error)) Tool {
	schema := schemaOf[In]()
	compiled, err := preflight.Compile(schema)
	if err != nil {
		panic(fmt.Sprintf("schema of %s: %v", spec.Name, err))
	}
	return Tool{spec, schema, func(ctx context.Context, caller Caller, arguments value.Value) (Result, error) {
		var in In
		if err := cmp.Or(compiled.Check(arguments), json.Unmarshal([]byte(arguments.String()), &in)); err != nil {
			return Result{}, engine.Refuse(witness.CodeInvalidArguments, "%s: %v", spec.Name, err)
		}
		out, err := handler(ctx, caller, in)
		if err != nil {
			return Result{}, err
		}
		return ResultOf(out)
	}}
}

// ResultOf encodes a handler's output.
func ResultOf[Out any](out Out) (Result, error) {
	if result, ok := any(out).(Result); ok {
		return result, nil
	}
	encoded, err := value.From(out)
	failer, canFail := any(out).(Failer)
	return Result{encoded, canFail && failer.Failed()}, err
}

func schemaOf[In any]() value.Value {
	inferred, err := jsonschema.For[In](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[value.Value](): {Type: "object"},
			reflect.TypeFor[Cited](): citedSchema()},
	})
	if err != nil {
		panic(err)
	}
	schema, err := value.From(inferred)
	if err != nil {
		panic(err)
	}
	return withoutNull(schema.With("properties", schema.Get("properties").Or(value.ObjectOf())))
}

// withoutNull turns ["null", "array"] into "array", since some clients drop a tool whose type is a list.
func withoutNull(schema value.Value) value.Value {
	return schema.Map(func(key string, child value.Value) value.Value {
		if key == "type" && child.Len() == 2 && child.Kind() == value.List {
			return child.Items()[1]
		}
		return withoutNull(child)
	})
}

// Registry is the tools that agents are served from.
type Registry []Tool

// Names lists the tools' names.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, tool := range r {
		names[i] = tool.Name
	}
	return names
}

// Call runs a tool, and cuts its result to ResultBytes. A refusal is a failed result with a code
// and a message.
func (r Registry) Call(ctx context.Context, caller Caller, name string, arguments value.Value) Result {
	result := r.call(ctx, caller, name, arguments)
	result.Value = fitted(result.Value)
	return result
}

func (r Registry) call(ctx context.Context, caller Caller, name string, arguments value.Value) Result {
	i := slices.IndexFunc(r, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Refused(engine.Refuse(witness.CodeUnknownTool, "there is no tool %s; the nearest is %s",
			name, problem.Nearest(name, r.Names())))
	}
	if arguments.Kind() == value.Absent || arguments.Kind() == value.Null {
		arguments = value.ObjectOf()
	}
	result, err := r[i].handle(ctx, caller, arguments)
	if err != nil {
		return Refused(err)
	}
	return result
}

// Refused is the result for an error.
func Refused(err error) Result {
	code := witness.CodeUnavailable
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		code = refusal.Code
	}
	refusal := value.ObjectOf(value.Field("code", value.Text(string(code))), value.Field("message", value.Text(err.Error())))
	refusal = refusal.With("status", value.Text("refused"))
	if hint := problem.Hint(err); hint != "" {
		refusal = refusal.With("next", value.Text(hint))
	}
	return Result{Value: refusal, Failed: true}
}
