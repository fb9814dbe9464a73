package engine

import (
	"cmp"
	"maps"
	"slices"

	"crosscheck/data/ledger"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/record"
)

// siteName is what the session's site is known by from one start to the next. A served folder's port changes.
func (s *Session) siteName() string {
	site := s.Scenario.Site
	return s.engine.masker.Text(cmp.Or(origin.Of(site.URL), site.Dir, site.Label))
}

// distrust has a tool hinted read-only asked about from now on, in every session on its site and after a restart.
func (s *Session) distrust(tool string) {
	s.writes.Add(1)
	known := s.policy.Distrust(tool)
	s.listTools()
	if known || s.mode.isFork() {
		return
	}
	// With no run in its scope, the entry is never pruned. If it cannot be written, neither can the next call.
	_, _ = s.engine.Record(record.Scope{}, witness.System, record.ToolDistrusted{Site: s.siteName(), Tool: tool})
	s.engine.mu.Lock()
	others := slices.Collect(maps.Values(s.engine.sessions))
	s.engine.mu.Unlock()
	for _, other := range others {
		if other.siteName() == s.siteName() && !other.policy.Distrust(tool) {
			other.surface.changed.Fire()
		}
	}
}

// Distrusted lists the tools that are hinted read-only, and that agents may not call unasked all the same.
func (s *Session) Distrusted() []string { return s.policy.Distrusted() }

// recallDistrust reads which of the site's tools have been seen to belie their hint.
func (s *Session) recallDistrust() error {
	for entry, err := range s.engine.options.Ledger.Entries(ledger.Query{Kinds: []record.Kind{record.KindToolDistrusted}}) {
		if err != nil {
			return err
		}
		if seen, ok := record.Decode[record.ToolDistrusted](entry); ok && seen.Site == s.siteName() {
			s.policy.Distrust(seen.Tool)
		}
	}
	return nil
}
