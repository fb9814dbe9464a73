package trials

import (
	"fmt"

	"crosscheck/witness"
	"crosscheck/witness/trials"
)

// Gate holds each scenario and agent to a least pass rate, and says where it is not met.
// Trials that do not count could have gone either way, so a group passes only if it would with all of them failed,
// and fails only if it would with all of them passed.
func Gate(b trials.Benchmark, least float64) (verdict witness.Verdict, reasons []string) {
	verdict = witness.Passed
	if len(b.Trials) < max(b.Planned, 1) {
		return witness.Inconclusive, []string{fmt.Sprintf("only %d of %d trials were made; the same command resumes",
			len(b.Trials), b.Planned)}
	}
	for _, g := range b.Groups {
		all := g.Counted + g.Errored
		switch {
		case float64(g.Passed)/float64(all) >= least:
		case float64(g.Passed+g.Errored)/float64(all) < least:
			verdict = witness.Failed
			reasons = append(reasons, shortfall(g))
		default:
			if verdict == witness.Passed {
				verdict = witness.Inconclusive
			}
			reasons = append(reasons, shortfall(g))
		}
	}
	return verdict, reasons
}

func shortfall(g trials.Group) string {
	switch {
	case g.Counted == 0:
		return fmt.Sprintf("%s has no judged trial of %s: %d errored", g.Agent, g.Scenario, g.Errored)
	case g.Errored > 0:
		return fmt.Sprintf("%s passed %d of %d judged trials of %s, and %d more errored", g.Agent,
			g.Passed, g.Counted, g.Scenario, g.Errored)
	default:
		return fmt.Sprintf("%s passed %d of %d trials of %s", g.Agent, g.Passed, g.Counted, g.Scenario)
	}
}
