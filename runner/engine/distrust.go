package engine

import (
	"cmp"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/record"
)

// distrustedTools remembers, for each site, the tools that were seen to write though they are hinted read-only.
type distrustedTools interface {
	distrustOn(site, tool string)
	distrustedOn(site string) ([]string, error)
}

// siteName is what the session's site is known by from one start to the next. A served folder's port changes.
func (a *access) siteName() string {
	site := a.scenario.Site
	return a.masker.Text(cmp.Or(origin.Of(site.URL), site.Dir, site.Label))
}

// distrust has a tool hinted read-only asked about from now on, in every session on its site and after a restart.
func (a *access) distrust(tool string) {
	a.writes.count.Add(1)
	known := a.policy.Distrust(tool)
	a.tools.recordList()
	if known || a.mode.isFork() {
		return
	}
	a.sites.distrustOn(a.siteName(), tool)
}

// Distrusted lists the tools that are hinted read-only, and that agents may not call unasked all the same.
func (t *Tools) Distrusted() []string { return t.policy.Distrusted() }

// recallDistrust reads which of the site's tools have been seen to write despite their hint.
func (a *access) recallDistrust() error {
	tools, err := a.sites.distrustedOn(a.siteName())
	for _, tool := range tools {
		a.policy.Distrust(tool)
	}
	return err
}

// distrustOn records that a tool is distrusted, and tells the open sessions on its site.
func (e *Engine) distrustOn(site, tool string) {
	// With no run in its scope, the entry is never pruned. If it cannot be written, neither can the next call.
	_, _ = e.Record(record.Scope{}, witness.System, record.ToolDistrusted{Site: site, Tool: tool})
	for _, s := range e.allSessions() {
		if s.access.siteName() == site && !s.policy.Distrust(tool) {
			s.tools.changed.Fire()
		}
	}
}

func (e *Engine) distrustedOn(site string) (tools []string, _ error) {
	for entry, err := range e.options.Ledger.Entries(ledger.Query{Kinds: []record.Kind{record.KindToolDistrusted}}) {
		if err != nil {
			return tools, err
		}
		if seen, ok := record.Decode[record.ToolDistrusted](entry); ok && seen.Site == site {
			tools = append(tools, seen.Tool)
		}
	}
	return tools, nil
}
