package claims

import (
	"context"
	"sync"

	"crosscheck/witness"
)

// openRequests can cancel the approval request of each claim or draft, so that each has at most one open.
type openRequests struct {
	mu    sync.Mutex
	stops map[witness.EvidenceID]*context.CancelFunc
}

// begin takes the place of any earlier request about id. The request is to be made under the context that it returns.
func (a *openRequests) begin(ctx context.Context, id witness.EvidenceID) (_ context.Context, done func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if stop := a.stops[id]; stop != nil {
		(*stop)()
	}
	return a.add(ctx, id)
}

// beginIfFree is begin for an agent. It replaces no request, since an operator may be reading it.
func (a *openRequests) beginIfFree(id witness.EvidenceID) (ctx context.Context, done func(), began bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if began = a.stops[id] == nil && len(a.stops) < MaxAsked; began {
		ctx, done = a.add(context.Background(), id)
	}
	return ctx, done, began
}

func (a *openRequests) add(ctx context.Context, id witness.EvidenceID) (context.Context, func()) {
	ctx, stop := context.WithCancel(ctx)
	if a.stops == nil {
		a.stops = map[witness.EvidenceID]*context.CancelFunc{}
	}
	a.stops[id] = &stop
	return ctx, func() {
		stop()
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.stops[id] == &stop {
			delete(a.stops, id)
		}
	}
}

func (a *openRequests) withdraw(id witness.EvidenceID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if stop := a.stops[id]; stop != nil {
		(*stop)()
	}
}
