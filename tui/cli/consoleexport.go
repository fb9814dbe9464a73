package cli

import (
	"fmt"
	"os"
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/server/httpapi"
	"crosscheck/tui/console"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// newExporter gives a console the two files that export writes. downloads may be nil.
func newExporter(store *ledger.Ledger, downloads *httpapi.Server) console.Exporter {
	exporter := console.Exporter{Export: func(run string, incident record.IncidentID) (report, bundle console.File, err error) {
		proof, err := history.Proof(store, run, incident, time.Now())
		if err != nil {
			return report, bundle, err
		}
		text, _ := proof.Attachment(history.PostMortem)
		name := "crosscheck-" + exportName(run, incident)
		return console.File{Name: name + ".md", Content: []byte(text)}, console.File{Name: name + ".json",
			Content: proof.Bytes()}, nil
	}}
	if downloads != nil {
		exporter.Link, exporter.LinkLifetime = downloads.Offer, httpapi.LinkLifetime
	}
	return exporter
}

// localExporter can also save them in the working folder, which only a console on this machine may.
func localExporter(store *ledger.Ledger) console.Exporter {
	exporter := newExporter(store, nil)
	exporter.Save = func(run string, incident record.IncidentID) (report, bundle string, err error) {
		folder, err := os.Getwd()
		if err != nil {
			return "", "", err
		}
		done, err := export(store, []string{run}, incident, folder)
		if err != nil {
			return "", "", problem.New(fmt.Errorf("nothing was saved: %s", err.Error()),
				"crosscheck export "+run+" --out FOLDER saves them elsewhere")
		}
		return done.PostMortem, done.Bundle, nil
	}
	return exporter
}
