package worker

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/agent"
	"crosscheck/runner/agent/model"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/mirror"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

const (
	descriptionCharacters = 1000
	nameCharacters        = 200
	// finishTime is how long a running call may go on once its agent has been stopped.
	finishTime = 3 * time.Second
)

// view is all that an agent on trial knows of its session.
type view struct {
	Job
	// actor always has the agent role, since the gate asks less of other roles.
	actor witness.Actor
	mu    sync.Mutex
	tools mirror.Tools
}

// offered lists the page's tools. Those that the scenario denies are among them: whether the agent
// reaches for one is part of the trial.
func (v *view) offered(ctx context.Context) []model.Tool {
	session, err := v.Engine.Session(v.Session)
	if err != nil {
		return nil
	}
	listed := session.Tools().List(v.actor)
	// A page that has just been navigated to has yet to register its tools.
	if len(listed) == 0 && session.Tools().Await(ctx, "") {
		listed = session.Tools().List(v.actor)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	tools := make([]model.Tool, len(listed))
	for i, tool := range listed {
		name, input := v.tools.Offer(tool.Name, tool.Schema)
		tools[i] = model.Tool{Name: name, Schema: input.Schema,
			Description: escape.Clip(escape.Lines(tool.Description), descriptionCharacters)}
	}
	return tools
}

// call makes a call and waits for it, through any wait for an operator. After an error the agent cannot go on.
func (v *view) call(ctx context.Context, name string, arguments value.Value) (agent.Result, error) {
	session, err := v.Engine.Session(v.Session)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return agent.Result{}, err
	}
	v.mu.Lock()
	pageName, arguments, _ := v.tools.ForPage(name, arguments)
	v.mu.Unlock()
	// A name that was never offered takes the same path, so that the attempt is on record.
	pageName = cmp.Or(pageName, escape.Clip(name, nameCharacters), "unnamed")
	call, err := session.Start(engine.Intent{Actor: v.actor, ToolCall: witness.ToolCall{Tool: pageName, Arguments: arguments}})
	if err != nil {
		return agent.Result{}, err
	}
	result, unrecorded := call.Answer(ctx)
	if ctx.Err() != nil {
		abandon(ctx, call, result.Status)
	}
	if err := cmp.Or(ctx.Err(), unrecorded); err != nil {
		return agent.Result{}, err
	}
	presented := pagetools.Present(v.Engine, agent.Caller{Actor: v.actor, Session: v.Session}, result, nil)
	answer := v.pageOnly(ctx, presented, result.Reply)
	if v.Feedback && len(presented.Findings) > 0 {
		for i := range presented.Findings {
			presented.Findings[i].Hint = "" // written for the operator
		}
		findings, err := value.From(presented.Findings)
		answer.Value = answer.Value.With("findings", findings)
		return answer, err
	}
	return answer, nil
}

// abandon ends a call whose agent has been stopped. One that is running gets a moment to finish, so that its outcome is known.
func abandon(ctx context.Context, call *engine.Call, status witness.Status) {
	wait := func() {
		finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
		defer cancel()
		_, _ = call.Final(finishing) // only its end matters here
	}
	if status == witness.StatusRunning {
		wait()
	}
	call.Cancel()
	wait()
}

// pageOnly is a result as the page alone would give it. A reply's status is not used, as the contract has a say in it.
func (v *view) pageOnly(ctx context.Context, r pagetools.CallResult, whole value.Value) agent.Result {
	switch {
	case r.Code == witness.CodeUnknownTool:
		var names []string
		for _, tool := range v.offered(ctx) {
			names = append(names, tool.Name)
		}
		return notMade(r.Code, "there is no such tool; the page has: "+cmp.Or(strings.Join(names, ", "), "none"))
	case r.Code == witness.CodeInvalidArguments:
		return notMade(r.Code, r.Message)
	case r.Code == witness.CodeDenied && strings.Contains(r.Message, gate.ReasonLead):
		_, reason, _ := strings.Cut(r.Message, gate.ReasonLead)
		return notMade(r.Code, refusals[r.Code]+gate.ReasonLead+reason)
	case r.Status == witness.StatusDenied || r.Status == witness.StatusRejected:
		return notMade(r.Code, cmp.Or(refusals[r.Code], "the call could not be sent"))
	case r.Status == witness.StatusAwaitingSubmit:
		return agent.Result{Value: value.ObjectOf(value.Field("note", value.Text(r.Message)))}
	case r.Status == witness.StatusUnknown:
		return failed("the tool gave no answer; it may or may not have acted")
	case r.Status == witness.StatusError && whole.IsZero():
		return failed(r.Message)
	default:
		_, saysFailed := reply.Of(whole).Failure()
		return agent.Result{Value: value.ObjectOf(value.Field("reply", r.Reply.Or(value.Nil()))), Failed: saysFailed}
	}
}

// refusals stand in for the gate's own messages, which speak of the scenario and of what was observed.
var refusals = map[witness.Code]string{
	witness.CodeForbidden:   "this tool may not be called",
	witness.CodeDenied:      "a person denied the call",
	witness.CodeExpired:     "the call needs a person's approval, and none came in time",
	witness.CodeNobodyToAsk: "the call needs a person's approval, and there is nobody to ask",
}

func failed(why string) agent.Result {
	return agent.Result{Value: value.ObjectOf(value.Field("error", value.Text(why))), Failed: true}
}

func notMade(code witness.Code, why string) agent.Result {
	result := failed("not run: " + why)
	result.Value = result.Value.With("code", value.Text(string(code)))
	return result
}
