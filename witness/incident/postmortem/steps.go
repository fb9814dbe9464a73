package postmortem

import (
	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

// steps leaves out what went on beside the incident: credentials, claims, their policy, and other toolsets.
func (w *writer) steps() (steps []record.Entry) {
	aside := map[witness.EvidenceID]bool{}
	for _, e := range w.entries {
		opened, _ := record.Decode[record.RequestOpened](e)
		closed, _ := record.Decode[record.RequestClosed](e)
		acted, isTool := record.Decode[record.AgentActed](e)
		switch {
		case opened.About == record.RequestChange:
			aside[e.ID()] = true
		case !aside[closed.RequestID] && (!isTool || board.IsIncidentTool(acted.Tool)):
			steps = append(steps, e)
		}
	}
	return steps
}

func say[P record.Payload](e record.Entry, words func(P) md.Inline) md.Inline {
	if payload, ok := record.Decode[P](e); ok {
		return words(payload)
	}
	return md.Inline{}
}

// event says what e was, or nothing for an entry that is no step of the work.
func (w *writer) event(e record.Entry) md.Inline {
	return md.Join("",
		say(e, func(record.RunEnded) md.Inline { return md.Format("ended run %s", md.Code(e.Run)) }),
		say(e, func(p record.Incident) md.Inline {
			if p.Event == record.EventPolicy {
				return md.Join(": ", md.Text("set the completion policy"), policy(p.Policy))
			}
			return md.Format("**%s** the incident, at revision %s", word(p.Event), textf("%d", p.Revision))
		}),
		say(e, func(p record.AgentActed) md.Inline {
			if p.Code != "" {
				return md.Join(": ", md.Format("%s was **refused** with %s", literal(p.Tool), md.Code(p.Code)),
					literal(p.Message))
			}
			return md.Format("used %s", literal(p.Tool))
		}),
		say(e, func(p record.CallStarted) md.Inline {
			if w.isProposed(e.ID()) {
				return md.Inline{}
			}
			result := md.Text("no result recorded")
			if run := w.board.Run(e.Run); run != nil {
				result = status(run.Call(e.ID()))
			}
			return md.Format("called %s: %s", call(p.ToolCall), result)
		}),
		say(e, func(p record.RequestOpened) md.Inline {
			return md.Format("asked for approval of %s", brief((&board.Request{RequestOpened: p}).Subject()))
		}),
		say(e, func(p record.ToolAllowed) md.Inline {
			if p.Allowed {
				return md.Format("allowed agents %s", literal(p.Tool))
			}
			return md.Format("no longer allowed agents %s", literal(p.Tool))
		}),
		say(e, func(p record.Noted) md.Inline { return md.Join(": ", word(p.Severity), brief(p.Text)) }),
		w.rehearsalEvent(e),
	)
}

func (w *writer) rehearsalEvent(e record.Entry) md.Inline {
	return md.Join("",
		say(e, func(p record.ForkOpened) md.Inline {
			return md.Format("opened the %s fork %s", word(p.Mode), w.forkName(p.Name, e.ID()))
		}),
		say(e, func(p record.ForkActed) md.Inline {
			return md.Format("in %s, tried %s", w.forkName(p.Name, e.ID()), calls(p.Calls))
		}),
		say(e, func(p record.Forecast) md.Inline {
			return md.Format("forecast for %s: %s", or(w.forkName(p.Name, e.ID()), "doing nothing"), outcome(p.Outcome))
		}),
		say(e, func(p record.Compared) md.Inline {
			names := each(p.Ranking, func(r record.Ranked) md.Inline { return w.forkName(r.Fork, e.ID()) })
			return md.Join(": ", md.Text("ranked the forks"), md.Join(", ", names...))
		}),
		say(e, func(p record.ProposalEnded) md.Inline {
			return md.Format("proposal %s was **%s**", md.Code(p.ProposalID), word(p.Status))
		}),
		say(e, func(p record.ProposalWatched) md.Inline {
			return md.Format("the live site after %s: %s", md.Code(p.ProposalID), outcome(p.Observed))
		}),
	)
}

// otherSteps lists the work that the timeline leaves out: reading, rehearsing, asking and being refused.
func (w *writer) otherSteps() {
	var rows [][]md.Inline
	// A tool's use is recorded after what it did, so it gets a row only if its agent has had none since the last use.
	told := map[witness.Actor]bool{}
	for _, e := range w.steps() {
		if acted, ok := record.Decode[record.AgentActed](e); ok && acted.Code == "" && told[e.Actor] {
			told[e.Actor] = false
		} else if w.milestone(e) != (md.Inline{}) {
			told[e.Actor] = true
		} else if what := w.event(e); what != (md.Inline{}) {
			told[e.Actor] = e.Kind != record.KindAgentActed
			rows = append(rows, []md.Inline{w.at(w.clock.of(e).at), md.Code(e.Actor), what, md.Code(e.ID())})
		}
	}
	if rows != nil {
		w.section("Other steps")
		w.Table([]string{"Time", "Who", "What", "Evidence"}, rows)
	}
}
