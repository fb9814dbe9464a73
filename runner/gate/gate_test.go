package gate

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
)

func attended() *Gate {
	var seq atomic.Int64
	return New(func(record.Scope, witness.Actor, record.Payload) (record.Entry, error) {
		return record.Entry{Seq: seq.Add(1)}, nil
	}, true, DefaultLifetime)
}

// ask leaves a question waiting. The first one is e1.
func ask(t *testing.T, g *Gate) <-chan Ruling {
	ruled := make(chan Ruling, 1)
	go func() {
		ruling, _ := g.Ask(t.Context(), Question{})
		ruled <- ruling
	}()
	synctest.Wait()
	return ruled
}

func open(t *testing.T, d *Desk) string {
	t.Helper()
	prompt, err := d.Open("e1")
	if err != nil {
		t.Fatal(err)
	}
	return prompt.Code
}

// The clock in these tests is synctest's, so sleeping takes no time.
func TestOnlyThisDesksLiveCodeApproves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attended()
		desk, ruled := g.Desk(witness.Operator), ask(t, g)
		types := func(code string, want error) {
			t.Helper()
			if err := desk.Approve("e1", Approval{Code: code, Allow: true}); !errors.Is(err, want) {
				t.Fatalf("typing %q gives %v, want %v", code, err, want)
			}
		}
		types("", ErrCodeExpired)
		types(open(t, g.Desk(witness.Operator)), ErrCodeExpired)

		code := open(t, desk)
		types("OOOO", ErrWrongCode)
		types(code, ErrCodeExpired)

		code = open(t, desk)
		time.Sleep(CodeLifetime)
		types(code, ErrCodeExpired)

		code = open(t, desk)
		if err := desk.Leave("e1"); err != nil {
			t.Fatal(err)
		}
		types(code, ErrCodeExpired)

		types(strings.ToLower(open(t, desk)), nil)
		if ruling := <-ruled; ruling != (Ruling{Decision: record.Approved, By: witness.Operator}) {
			t.Errorf("the ruling is %+v", ruling)
		}
	})
}

func TestAnOpenPromptOutlivesItsRequestByOneCode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, began := attended(), time.Now()
		ruled := ask(t, g)
		time.Sleep(DefaultLifetime - time.Second)
		open(t, g.Desk(witness.Operator))
		if ruling := <-ruled; ruling.Decision != record.Expired ||
			time.Since(began) != DefaultLifetime-time.Second+CodeLifetime {
			t.Errorf("it was %s after %s", ruling.Decision, time.Since(began))
		}
	})
}

func TestWaitingRequestsAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attended()
		for range MaxWaiting {
			ask(t, g)
		}
		if _, err := g.Ask(t.Context(), Question{}); !errors.Is(err, ErrBusy) {
			t.Errorf("one more gives %v", err)
		}
	})
}

func TestAFreedomDoesNotSpread(t *testing.T) {
	p := NewPolicy(map[string]witness.Access{"free": witness.AccessAllow, "banned": witness.AccessDeny}, nil)
	p.Allow(witness.Tool{Name: "add", Origin: "https://shop.test"})
	for _, c := range []struct {
		name, origin string
		want         witness.Access
	}{
		{"add", "https://shop.test", witness.AccessAllow},
		{"add", "https://other.test", witness.AccessConfirm},
		{"free", "", witness.AccessAllow},
		{"free#2", "", witness.AccessConfirm},
		{"banned#2", "", witness.AccessDeny},
	} {
		for _, actor := range []witness.Actor{witness.Agent.Named("operator"), witness.Import} {
			if got := p.For(actor, witness.Tool{Name: c.name, Origin: c.origin}).Access; got != c.want {
				t.Errorf("%s has %s for %+v", actor, got, c)
			}
		}
	}
}
