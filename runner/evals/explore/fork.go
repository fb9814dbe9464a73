package explore

import (
	"context"

	"crosscheck/runner/agent/isolated"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// forkName is the ledger's name for the fork in which a sequence tries the tools that need approval.
const forkName = "sealed"

// openFork moves the rest of the sequence to a copy of the session that cannot reach the site.
func (p *player) openFork(ctx context.Context) error {
	original, err := p.live.Copy(ctx)
	if err != nil {
		return err
	}
	session, diverged, err := isolated.Open(ctx, p.caller(), p.live, forkName, original)
	if err != nil {
		return err
	}
	opened := record.ForkOpened{Name: forkName, Mode: record.Sealed, Session: session.Scope.Session, Diverged: diverged}
	if _, err := p.live.RecordAbout(forkName, p.caller(), opened); err != nil {
		_ = session.Stop(nil) // the ledger has just failed
		return err
	}
	p.session = session
	return nil
}

// closeFork ends the sequence's fork, if it has one. A ledger that fails here fails the run's next entry too.
func (p *player) closeFork() {
	if p.session != p.live {
		_ = p.session.Stop(nil)
		_, _ = p.live.RecordAbout(forkName, witness.System, record.ForkClosed{Name: forkName})
	}
}
