package audit

import (
	"time"

	"crosscheck/data/bundle"
	"crosscheck/data/ledger"
	"crosscheck/witness/audit"
	"crosscheck/witness/record"
)

// ReportText names the attachment that holds the readable report.
const ReportText = "report.txt"

// Sign returns a signed bundle of a report's text and its run's entries, the recorded report among them.
func Sign(db *ledger.Ledger, report audit.Report) (*bundle.Signed, error) {
	var entries []record.Entry
	for entry, err := range db.Entries(ledger.Query{Run: report.RunID}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	chain, err := db.Excerpt(entries)
	if err != nil {
		return nil, err
	}
	key, err := db.Key()
	if err != nil {
		return nil, err
	}
	return bundle.Sign(bundle.Bundle{Header: bundle.Header{Use: bundle.Audit, Subject: report.RunID,
		Created: report.Started.Truncate(time.Second)},
		Chain: chain, Attachments: []bundle.Attachment{{Name: ReportText, Text: report.Text()}}}, key)
}

// readReports reads the latest reports, the newest first, or with a run's id just that one. Pruned ones are left out.
func readReports(db ledger.Reader, run string, limit int) (reports []audit.Report, err error) {
	for entry, err := range db.Entries(ledger.Query{Kinds: []record.Kind{record.KindAudited}, Run: run,
		Newest: true, Limit: limit}) {
		if err != nil {
			return nil, err
		}
		if audited, ok := record.Decode[record.Audited](entry); ok {
			reports = append(reports, audited.Report)
		}
	}
	return reports, nil
}
