package board

import (
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

// IsIncidentTool reports whether one of Crosscheck's own tools works on forks or an incident.
func IsIncidentTool(name string) bool {
	family, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"incident", "signals", "scenario", "mitigation"}, family) ||
		slices.Contains([]string{"submit_handoff", "read_handoff", "run_verification", "submit_resolution"}, name)
}

// incidentGuidance names the next step of an incident.
func (r *Rehearsal) incidentGuidance(agents bool) Guidance {
	step := func(byAgent, byHand string) Guidance {
		if agents {
			return Guidance{witness.Agent, byAgent}
		}
		return Guidance{witness.Operator, byHand}
	}
	proposal := r.Proposal()
	applied := proposal != nil && proposal.Status == record.ProposalApplied
	rehearsed := r.rehearsed()
	switch {
	case len(r.Relapse()) > 0:
		return Guidance{witness.Operator, "the site is unwell again; press o to reopen the incident, or open a new one"}
	case r.sourceComesFirst():
		return r.mendSource()
	case r.Incident.Status == record.IncidentResolved:
		return Guidance{witness.Operator, Export}
	case r.Receipt != nil && r.Receipt.Passed:
		return step("call submit_resolution with receipt "+string(r.Receipt.ID), "press D to resolve the incident")
	case applied && proposal.Watched == nil && !r.Playbook.Twin:
		return Guidance{witness.System, "watching whether the site recovers"}
	case applied && proposal.Watched == nil:
		return Guidance{witness.System, "watching whether the forecast comes true"}
	case applied, proposal != nil && proposal.Status == record.ProposalUnknown:
		return step(r.afterFix(proposal))
	case !r.Progress()[0].Done && agents:
		return Guidance{witness.Agent, "read incident_snapshot and signals_query"}
	case !r.Playbook.Twin:
		return step("there is no twin: call mitigation_stage with calls", "press s to stage a fix; there is no twin to try it on")
	case slices.ContainsFunc(r.Forks, func(f *Fork) bool { return f.Watching }):
		return Guidance{witness.System, "watching the forks"}
	case !rehearsed && slices.ContainsFunc(r.Forks, func(f *Fork) bool { return !f.Closed }):
		return step("try an action with scenario_simulate", "press t to try an action in the fork")
	case !rehearsed:
		return step("try each action: scenario_fork, then scenario_simulate", "press n to rehearse a fix in a fork")
	case r.Compared == nil:
		return step("rehearse more actions, or call scenario_compare", "press m to compare the forks")
	default:
		return step("call mitigation_stage with the fork that you trust", "press s to stage the chosen fork")
	}
}
