package engine

import (
	"context"
	"sync"
)

// lifetime is a context that ends when the session closes, and counts the work that the run's end must wait for.
type lifetime struct {
	context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu      sync.Mutex
	closing bool
}

func newLifetime() *lifetime {
	ctx, stop := context.WithCancel(context.Background())
	return &lifetime{Context: ctx, stop: stop}
}

// enter counts work that must end with leave. It reports false once the session is closing.
func (l *lifetime) enter() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closing {
		l.work.Add(1)
	}
	return !l.closing
}

func (l *lifetime) leave() { l.work.Done() }

// spawn runs work that the run's end waits for. It reports false once the session is closing.
func (l *lifetime) spawn(work func()) bool {
	if !l.enter() {
		return false
	}
	go func() {
		defer l.leave()
		work()
	}()
	return true
}

// limit returns a context that ends with ctx or with the session.
func (l *lifetime) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(l, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// close refuses new work, cancels the work under way and waits for it.
func (l *lifetime) close() {
	l.mu.Lock()
	l.closing = true
	l.mu.Unlock()
	l.stop()
	l.work.Wait()
}
