package demo

import (
	"crosscheck/witness"
	"crosscheck/witness/claims"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var claimsStory = Story{
	Name: "claims",
	Summary: "an agent proposes what it learned, you ask for changes and admit the revision, " +
		"and only that reaches the next agent",
	Target: "practice:outage",
	view:   "review",
	play:   playClaims,
}

func playClaims(p *Player) {
	// A scope of its own keeps one showing apart from the last, and from real knowledge.
	scope := "demo/" + p.Session
	p.say("Agents pass on what they learn, right or wrong. This one is about to try one fix for an outage, " +
		"and draw a lesson from it.")
	p.use("scenario_fork", `{"name":"purge"}`)
	evidence := p.use("scenario_simulate", `{"fork":"purge","tool":"purge_edge_cache"}`).Get("evidence_id").Or(value.Text(""))
	first := p.use("propose_claim", `{"statement":"Purging a cache never helps with anything.","scope":%q,"evidence":[%s]}`,
		scope, evidence).Get("claim_id")
	p.tell("One failed try, and it claims that purging never helps. No other agent hears that yet: " +
		"a person can send it back (r).")
	standing := first
	if p.awaitRuling(first) == claims.NeedsRevision {
		p.say("The agent reads the note and tries again. Its first claim stays on record, unchanged.")
		standing = p.use("propose_claim",
			`{"statement":"Purging the edge cache does not end this outage: errors dip, then come back.",
			"scope":%q,"evidence":[{"id":%s,"quote":"\"recovered\":false"}],"revises":%s}`, scope,
			evidence, first).Get("claim_id")
		p.use("open_review", `{"claim_id":%s}`, standing)
		p.tell("Now the claim says only what Crosscheck saw. It still takes a person, and a typed code, to admit it (a).")
		p.awaitRuling(standing)
	}
	p.actor = witness.Agent.Named("next")
	defer p.Engine.Attend(p.actor)()
	context := p.use("get_current_context", `{"scope":%q,"task":"the next outage"}`, scope)
	if known := context.Get("claims").Items(); len(known) > 0 {
		p.tell("The next agent learns only what a person admitted: %s", known[0].Get("statement"))
	} else {
		p.tell("Nothing was admitted, so the next agent learns nothing: not a word of claim %s reaches it.", standing.Str())
	}
}

// awaitRuling waits until the person has done something with a claim.
func (p *Player) awaitRuling(claim value.Value) claims.State {
	await(p, func(ruled record.Reviewed) bool { return string(ruled.ClaimID) == claim.Str() })
	return claims.State(p.use("get_review_state", `{"claim_id":%s}`, claim).Get("state").Str())
}
