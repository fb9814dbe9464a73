package remote

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"strconv"
	"sync"
)

// opened follows the messages that pass, to know what is ours in the browser.
type opened struct {
	send func(message []byte)

	mu      sync.Mutex
	changed *sync.Cond
	// awaited are the commands whose answers matter, by id.
	awaited map[int]string
	// tabs has the session of each tab that was made or attached to, or "" for one that has none yet.
	tabs     map[string]string
	contexts map[string]bool
	// paused has the session of each request that waits for a decision.
	paused map[string]string
	// lastID counts down, away from Crosscheck's own ids.
	lastID  int
	closing bool
}

func newOpened(send func([]byte)) *opened {
	o := &opened{send: send, awaited: map[int]string{}, tabs: map[string]string{}, contexts: map[string]bool{},
		paused: map[string]string{}, lastID: math.MaxInt32}
	o.changed = sync.NewCond(&o.mu)
	return o
}

type ids struct {
	Target  string `json:"targetId,omitempty"`
	Context string `json:"browserContextId,omitempty"`
	Session string `json:"sessionId,omitempty"`
	Request string `json:"requestId,omitempty"`
	Reason  string `json:"errorReason,omitempty"`
	Info    *struct {
		Target string `json:"targetId"`
		Type   string `json:"type"`
	} `json:"targetInfo,omitempty"`
}

type message struct {
	ID      int    `json:"id"`
	Session string `json:"sessionId,omitempty"`
	Method  string `json:"method"`
	Params  ids    `json:"params"`
	Result  ids    `json:"result,omitzero"`
}

// pass sends a command of Crosscheck's on.
func (o *opened) pass(data []byte) {
	var m message
	_ = json.Unmarshal(data, &m) // a field of another shape belongs to a command that opens nothing
	o.mu.Lock()
	switch m.Method {
	case "Target.createTarget", "Target.createBrowserContext", "Target.attachToTarget":
		o.awaited[m.ID] = m.Method
	case "Target.disposeBrowserContext":
		delete(o.contexts, m.Params.Context)
	case "Fetch.continueRequest", "Fetch.continueResponse", "Fetch.failRequest", "Fetch.fulfillRequest":
		delete(o.paused, m.Params.Request)
	}
	o.mu.Unlock()
	o.send(data)
}

var noticed = regexp.MustCompile(
	`^\{"(?:id":(\d+)|method":"(?:Target\.(?:attachedTo|detachedFrom)Target|Fetch\.requestPaused)")`)

// notice takes a message from the browser.
func (o *opened) notice(data []byte) {
	found := noticed.FindSubmatch(data)
	if found == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.changed.Broadcast()
	id, _ := strconv.Atoi(string(found[1])) // an event has none
	asked, awaited := o.awaited[id]
	delete(o.awaited, id)
	var m message
	if id != 0 && !awaited || json.Unmarshal(data, &m) != nil {
		return
	}
	switch {
	case asked == "Target.createTarget" && m.Result.Target != "":
		o.tabs[m.Result.Target] = ""
	case asked == "Target.createBrowserContext" && m.Result.Context != "":
		o.contexts[m.Result.Context] = true
	case m.Method == "Fetch.requestPaused":
		if o.paused[m.Params.Request] = m.Session; o.closing {
			o.fail(m.Params.Request, m.Session)
		}
	case m.Method == "Target.attachedToTarget" && m.Params.Info != nil && m.Params.Info.Type == "page":
		o.tabs[m.Params.Info.Target] = m.Params.Session
	case m.Method == "Target.detachedFromTarget":
		delete(o.tabs, m.Params.Target)
		maps.DeleteFunc(o.paused, func(_, session string) bool { return session == m.Params.Session })
	}
}

// closeAll returns once the browser has nothing of ours left.
func (o *opened) closeAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.await(func() bool { return len(o.awaited) == 0 })
	o.closing = true
	for request, session := range o.paused {
		o.fail(request, session)
	}
	for context := range o.contexts {
		o.ask(message{Method: "Target.disposeBrowserContext", Params: ids{Context: context}})
	}
	for tab := range o.tabs {
		o.ask(message{Method: "Target.closeTarget", Params: ids{Target: tab}})
	}
	o.await(func() bool {
		maps.DeleteFunc(o.tabs, func(_, session string) bool { return session == "" }) // no event tells of their end
		return len(o.awaited)+len(o.tabs) == 0
	})
}

// fail ends a request that nobody approved. Left alone, it would be sent when its session ends.
func (o *opened) fail(request, session string) {
	o.ask(message{Session: session, Method: "Fetch.failRequest", Params: ids{Request: request, Reason: "Aborted"}})
}

func (o *opened) ask(m message) {
	o.lastID--
	if m.ID = o.lastID; m.Session == "" {
		o.awaited[m.ID] = m.Method
	}
	data, _ := json.Marshal(m)
	o.send(data)
}

func (o *opened) await(holds func() bool) {
	for !holds() {
		o.changed.Wait()
	}
}
