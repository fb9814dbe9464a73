package demo

import (
	"crosscheck/witness"
	"crosscheck/witness/admission"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var claims = Story{
	Name:    "claims",
	Summary: "an agent proposes what it learned, you ask for changes and admit the revision, and only that reaches the next agent",
	Target:  "practice:outage",
	view:    "review",
	play:    playClaims,
}

func playClaims(p *Player) {
	// A scope of its own keeps one showing apart from the last, and from real knowledge.
	scope := "demo/" + p.Session
	p.say("During an outage, an agent tries purging the edge cache in a twin.")
	p.use("scenario_fork", `{"name":"purge"}`)
	evidence := p.use("scenario_simulate", `{"fork":"purge","tool":"purge_edge_cache"}`).Get("evidence_id").Or(value.Text(""))
	first := p.use("propose_claim", `{"statement":"Purging a cache never helps with anything.","scope":%q,"evidence":[%s]}`, scope, evidence).Get("claim_id")
	p.say("It proposes a claim that goes far beyond its evidence. Press r to request changes.")
	standing := first
	if p.awaitRuling(first) == admission.NeedsRevision {
		p.say("The agent reads your note and revises. The first claim never changes: the revision is a new one.")
		standing = p.use("propose_claim", `{"statement":"Purging the edge cache does not end this outage: errors dip, then come back.",
			"scope":%q,"evidence":[{"id":%s,"quote":"\"recovered\":false"}],"revises":%s}`, scope, evidence, first).Get("claim_id")
		p.use("open_review", `{"claim_id":%s}`, standing)
		p.say("Its evidence is a forecast that Crosscheck witnessed. Press a, and type the code to admit it.")
		p.awaitRuling(standing)
	}
	p.actor = witness.Agent.Named("next")
	defer p.Engine.Attend(p.actor)()
	context := p.use("get_current_context", `{"scope":%q,"task":"the next outage"}`, scope)
	if known := context.Get("claims").Items(); len(known) > 0 {
		p.say("A second agent gets only %s: %s Withheld, without their text: %d.", known[0].Get("id").Str(), known[0].Get("statement"), context.Get("withheld").Len())
	} else {
		p.say("A second agent gets nothing: you admitted nothing, so %s reaches it only as an id and a reason.", standing.Str())
	}
}

// awaitRuling waits until the person has done something with a claim.
func (p *Player) awaitRuling(claim value.Value) admission.State {
	for after := int64(0); ; {
		entries, err := p.Engine.Follow(p.ctx, after)
		if err != nil {
			return ""
		}
		for _, entry := range entries {
			after = entry.Seq
			if ruled, ok := record.Decode[record.Reviewed](entry); ok && string(ruled.ClaimID) == claim.Str() {
				return admission.State(p.use("get_review_state", `{"claim_id":%s}`, claim).Get("state").Str())
			}
		}
	}
}
