package cli

import (
	"time"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/runner/httpapi"
	"crosscheck/tui/console"
)

// takeHome gives a console the two files that export writes. downloads may be nil.
func takeHome(book *ledger.Ledger, downloads *httpapi.Server) console.TakeHome {
	home := console.TakeHome{Export: func(run string) (report, bundle console.File, err error) {
		proof, err := history.Proof(book, run, "", time.Now())
		if err != nil {
			return report, bundle, err
		}
		text, _ := proof.Attachment(history.PostMortem)
		name := "crosscheck-" + run
		return console.File{Name: name + ".md", Content: []byte(text)}, console.File{Name: name + ".json", Content: proof.Bytes()}, nil
	}}
	if downloads != nil {
		home.Link, home.LinkLifetime = downloads.Offer, httpapi.LinkLifetime
	}
	return home
}
