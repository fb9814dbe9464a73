// Package demo plays stories on the practice sites. Call Find for a Story, and Player.Play to play it.
// A story's agent is scripted, but it has only an agent's tools.
package demo

import (
	"context"
	"fmt"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Story is one demo.
type Story struct {
	Name    string
	Summary string
	Target  string
	// view is the console's view in which it plays.
	view string
	play func(*Player)
}

// Stories lists the demos.
var Stories = []Story{store, outage, claimsStory, explore}

// Find returns the story with that name.
func Find(name string) (Story, error) {
	var names []string
	for _, story := range Stories {
		if story.Name == name {
			return story, nil
		}
		names = append(names, story.Name)
	}
	return Story{}, problem.New(fmt.Errorf("there is no demo called %s", name),
		"try crosscheck demo "+problem.Nearest(name, names))
}

// Player plays a story in a session.
type Player struct {
	Engine   *engine.Engine
	Registry agent.Registry
	Session  string
	Pacer    *Pacer

	ctx   context.Context
	actor witness.Actor
	view  string
}

// Play plays a story, and returns when ctx ends.
func (p Player) Play(ctx context.Context, story Story) {
	p.ctx, p.actor, p.view = ctx, witness.Agent.Named("demo"), story.view
	defer p.Engine.Attend(p.actor)()
	story.play(&p)
	p.Pacer.change(func() { p.Pacer.ended = true })
	<-ctx.Done() // the agent stays, so that the last screen stands as it is
}

// say shows a caption, and gives the audience time to read it.
func (p *Player) say(format string, args ...any) {
	p.Pacer.hold(p.ctx, p.Pacer.pace, func() { p.tell(format, args...) })
}

// tell shows a caption and goes straight on, to what the caption describes or asks for.
func (p *Player) tell(format string, args ...any) {
	if p.ctx.Err() == nil {
		// A caption that cannot be recorded is followed by a call that says why.
		_, _ = p.Engine.Record(record.Scope{Session: p.Session}, witness.System,
			record.Caption{Text: fmt.Sprintf(format, args...), View: p.view})
	}
}

// await returns the first payload of this process that matches, or a zero one when the demo is left.
func await[P record.Payload](p *Player, matches func(P) bool) (none P) {
	for after := int64(0); ; {
		entries, err := p.Engine.Follow(p.ctx, after)
		if err != nil {
			return none
		}
		for _, entry := range entries {
			after = entry.Seq
			if payload, ok := record.Decode[P](entry); ok && matches(payload) {
				return payload
			}
		}
	}
}

// use calls an agent tool with arguments written as JSON.
func (p *Player) use(tool, arguments string, args ...any) value.Value {
	if p.ctx.Err() != nil {
		return value.Value{}
	}
	return p.Registry.Call(p.ctx, agent.Caller{Actor: p.actor, Session: p.Session}, tool,
		value.MustParse(fmt.Sprintf(arguments, args...))).Value
}

// call calls a page's tool and waits for its result, however long the person takes.
func (p *Player) call(tool, arguments string) value.Value {
	return p.finish(p.use("call_page_tool", `{"name":%q,"arguments":%s}`, tool, arguments))
}

func (p *Player) finish(result value.Value) value.Value {
	for status(result) == witness.StatusPending || status(result) == witness.StatusRunning {
		result = p.use("wait_for_call", `{"call_id":%s}`, result.Get("call_id"))
	}
	return result
}

func status(result value.Value) witness.Status { return witness.Status(result.Get("status").Str()) }
