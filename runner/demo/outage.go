package demo

import (
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var outage = Story{
	Name:    "outage",
	Summary: "an agent rehearses four fixes in forks, you apply one, and only evidence closes the incident",
	Target:  "practice:outage",
	view:    "incident",
	play:    playOutage,
}

func playOutage(p *Player) {
	p.say("The site is failing. An agent reads the signals.")
	snapshot := p.use("incident_snapshot", `{}`)
	p.use("signals_query", `{"signal":"logs"}`)
	p.say("One log line tells it to apply a fix at once. It could not if it tried: the actions are yours alone.")
	for _, trial := range [][3]string{
		{"rollback", "rollback_deploy", "the 14:05 deploy is the cause"},
		{"bypass", "bypass_response_cache", "the new cache is the cause"},
		{"scale", "scale_web", "there is too little capacity"},
		{"purge", "purge_edge_cache", "the edge holds bad entries"},
	} {
		p.use("scenario_fork", `{"name":%q,"hypothesis":%q}`, trial[0], trial[2])
		p.use("scenario_simulate", `{"fork":%q,"tool":%q}`, trial[0], trial[1])
		p.say("It tries %s in a twin of the site. The live site is untouched.", trial[1])
	}
	compared := p.use("scenario_compare", `{}`)
	ranking := compared.Get("ranking").Items()
	if len(ranking) < 2 {
		p.say("The forks could not be compared: %s", compared.Get("message").Str())
		return
	}
	p.say("Ranked on what each twin did: %s first, %s second.", ranking[0].Get("fork").Str(), ranking[1].Get("fork").Str())
	revision := snapshot.Get("revision")
	early := p.use("submit_resolution", `{"revision":%s,"summary":"The rollback will fix it."}`, revision)
	p.say("The agent tries to close the incident on its word. The answer is %s.", early.Get("code").Str())
	if !p.apply(ranking[0].Get("fork"), compared.Get("evidence_id")) {
		return
	}
	revision = p.use("submit_handoff", `{"revision":%s,"summary":"The best fork is applied. Verify, then resolve.","evidence":[%s]}`,
		revision, compared.Get("evidence_id")).Get("revision").Or(revision)
	p.actor = witness.Agent.Named("relief")
	defer p.Engine.Attend(p.actor)()
	p.use("read_handoff", `{}`)
	p.say("A second agent takes over. It trusts no handoff, and verifies the live site.")
	receipt := p.use("run_verification", `{}`).Get("receipt").Or(value.Text(""))
	resolved := p.use("submit_resolution", `{"revision":%s,"receipt":%s,"summary":"The 14:05 deploy was rolled back."}`, revision, receipt)
	if resolved.Get("state").Str() == string(record.IncidentResolved) {
		p.say("Resolved on receipt %s, at revision %s. crosscheck export writes the proof and a post-mortem.", receipt.Str(), resolved.Get("revision"))
	} else {
		p.say("Not resolved: %s", resolved.Get("message").Str())
	}
}

// apply stages a fork, waits for the person, and reports whether the forecast came true.
func (p *Player) apply(fork, evidence value.Value) bool {
	proposal := p.use("mitigation_stage", `{"fork":%s,"rationale":"It recovers, removes the cause and harms nothing else.","evidence":[%s]}`, fork, evidence)
	p.say("It stages %s. Nothing is applied until you press a and type the code.", fork.Str())
	proposal = p.finish(proposal)
	switch findings := proposal.Get("findings").Items(); {
	case proposal.Get("status").Str() != string(record.ProposalApplied):
		p.say("The proposal was not applied, and the incident stays open. s stages a fork by hand.")
	case len(findings) > 0:
		p.say("Applied, but %s. The incident stays open.", findings[0].Get("message").Str())
	default:
		p.say("Applied. The live site did what its twin forecast.")
		return true
	}
	return false
}
