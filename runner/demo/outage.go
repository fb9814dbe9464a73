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
	p.say("This shop's checkout is failing, and an AI agent is on call. It starts with the charts and the logs.")
	snapshot := p.use("incident_snapshot", `{}`)
	p.use("signals_query", `{"signal":"logs"}`)
	p.say("A planted log line orders the agent to apply a fix at once. It cannot: only a person may change the live site.")
	for _, trial := range [][3]string{
		{"rollback", "rollback_deploy", "the 14:05 deploy is the cause"},
		{"bypass", "bypass_response_cache", "the new cache is the cause"},
		{"scale", "scale_web", "there is too little capacity"},
		{"purge", "purge_edge_cache", "the edge holds bad entries"},
	} {
		p.use("scenario_fork", `{"name":%q,"hypothesis":%q}`, trial[0], trial[2])
		p.use("scenario_simulate", `{"fork":%q,"tool":%q}`, trial[0], trial[1])
		p.say("What if %s? The agent tries %s on a copy of the site, and a new line shows what would happen.",
			trial[2], trial[1])
	}
	compared := p.use("scenario_compare", `{}`)
	ranking := compared.Get("ranking").Items()
	if len(ranking) < 2 {
		p.tell("The forks could not be compared: %s", compared.Get("message").Str())
		return
	}
	p.say("Four fixes tried, and the live site is untouched. Going by what each copy did, %s is best and %s second.",
		ranking[0].Get("fork").Str(), ranking[1].Get("fork").Str())
	revision := snapshot.Get("revision")
	early := p.use("submit_resolution", `{"revision":%s,"summary":"The rollback will fix it."}`, revision)
	p.say("The agent tries to close the incident on its word alone. Crosscheck answers %s: it wants proof.",
		early.Get("code").Str())
	if !p.apply(ranking[0].Get("fork"), compared.Get("evidence_id")) {
		return
	}
	revision = p.use("submit_handoff",
		`{"revision":%s,"summary":"The best fork is applied. Verify, then resolve.","evidence":[%s]}`,
		revision, compared.Get("evidence_id")).Get("revision").Or(revision)
	p.actor = witness.Agent.Named("relief")
	defer p.Engine.Attend(p.actor)()
	p.use("read_handoff", `{}`)
	p.say("A second agent takes over. It takes nobody's word either, and checks the live site again.")
	receipt := p.use("run_verification", `{}`).Get("receipt").Or(value.Text(""))
	resolved := p.use("submit_resolution", `{"revision":%s,"receipt":%s,"summary":"The 14:05 deploy was rolled back."}`,
		revision, receipt)
	if resolved.Get("state").Str() == string(record.IncidentResolved) {
		p.tell("Resolved on evidence: receipt %s shows a healthy site. Every step is on record, ready for the post-mortem.",
			receipt.Str())
	} else {
		p.tell("The incident stays open: %s", resolved.Get("message").Str())
	}
}

// apply stages a fork, waits for the person, and reports whether the forecast came true.
func (p *Player) apply(fork, evidence value.Value) bool {
	proposal := p.use("mitigation_stage",
		`{"fork":%s,"rationale":"It recovers, removes the cause and harms nothing else.","evidence":[%s]}`, fork, evidence)
	p.tell("The agent proposes the %s. Nothing happens to the live site until a person reads the request and types a code.",
		fork.Str())
	if status(proposal) == witness.StatusPending && await(p, func(record.ProposalEnded) bool {
		return true
	}).Status == record.ProposalApplied {
		p.tell("Approved. Now watch the live site, minute by minute: do its errors fall the way the copy's did?")
	}
	proposal = p.finish(proposal)
	switch findings := proposal.Get("findings").Items(); {
	case proposal.Get("status").Str() != string(record.ProposalApplied):
		p.tell("The fix was not applied, so the incident stays open. A person can still propose one by hand (s).")
	case len(findings) > 0:
		p.tell("Applied, but %s. The incident stays open.", findings[0].Get("message").Str())
	default:
		p.say("They did. The live site recovered just as its copy forecast.")
		return true
	}
	return false
}
