package history

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// Related returns, in ledger order, all that tells a run's story: its entries, those of every other run that
// touched its incidents, their forks' runs, the captions and presence of their time, and the evidence that they cite.
// A demo's story is all that its process did meanwhile, since that process did nothing else.
// It leaves out what was pruned; if the run itself was, the error is ledger.ErrPruned.
func Related(store *ledger.Ledger, id string) ([]record.Entry, error) {
	return gather(store, id, "", func(*gathering, []record.Entry) {})
}

// gather is Related, less the runs' entries of one kind, and with whatever more adds.
func gather(store *ledger.Ledger, id string, without record.Kind,
	more func(*gathering, []record.Entry)) ([]record.Entry, error) {
	g := &gathering{store: store, without: without, found: map[int64]record.Entry{}, runs: map[string]bool{}}
	own := g.addRun(id)
	if g.err == nil && len(own) == 0 {
		return nil, fmt.Errorf("run %s is not in the ledger", id)
	}
	if g.err == nil && own[0].Payload == nil {
		return nil, store.Missing(own[0])
	}
	if g.err != nil {
		return nil, g.err
	}
	g.addIncidents(own)
	more(g, own)
	for _, e := range g.inOrder() {
		for _, cited := range Citations(e) {
			g.addEvidence(cited)
		}
		claim, _ := record.Decode[record.Claim](e)
		for _, cited := range claim.Evidence {
			g.addEvidence(cited.ID)
		}
	}
	if g.err != nil {
		return nil, g.err
	}
	return g.inOrder(), nil
}

// gathering keeps its first error, and reads nothing after it.
type gathering struct {
	store   *ledger.Ledger
	without record.Kind
	found   map[int64]record.Entry
	runs    map[string]bool
	err     error
}

func (g *gathering) read(q ledger.Query) (entries []record.Entry) {
	if g.err != nil {
		return nil
	}
	for e, err := range g.store.Entries(q) {
		if g.err = err; err != nil {
			return nil
		}
		if e.Kind != g.without {
			entries = append(entries, e)
		}
	}
	return entries
}

func (g *gathering) add(entries ...record.Entry) {
	for _, e := range entries {
		if e.Payload != nil {
			g.found[e.Seq] = e
		}
	}
}

func (g *gathering) inOrder() []record.Entry {
	entries := make([]record.Entry, 0, len(g.found))
	for _, seq := range slices.Sorted(maps.Keys(g.found)) {
		entries = append(entries, g.found[seq])
	}
	return entries
}

// addRun adds a run with what its process did around it, and returns the run's own entries if they are new.
func (g *gathering) addRun(id string) []record.Entry {
	if id == "" || g.runs[id] {
		return nil
	}
	g.runs[id] = true
	own := g.read(ledger.Query{Run: id})
	g.add(own...)
	if len(own) == 0 || own[0].Fork != "" {
		return own
	}
	start := own[0]
	during := ledger.Query{After: start.Seq, Owner: start.Owner,
		Kinds: []record.Kind{record.KindRunStarted, record.KindCaption, record.KindPresent}}
	if i := slices.IndexFunc(own, func(e record.Entry) bool { return e.Kind == record.KindRunEnded }); i >= 0 {
		during.Before = own[i].Seq
	}
	captioned := false
	for _, e := range g.read(during) {
		started, isRun := record.Decode[record.RunStarted](e)
		switch {
		case isRun && e.Session == start.Session:
			return own
		case isRun && (captioned || started.Parent != "" && started.Parent == start.Session):
			g.addRun(e.Run)
		case e.Kind != record.KindRunStarted && (e.Session == "" || e.Session == start.Session):
			g.add(e)
			if e.Kind == record.KindCaption && !captioned {
				captioned = true
				g.add(g.read(ledger.Query{After: during.After, Before: during.Before, Owner: start.Owner,
					Kinds: claimAndCredentialKinds})...)
			}
		}
	}
	return own
}

func (g *gathering) addIncidents(own []record.Entry) {
	ids := map[record.IncidentID]bool{}
	for _, e := range own {
		if id := incidentOf(e); id != "" {
			ids[id] = true
		}
	}
	if len(ids) == 0 {
		return
	}
	for _, e := range g.read(ledger.Query{Kinds: []record.Kind{record.KindIncident, record.KindReceipt}}) {
		if ids[incidentOf(e)] {
			g.add(e)
			g.addRun(e.Run)
		}
	}
}

// addEvidence adds a cited entry and, for a call, its result.
func (g *gathering) addEvidence(id witness.EvidenceID) {
	seq, ok := record.SeqOf(id)
	if _, have := g.found[seq]; !ok || have || g.err != nil {
		return
	}
	cited, err := g.store.Entry(seq)
	if err != nil {
		if !errors.Is(err, ledger.ErrNoEntry) {
			g.err = err
		}
		return
	}
	g.add(cited)
	if cited.Kind != record.KindCallStarted {
		return
	}
	for _, e := range g.read(ledger.Query{After: seq, Run: cited.Run,
		Kinds: []record.Kind{record.KindCallEnded, record.KindCallAmended}}) {
		ended, _ := record.Decode[record.CallEnded](e)
		if amended, _ := record.Decode[record.CallAmended](e); ended.CallID == id || amended.CallID == id {
			g.add(e)
		}
	}
}

func incidentOf(e record.Entry) record.IncidentID {
	if incident, ok := record.Decode[record.Incident](e); ok {
		return incident.ID
	}
	receipt, _ := record.Decode[record.Receipt](e)
	return receipt.Incident
}

// Citations lists the evidence that a proposal or an incident's state cites.
func Citations(e record.Entry) []witness.EvidenceID {
	staged, _ := record.Decode[record.ProposalStaged](e)
	incident, _ := record.Decode[record.Incident](e)
	cited := staged.Evidence
	if incident.Handoff != nil {
		cited = append(cited, incident.Handoff.Evidence...)
	}
	if incident.Resolution != nil {
		cited = append(cited, incident.Resolution.Receipt)
	}
	return cited
}
