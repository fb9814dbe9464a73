//go:build linux

package boxtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"crosscheck/runner/engine/wake"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// call is what someone knows of one call. Its status is empty until it has ended.
type call struct {
	order, actor, status string
	sent                 int
	approved             bool
}

// load is agents who place orders, and remember every answer.
type load struct {
	answered wake.Signal

	mu sync.Mutex
	// acknowledged holds the last that was said of each call id.
	acknowledged map[string]call
	orders, done int
}

func newLoad() *load { return &load{acknowledged: map[string]call{}} }

func (l *load) finished() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.done
}

// place makes one call with an order of its own, and follows it to its end.
func (l *load) place(ctx context.Context, a agent, name, tool string) error {
	l.mu.Lock()
	l.orders++
	order := fmt.Sprintf("%s-%d", tool, l.orders)
	l.mu.Unlock()
	result, err := a.try(ctx, "call_page_tool", ordering(tool, order))
	for ; err == nil; result, err = a.try(ctx, "wait_for_call", waitingFor(result)) {
		if l.note(result, call{order: order, actor: "agent:" + name}); !isOpen(result) {
			break
		}
	}
	if err == nil && result.Get("status").Str() != "ok" {
		return fmt.Errorf("%w: %s", errNotOK, result)
	}
	return err
}

var errNotOK = errors.New("a call did not end ok")

func (l *load) note(result value.Value, c call) {
	defer l.answered.Fire()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !isOpen(result) {
		c.status = result.Get("status").Str()
		l.done++
	}
	l.acknowledged[result.Get("call_id").Str()] = c
}

// work connects as an agent, places some orders in the shop and leaves.
func (l *load) work(ctx context.Context, s *server, name string, orders int, more func() bool) error {
	a, err := s.connect(ctx, name, "shop")
	if err != nil {
		return err
	}
	defer a.Close()
	for i := 0; i < orders && err == nil && more(); i++ {
		err = l.place(ctx, a, name, "add")
	}
	return err
}

// calls reads each call from the ledger, by its id.
func (b *box) calls() map[string]call {
	calls, asked := map[string]call{}, map[string]string{}
	for _, e := range b.entries(record.KindCallStarted, record.KindCallSent, record.KindCallEnded,
		record.KindRequestOpened, record.KindRequestClosed) {
		change := func(id string, apply func(*call)) {
			if c, known := calls[id]; known {
				apply(&c)
				calls[id] = c
			}
		}
		if p, ok := record.Decode[record.CallStarted](e); ok {
			c := call{order: p.Arguments.Get("order").Str(), actor: string(e.Actor)}
			if !p.Held {
				c.sent++
			}
			calls[string(e.ID())] = c
		} else if p, ok := record.Decode[record.CallSent](e); ok {
			change(string(p.CallID), func(c *call) { c.sent++ })
		} else if p, ok := record.Decode[record.CallEnded](e); ok {
			change(string(p.CallID), func(c *call) { c.status = string(p.Status) })
		} else if p, ok := record.Decode[record.RequestOpened](e); ok {
			asked[string(e.ID())] = string(p.CallID)
		} else if p, ok := record.Decode[record.RequestClosed](e); ok {
			change(asked[string(p.RequestID)], func(c *call) { c.approved = p.Decision == record.Approved })
		}
	}
	return calls
}

// audit holds three accounts against each other: the agents', the ledger's and the site's.
func (l *load) audit(t *testing.T, b *box) {
	t.Helper()
	recorded, arrived := b.calls(), b.site.counts()
	for id, told := range l.acknowledged {
		if c := recorded[id]; c.order != told.order || c.actor != told.actor || told.status != "" && c.status != told.status {
			t.Errorf("%s was acknowledged as %+v, and is recorded as %+v", id, told, c)
		}
	}
	byOrder, open := map[string]call{}, 0
	for id, c := range recorded {
		if _, twice := byOrder[c.order]; twice || c.status == "ok" && arrived[c.order] == 0 {
			t.Errorf("%s is %+v, recorded twice: %t, arrived: %d", id, c, twice, arrived[c.order])
		}
		if byOrder[c.order] = c; c.status == "" {
			open++
		}
	}
	for order, times := range arrived {
		if c := byOrder[order]; times != 1 || c.sent == 0 || strings.HasPrefix(order, "pay") && !c.approved {
			t.Errorf("order %s arrived %d times, and is recorded as %+v", order, times, c)
		}
	}
	if len(l.acknowledged) == 0 {
		t.Error("nothing was acknowledged")
	}
	t.Logf("calls: %d acknowledged, %d recorded, %d cut short, %d arrived at the site; %s entries verified",
		len(l.acknowledged), len(recorded), open, len(arrived), b.verify())
}
