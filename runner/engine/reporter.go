package engine

import (
	"cmp"
	"sync"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
)

// reporter makes findings ready for the ledger, and records those that are in no call's result.
type reporter struct {
	scenario *scenarios.Scenario
	life     *lifetime
	history  *history
	log      *runLog

	// strict has warnings count as critical.
	strict bool
	// stepAt has the location of the step that made a call, by the call's id.
	stepAt sync.Map
}

// add adds findings that came to light outside a call's result.
func (r *reporter) add(findings ...witness.Finding) {
	findings = r.complete(findings)
	r.history.add(nil, findings)
	r.log.tell(witness.System, record.Checked{Phase: record.PhaseCall, Findings: findings})
}

// overrun reports that the record lacks something that the page did.
func (r *reporter) overrun(message string) {
	r.life.spawn(func() {
		r.add(witness.Finding{Class: witness.ObservationUnavailable, Severity: witness.Warning, Message: message})
	})
}

// complete gives findings their places in the scenario, and makes warnings critical where the run is strict.
func (r *reporter) complete(findings []witness.Finding) []witness.Finding {
	for i, f := range findings {
		findings[i].Location = r.locate(f)
		if r.strict && f.Severity == witness.Warning {
			findings[i].Severity = witness.Critical
		}
	}
	return findings
}

// locate says where in the scenario's files to look for a finding: at its check, or else at the policy, the step or
// the tool's rule that it comes from.
func (r *reporter) locate(f witness.Finding) witness.Location {
	var step witness.Location
	if at, ok := r.stepAt.Load(f.CallID); ok {
		step, _ = at.(witness.Location)
	}
	// A step's tool may be missing in a scenario that expects calls too.
	if f.Class == witness.MissingExpectedTool {
		return cmp.Or(f.Location, step, r.scenario.Locate("expect_calls"))
	}
	var policies witness.Location
	if f.Class == witness.ObservationUnavailable && f.Path != "" {
		policies = r.scenario.Locate("policies")
	}
	return cmp.Or(f.Location, r.scenario.Locate(judge.KeysBehind(f)...), step, r.scenario.Locate("tools."+f.Tool), policies)
}
