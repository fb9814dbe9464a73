package console_test

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"crosscheck/runner/gate"
	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

var (
	alice  = witness.Operator.Named("alice")
	helper = witness.Agent.Named("shopper")
	scope  = record.Scope{Session: "s1", Run: "r1"}
	json   = value.MustParse
)

// site is a feed in memory with the real gate behind its controls.
type site struct {
	*gate.Desk
	gate     *gate.Gate
	lifetime context.Context
	// rulings gets how each question ended, and orders what the operator asked of the engine.
	rulings chan gate.Ruling
	orders  chan string
	// opening, if set, is given each prompt before the console is.
	opening func(*gate.Prompt)

	mu      sync.Mutex
	entries []record.Entry
	grown   chan struct{}
}

func newSite(ctx context.Context) *site {
	s := &site{lifetime: ctx, grown: make(chan struct{}), rulings: make(chan gate.Ruling, 8), orders: make(chan string, 8)}
	s.gate = gate.New(s.record, true, gate.DefaultLifetime)
	s.Desk = s.gate.Desk(alice)
	s.add(witness.System, record.RunStarted{Name: "one mug with SAVE20", Site: "practice:store", Attended: true, Checks: 1})
	s.add(witness.System, record.ToolsListed{Tools: []record.ListedTool{
		listed("search_catalog", witness.AccessAllow, witness.Hints{ReadOnly: true},
			`{"properties":{"query":{"type":"string"}}}`),
		listed("update_cart", witness.AccessConfirm, witness.Hints{}, `{"required":["product_id","quantity"],"properties":{
			"product_id":{"enum":["mug","tote"],"description":"What to buy"},"quantity":{"type":"integer","minimum":0,"maximum":5},
			"tip":{"type":"number"},"gift":{"type":"boolean","default":false},"tags":{"type":"array"}}}`),
		listed("apply_discount", witness.AccessConfirm, witness.Hints{}, `{"properties":{"code":{"type":"string"}}}`),
		listed("proceed_to_checkout", witness.AccessConfirm, witness.Hints{Consequential: true}, `{}`),
	}})
	s.add(witness.System, record.Observed{State: cart(`{"items":[],"discount":null,"total":0.00}`)})
	s.add(helper, record.Present{Here: true})
	return s
}

func listed(name string, access witness.Access, hints witness.Hints, schema string) record.ListedTool {
	tool := witness.Tool{Name: name, Description: "Does " + name + " in the store.",
		Origin: "https://shop.example", Hints: hints, Schema: json(schema)}
	return record.ListedTool{Tool: tool, Access: access, Allowable: hints == witness.Hints{}}
}

func cart(text string) witness.Observation {
	return witness.Observation{
		{Name: "page", Grade: witness.GradeBrowser, Value: json(`{"url":"https://shop.example/","title":"Shop"}`)},
		{Name: "cart", Grade: witness.GradeBackend, Value: json(text)},
	}
}

const oneMug = `{"items":[{"id":"mug","quantity":1,"price":25.00}],"discount":null,"total":25.00}`

func (s *site) record(scope record.Scope, actor witness.Actor, payload record.Payload) (record.Entry, error) {
	entry, err := record.New(scope, actor, payload)
	s.mu.Lock()
	defer s.mu.Unlock()
	entry.Seq, entry.Time = int64(len(s.entries)+1), time.Now()
	s.entries = append(s.entries, entry)
	close(s.grown)
	s.grown = make(chan struct{})
	return entry, err
}

func (s *site) add(actor witness.Actor, payload record.Payload) witness.EvidenceID {
	return s.addIn(scope, actor, payload)
}

func (s *site) addIn(scope record.Scope, actor witness.Actor, payload record.Payload) witness.EvidenceID {
	entry, err := s.record(scope, actor, payload)
	if err != nil {
		panic(err)
	}
	return entry.ID()
}

func (s *site) called(tool, arguments string, ended record.CallEnded) {
	ended.CallID = s.add(helper, record.CallStarted{ToolCall: witness.ToolCall{Tool: tool, Arguments: json(arguments)}})
	ended.Status, ended.LatencyMS = witness.StatusOK, 14
	for i := range ended.Findings {
		ended.Findings[i].CallID, ended.Findings[i].Tool = ended.CallID, tool
	}
	s.add(helper, ended)
}

// shop adds a mug, and applies a discount that the cart never gets.
func (s *site) shop() {
	s.add(witness.System, record.Observed{State: cart(oneMug)})
	s.called("update_cart", `{"product_id":"mug","quantity":1}`, record.CallEnded{Reply: json(`{"total":25.00}`),
		Changes: []value.Change{{Path: "cart.total", Before: json("0.00"), After: json("25.00")}}})
	s.called("apply_discount", `{"code":"SAVE20"}`, record.CallEnded{Reply: json(`{"total":20.00}`),
		Effects: witness.Effects{Requests: []witness.Request{{Method: "POST", URL: "https://shop.example/discount",
			Status: 200}}},
		Findings: []witness.Finding{{Class: witness.FalseSuccess, Severity: witness.Critical, Path: "cart.total",
			Said: json("20.00"), Expected: json("20.00"), Seen: json("25.00"),
			Message: "apply_discount said ok, but cart.total is 25.00, not 20.00"}}})
}

func (s *site) ask(q gate.Question) {
	q.Scope, q.Origin, q.State = cmp.Or(q.Scope, scope), "https://shop.example", cart(oneMug)
	q.Reason = cmp.Or(q.Reason, "the page marks it as consequential")
	go func() {
		ruling, _ := s.gate.Ask(s.lifetime, q)
		s.rulings <- ruling
	}()
}

// hold starts a call that waits for an operator.
func (s *site) hold(actor witness.Actor, call witness.ToolCall) witness.EvidenceID {
	id := s.add(actor, record.CallStarted{ToolCall: call, Held: true})
	s.ask(gate.Question{Actor: actor, Allowable: call.Tool != "proceed_to_checkout",
		RequestOpened: record.RequestOpened{About: record.RequestCall, CallID: id, Calls: []witness.ToolCall{call}}})
	return id
}

func (s *site) checkout() {
	s.hold(helper, witness.ToolCall{Tool: "proceed_to_checkout", Arguments: json(`{"card":"4242 4242"}`)})
}

func (s *site) Follow(ctx context.Context, after int64) ([]record.Entry, error) {
	for {
		s.mu.Lock()
		entries, grown := slices.Clone(s.entries[after:]), s.grown
		s.mu.Unlock()
		if len(entries) > 0 {
			return entries, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *site) Entry(id witness.EvidenceID) (record.Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seq, _ := record.SeqOf(id)
	return s.entries[seq-1], nil
}

func (s *site) Open(id witness.EvidenceID) (gate.Prompt, error) {
	prompt, err := s.Desk.Open(id)
	if s.opening != nil {
		s.opening(&prompt)
	}
	return prompt, err
}

func (s *site) order(text string) error {
	s.orders <- text
	return nil
}

func (s *site) Call(_ string, call witness.ToolCall) (witness.EvidenceID, error) {
	if call.Tool == "proceed_to_checkout" {
		return s.hold(alice, call), nil
	}
	return s.add(alice, record.CallStarted{ToolCall: call}), s.order(call.Tool + " " + call.Arguments.String())
}

func (s *site) Allow(_, tool string) error {
	s.ask(gate.Question{Actor: alice,
		RequestOpened: record.RequestOpened{About: record.RequestAllow, Calls: []witness.ToolCall{{Tool: tool}}}})
	return nil
}

func (s *site) Cancel(string, witness.EvidenceID) error { return s.order("cancel") }
func (s *site) CheckNow(context.Context, string) error  { return s.order("check") }
func (s *site) Reset(context.Context, string) error     { return s.order("reset") }
func (s *site) Disallow(_, tool string) error           { return s.order("disallow " + tool) }
func (s *site) AgentPrompt(string) string               { return "Buy one mug." }
