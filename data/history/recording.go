package history

import (
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/witness/record"
)

// claimAndCredentialKinds are what the Review and Admin tabs show.
var claimAndCredentialKinds = slices.Concat(record.ClaimKinds,
	[]record.Kind{record.KindIssued, record.KindRevoked, record.KindRestored})

// Recording is Related, with what the console's other tabs had to show: the claims, policy and credentials up to the
// run's end, and the benchmark that it was a trial of. Those are the ledger's rather than the run's, so a proof
// leaves them out.
func Recording(store *ledger.Ledger, id string) ([]record.Entry, error) {
	return gather(store, id, "", func(g *gathering, own []record.Entry) {
		last := own[len(own)-1]
		g.add(g.read(ledger.Query{Before: last.Seq, Kinds: claimAndCredentialKinds})...)
		trials := g.read(ledger.Query{Owner: last.Owner,
			Kinds: []record.Kind{record.KindBenchmarkStarted, record.KindTrialEnded}})
		g.add(trials[:1+slices.IndexFunc(trials, func(e record.Entry) bool {
			ended, _ := record.Decode[record.TrialEnded](e)
			return ended.RunID == id
		})]...)
	})
}
