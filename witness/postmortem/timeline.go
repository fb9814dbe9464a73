package postmortem

import (
	"time"

	"crosscheck/witness"
	"crosscheck/witness/board"
	md "crosscheck/witness/markdown"
	"crosscheck/witness/record"
)

func (w *writer) timeline() {
	w.section("Timeline")
	w.Paragraph("A site time marked ≥ is the last reading of the site's clock before the event.")
	var rows [][]md.Inline
	clocks := map[string]time.Time{}
	// A tool's use is recorded after what it did, so it gets a row only if its agent has had none since the last use.
	told := map[witness.Actor]bool{}
	for _, e := range w.steps() {
		site := md.Text("unknown")
		if at := siteTime(e); !at.IsZero() {
			clocks[e.Run], site = at, md.Text(at.UTC().Format(time.TimeOnly))
		} else if at := clocks[e.Run]; !at.IsZero() {
			site = md.Format("≥ %s", md.Text(at.UTC().Format(time.TimeOnly)))
		}
		if acted, ok := record.Decode[record.AgentActed](e); ok && acted.Code == "" && told[e.Actor] {
			told[e.Actor] = false
			continue
		}
		if what := w.event(e); what != (md.Inline{}) {
			told[e.Actor] = e.Kind != record.KindAgentActed
			rows = append(rows, []md.Inline{moment(e.Time), site, md.Code(e.Actor), what, md.Code(e.ID())})
		}
	}
	w.Table([]string{"Recorded", "Site time", "Who", "What", "Evidence"}, rows)
}

// steps leaves out what went on beside the incident: credentials, claims, their policy, and other toolsets.
func (w *writer) steps() (steps []record.Entry) {
	end, aside := latestState(all[record.Incident](w.entries)), map[witness.EvidenceID]bool{}
	for _, e := range w.entries {
		opened, _ := record.Decode[record.RequestOpened](e)
		closed, _ := record.Decode[record.RequestClosed](e)
		acted, isTool := record.Decode[record.AgentActed](e)
		switch {
		case end.is.Status == record.IncidentResolved && e.Seq > end.Seq:
			return steps
		case opened.About == record.RequestChange:
			aside[e.ID()] = true
		case !aside[closed.RequestID] && (!isTool || board.IsIncidentTool(acted.Tool)):
			steps = append(steps, e)
		}
	}
	return steps
}

// siteTime is the site's clock as e read it, or zero.
func siteTime(e record.Entry) time.Time {
	if signals, ok := record.Decode[record.Signals](e); ok && signals.Gaps["clock"] == "" {
		return signals.Now
	}
	if ended, ok := record.Decode[record.ProposalEnded](e); ok {
		return ended.At
	}
	receipt, _ := record.Decode[record.Receipt](e)
	return receipt.To
}

func say[P record.Payload](e record.Entry, words func(P) md.Inline) md.Inline {
	if payload, ok := record.Decode[P](e); ok {
		return words(payload)
	}
	return md.Inline{}
}

// event says what e was, or nothing for an entry that is no step of the story.
func (w *writer) event(e record.Entry) md.Inline {
	return md.Join("",
		say(e, func(record.RunStarted) md.Inline { return md.Format("started run %s", md.Code(e.Run)) }),
		say(e, func(record.RunEnded) md.Inline { return md.Format("ended run %s", md.Code(e.Run)) }),
		say(e, func(p record.Incident) md.Inline {
			if p.Event == record.EventPolicy {
				return md.Join(": ", md.Text("set the completion policy"), policy(p.Policy))
			}
			return md.Format("**%s** the incident, at revision %s", word(p.Event), textf("%d", p.Revision))
		}),
		say(e, func(p record.AgentActed) md.Inline {
			if p.Code != "" {
				return md.Join(": ", md.Format("%s was **refused** with %s", literal(p.Tool), md.Code(p.Code)), literal(p.Message))
			}
			return md.Format("used %s", literal(p.Tool))
		}),
		say(e, func(p record.CallStarted) md.Inline {
			result := md.Text("no result recorded")
			if run := w.board.Run(e.Run); run != nil {
				result = status(run.Call(e.ID()))
			}
			return md.Format("called %s: %s", call(p.ToolCall), result)
		}),
		say(e, func(p record.RequestOpened) md.Inline {
			return md.Format("asked for approval of %s", brief((&board.Request{RequestOpened: p}).Subject()))
		}),
		say(e, func(p record.RequestClosed) md.Inline {
			if p.Reason != "" {
				return md.Format("request %s: **%s**: %s", md.Code(p.RequestID), word(p.Decision), brief(p.Reason))
			}
			return md.Format("request %s: **%s**", md.Code(p.RequestID), word(p.Decision))
		}),
		say(e, func(p record.ToolAllowed) md.Inline {
			if p.Allowed {
				return md.Format("allowed agents %s", literal(p.Tool))
			}
			return md.Format("no longer allowed agents %s", literal(p.Tool))
		}),
		say(e, func(p record.Receipt) md.Inline { return md.Format("verification **%s**", passed(p)) }),
		say(e, func(p record.Noted) md.Inline { return md.Join(": ", word(p.Severity), brief(p.Text)) }),
		rehearsalEvent(e),
	)
}

func rehearsalEvent(e record.Entry) md.Inline {
	return md.Join("",
		say(e, func(p record.ForkOpened) md.Inline {
			return md.Format("opened the %s fork %s", word(p.Mode), literal(p.Name))
		}),
		say(e, func(p record.ForkActed) md.Inline {
			return md.Format("in %s, tried %s", literal(p.Name), calls(p.Calls))
		}),
		say(e, func(p record.Forecast) md.Inline {
			return md.Format("forecast for %s: %s", or(literal(p.Name), "doing nothing"), outcome(p.Outcome))
		}),
		say(e, func(p record.Compared) md.Inline {
			return md.Join(": ", md.Text("ranked the forks"), md.Join(", ", each(p.Ranking, func(r record.Ranked) md.Inline { return literal(r.Fork) })...))
		}),
		say(e, func(p record.ProposalStaged) md.Inline { return md.Format("proposed %s", calls(p.Calls)) }),
		say(e, func(p record.ProposalEnded) md.Inline {
			return md.Format("proposal %s was **%s**", md.Code(p.ProposalID), word(p.Status))
		}),
		say(e, func(p record.ProposalWatched) md.Inline {
			return md.Format("the live site after %s: %s", md.Code(p.ProposalID), outcome(p.Observed))
		}),
	)
}
