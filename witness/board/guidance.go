package board

import (
	"fmt"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Guidance names who acts next and what they do. The console's guidance line and MCP's next are this value.
type Guidance struct {
	// Who is a role: the operator, an agent, or Crosscheck itself.
	Who witness.Actor `json:"who"`
	// Do may quote a tool's name, so it is escaped like any other page text.
	Do string `json:"do"`
}

// These steps take a shell, so a console that has a key for them puts that in their place.
const (
	Attach = "attach an agent with crosscheck mcp"
	Export = "the incident is resolved; run crosscheck export for the proof and post-mortem"
)

// Next returns the guidance for a session.
func (b *Board) Next(session string) Guidance {
	run := b.Current(session)
	for _, request := range b.Requests {
		if run != nil && request.Session == session {
			return Guidance{witness.Operator, "press a in the console to review " + request.Subject()}
		}
	}
	switch {
	case run == nil || !run.IsOver() && !run.Watched() && len(run.Surface.Tools) == 0 && run.Surface.Reason == "":
		return Guidance{witness.System, "opening the site"}
	case run.IsOver() && run.Attended:
		return Guidance{witness.Operator,
			fmt.Sprintf("the run has ended (%s); press R in the console to start again", run.Verdict)}
	case run.IsOver():
		return Guidance{witness.Operator,
			fmt.Sprintf("the run has ended (%s); read it with crosscheck show %s", run.Verdict, run.Run)}
	case run.Incident != nil:
		return run.incidentGuidance(len(b.Agents()) > 0)
	case run.Watched():
		return run.watchGuidance()
	case len(run.Surface.Tools) == 0:
		return Guidance{witness.Operator, run.Surface.Reason}
	case len(run.Calls) == 0 && len(b.Agents()) == 0:
		return Guidance{witness.Operator, Attach + ", or press c to call a tool yourself"}
	case len(run.Calls) == 0:
		return Guidance{witness.Agent, "call one of the page's tools"}
	default:
		return run.Calls[len(run.Calls)-1].next()
	}
}

func (c *Call) next() Guidance {
	caller := witness.Agent
	if c.Actor.Role() == witness.Operator {
		caller = witness.Operator
	}
	if _, contradicted := c.Contradiction(); contradicted {
		return Guidance{caller, fmt.Sprintf("do not trust %s: it said ok, but what was seen disagrees", c.Tool)}
	}
	switch {
	case !c.IsOver():
		return Guidance{witness.System, "watching " + c.Tool}
	case c.Code == witness.CodeNobodyToAsk:
		return Guidance{witness.Operator,
			c.Tool + " needs a person: open the console with crosscheck TARGET, and attach with crosscheck mcp"}
	case c.Status == witness.StatusDenied && c.Sent:
		return Guidance{caller, "the write of " + c.Tool + " was blocked; do not repeat it unless asked to"}
	case c.Status == witness.StatusDenied:
		return Guidance{caller, c.Tool + " was not sent; do not repeat it unless asked to"}
	case c.Code == witness.CodeUnknownTool:
		return Guidance{caller, "list the page's tools and pick one of them"}
	case c.Status == witness.StatusRejected:
		return Guidance{caller, "correct the arguments of " + c.Tool + " and call it again"}
	case c.Status == witness.StatusUnknown:
		return Guidance{caller, c.Tool + " may or may not have run; read the state before calling it again"}
	case c.Status == witness.StatusError:
		return Guidance{caller, c.Tool + " failed; look at what changed before calling it again"}
	case c.Status == witness.StatusAwaitingSubmit:
		return Guidance{witness.Operator, "the form of " + c.Tool + " is filled in; only a person submits it"}
	default:
		return Guidance{caller, "go on with the next call"}
	}
}

// Subject says in a few words what a request is about. It is not yet escaped.
func (r *Request) Subject() string {
	tool := "the page"
	if len(r.Calls) > 0 {
		tool = r.Calls[0].Tool
	}
	switch {
	case r.About == record.RequestConfirm, r.About == record.RequestPrompt:
		return "the page's " + string(r.About) + " dialog"
	case r.About == record.RequestSubmit:
		return "submitting the form of " + tool
	case r.About == record.RequestWrite:
		return "a write of " + tool
	case r.About == record.RequestAllow:
		return "allowing " + tool + " for this session"
	case r.Topic != "":
		return r.Topic
	case r.About == record.RequestSignOff:
		return "resolving the incident"
	case r.About == record.RequestProposal && len(r.Calls) == 1:
		return "the proposal to apply " + tool
	case len(r.Calls) == 2:
		return tool + " and 1 more call"
	case len(r.Calls) > 2:
		return fmt.Sprintf("%s and %d more calls", tool, len(r.Calls)-1)
	default:
		return tool
	}
}

func (g Guidance) String() string { return string(g.Who) + ": " + g.Do }
