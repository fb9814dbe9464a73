package fork

import (
	"path/filepath"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func scenarioFile(live *engine.Session) string {
	return filepath.Join(live.Scenario.Dir, filepath.Base(live.Scenario.Source))
}

func recordTwin(live *engine.Session, vars scenarios.ForkVars, stopped bool) error {
	_, err := live.Record(witness.System,
		record.TwinProcess{Scenario: scenarioFile(live), Name: vars.ID, Port: vars.Port, Stopped: stopped})
	return err
}

// StopLeftovers runs the stop command for each twin of this scenario that a killed process left. No twin starts before.
func (s *Set) StopLeftovers() {
	if twin := s.Live.Scenario.Twin; twin != nil && len(twin.Stop) > 0 {
		s.leftovers.Do(s.stopLeftovers)
	}
}

func (s *Set) stopLeftovers() {
	entries, owners := s.Live.Engine().Ledger(), map[scenarios.ForkVars]string{}
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindTwinProcess}}) {
		if err != nil {
			s.Live.Note(witness.Warning, "twins of an earlier run may still be running: "+err.Error())
			return
		}
		twin, _ := record.Decode[record.TwinProcess](entry)
		switch vars := (scenarios.ForkVars{ID: twin.Name, Port: twin.Port}); {
		case twin.Scenario != scenarioFile(s.Live):
		case twin.Stopped:
			delete(owners, vars)
		default:
			owners[vars] = entry.Owner
		}
	}
	// A stop command may go by name alone, so a name that a living process uses is left be.
	inUse := map[string]bool{}
	for vars, owner := range owners {
		inUse[vars.ID] = inUse[vars.ID] || s.Live.Engine().Alive(owner)
	}
	for vars := range owners {
		if !inUse[vars.ID] {
			runStop(s.Live, vars)
			_ = recordTwin(s.Live, vars, true) // else it is stopped once more after a restart
		}
	}
}
