package replay

import (
	"slices"

	"crosscheck/witness/record"
)

// work lists the kinds of entry which show that a run did something about an open incident.
var work = []record.Kind{record.KindForkOpened, record.KindProposalStaged, record.KindReceipt}

// Story drops the runs after the named one that only resumed its incident, so that a replay ends where the story does.
func Story(entries []record.Entry, run string) []record.Entry {
	end, resolved := 0, false
	for i, e := range entries {
		state, isState := record.Decode[record.Incident](e)
		if isState {
			resolved = state.Status == record.IncidentResolved
		}
		if e.Run == run || isState && state.Event != record.EventResumed || !resolved && slices.Contains(work, e.Kind) {
			end = i
		}
	}
	for i := end + 1; i < len(entries); i++ {
		if started, ok := record.Decode[record.RunStarted](entries[i]); ok && started.Parent == "" {
			return entries[:i]
		}
	}
	return entries
}
