package incident

import (
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
)

// stepKinds are the entries that the progress strip is derived from.
var stepKinds = []record.Kind{record.KindRunStarted, record.KindIncident, record.KindAgentActed, record.KindForkOpened,
	record.KindForkActed, record.KindCompared, record.KindProposalStaged, record.KindProposalEnded}

// stepsTaken names the steps that any run of an incident has taken since it was last opened.
func stepsTaken(entries ledger.Reader, incident record.Incident) (steps []string, err error) {
	var runs []string
	for entry, err := range entries.Entries(ledger.Query{Kinds: []record.Kind{record.KindIncident}}) {
		if err != nil {
			return nil, err
		}
		if state, _ := record.Decode[record.Incident](entry); state.ID == incident.ID && entry.Run != "" &&
			!slices.Contains(runs, entry.Run) {
			runs = append(runs, entry.Run)
		}
	}
	for _, run := range runs {
		folded := board.NewLive()
		for entry, err := range entries.Entries(ledger.Query{Run: run, Kinds: stepKinds}) {
			if err != nil {
				return nil, err
			}
			folded.Apply(entry)
		}
		told := folded.Run(run)
		if told == nil || told.Incident == nil || told.Incident.ID != incident.ID ||
			told.Incident.ReopenedAfter != incident.ReopenedAfter {
			continue
		}
		for _, stage := range told.Progress() {
			if stage.Done && !slices.Contains(steps, stage.Name) {
				steps = append(steps, stage.Name)
			}
		}
	}
	return steps, nil
}
