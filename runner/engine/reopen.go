package engine

import (
	"context"
	"sync"
	"time"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// KeepAlive opens these live sessions again whenever their tab or the browser dies, until ctx ends or stop is called.
func (e *Engine) KeepAlive(ctx context.Context, ids ...string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var keepers sync.WaitGroup
	for _, id := range ids {
		e.setReopening(id, false)
		keepers.Go(func() {
			e.keepAlive(ctx, id)
			e.mu.Lock()
			delete(e.reopening, id)
			e.mu.Unlock()
			e.sessionsChanged.Fire()
		})
	}
	return func() {
		cancel()
		keepers.Wait()
	}
}

func (e *Engine) setReopening(id string, now bool) {
	e.mu.Lock()
	e.reopening[id] = now
	e.mu.Unlock()
	e.sessionsChanged.Fire()
}

func (e *Engine) keepAlive(ctx context.Context, id string) {
	const firstPause, longestPause = 100 * time.Millisecond, 30 * time.Second
	for pause := firstPause; ctx.Err() == nil; {
		changed := e.sessionsChanged.Next()
		s, err := e.Session(id)
		if err != nil || s.tab.failure() == nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		// A page that crashes as it loads must not keep the machine busy.
		if time.Since(s.created) > longestPause {
			pause = firstPause
		}
		if !wake.Sleep(ctx, pause) {
			return
		}
		pause = min(2*pause, longestPause)
		// An operator may have reset it meanwhile.
		if current, _ := e.Session(id); current == s {
			e.reopen(ctx, s)
		}
	}
}

func (e *Engine) reopen(ctx context.Context, failed *Session) {
	id := failed.Scope.Session
	e.setReopening(id, true)
	defer e.setReopening(id, false)
	text := "session " + id + " had failed (" + failed.tab.failure().Error() + "), and was restarted"
	if !failed.usesProfile() {
		text += " with an empty browser profile"
	}
	if failed.Reset(ctx, witness.System) != nil {
		return
	}
	_, _ = e.Record(record.Scope{Session: id}, witness.System, record.Noted{Severity: witness.Warning, Text: text})
	if s, err := e.Session(id); err == nil {
		s.followUps.reopened.Store(&witness.Finding{Class: witness.HarnessError, Severity: witness.Warning, Message: text})
	}
}

// AwaitSession is Session, but gives one whose page has died the time to be opened again, if it is kept alive.
func (e *Engine) AwaitSession(ctx context.Context, id string) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	for {
		changed := e.sessionsChanged.Next()
		e.mu.Lock()
		reopening, kept := e.reopening[id]
		s := e.sessions[id]
		e.mu.Unlock()
		if !kept || !reopening && (s == nil || s.tab.failure() == nil || s.tab.openErr != nil) {
			return e.Session(id)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return e.Session(id)
		}
	}
}

// FoundPageDead reports whether the call was never sent, nor put to anyone, because its page had died.
func (c *Call) FoundPageDead() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	unsent := c.published.Before == nil &&
		(c.published.Code == witness.CodeUnavailable || c.published.Code == witness.CodeCanceled)
	return unsent && !c.asked && c.withdrawn.Err() == nil && c.session.tab.page != nil && c.session.tab.page.Crashed()
}
