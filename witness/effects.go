package witness

import (
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

// Effects is what the browser saw a call do, with no scenario needed. All of its text comes from the page.
type Effects struct {
	// Page is what a person would see has changed, and MorePage counts the changes left out of it.
	Page     []PageChange `json:"page,omitempty"`
	MorePage int          `json:"more_page,omitempty"`
	// Passing came and went again, as a toast does. It is no effect.
	Passing []PageChange `json:"passing,omitempty"`
	// Looks sums up the changes of style, class or attribute alone, such as `style of text "Crust"`.
	Looks []string `json:"looks,omitempty"`
	// Storage paths start with localStorage, sessionStorage, cookies or indexedDB.
	Storage  []value.Change  `json:"storage,omitempty"`
	Requests []Request       `json:"requests,omitempty"`
	Messages []SocketMessage `json:"messages,omitempty"`
	// OutOfSight says what may have changed unseen, such as "a canvas was drawn on".
	OutOfSight    []string `json:"out_of_sight,omitempty"`
	ConsoleErrors []string `json:"console_errors,omitempty"`
	// Exceptions are the uncaught ones that the call itself caused. ConsoleErrors has them too.
	Exceptions   []string `json:"exceptions,omitempty"`
	Dialogs      []Dialog `json:"dialogs,omitempty"`
	ToolsAdded   []string `json:"tools_added,omitempty"`
	ToolsRemoved []string `json:"tools_removed,omitempty"`
}

// Any reports whether the call was seen to change anything, or to send a write or a message.
func (e Effects) Any() bool {
	return len(e.Page)+len(e.Looks)+len(e.Storage)+len(e.Messages)+len(e.ToolsAdded)+len(e.ToolsRemoved) > 0 ||
		slices.ContainsFunc(e.Requests, Request.IsToolWrite)
}

// The roots of Effects.Storage's paths.
const (
	LocalStorage   = "localStorage"
	SessionStorage = "sessionStorage"
	Cookies        = "cookies"
	IndexedDB      = "indexedDB"
)

// StorageIn lists the changes to the kinds of storage named.
func (e Effects) StorageIn(roots ...string) []value.Change {
	return slices.DeleteFunc(slices.Clone(e.Storage), func(change value.Change) bool {
		return !slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(change.Path, root) })
	})
}

// PageChangeKind is what happened to a part of the page.
type PageChangeKind string

// The kinds of page change.
const (
	Added     PageChangeKind = "added"
	Removed   PageChangeKind = "removed"
	Changed   PageChangeKind = "changed"
	Reordered PageChangeKind = "reordered"
)

// PageChange is one visible change. A row or a dialog that came or went is one change, with all of its text.
type PageChange struct {
	Kind PageChangeKind `json:"kind"`
	// Role is what a person would call the part: text, row, heading, button, checkbox, field, dialog, title, address…
	Role string `json:"role"`
	// Name is the label of a control or a dialog.
	Name string `json:"name,omitempty"`
	// Before and After are the part's text, or a control's value and state.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Selector finds the part that changed, or the one that holds what came, went or moved.
	Selector string `json:"selector,omitempty"`
	// Frame is the address of the frame or popup that has the part. It is empty for the main page.
	Frame string `json:"frame,omitempty"`
}

// SocketMessage is a message that was sent or received on a WebSocket during a call.
type SocketMessage struct {
	URL  string `json:"url"`
	Sent bool   `json:"sent"`
	// Data is the message, as JSON where it is that. A binary one is given by its size.
	Data value.Value `json:"data,omitzero"`
}

// Request is a network request that a call started.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Status is 0 for a request that failed or had not ended.
	Status int `json:"status,omitempty"`
	// Failure says why it failed without, or despite, its status.
	Failure string `json:"failure,omitempty"`
	// Canceled is a request that the page gave up or left behind. The server may have applied it.
	Canceled bool `json:"canceled,omitempty"`
	// Blocked is a request that Crosscheck kept from leaving, and Body what it would have sent.
	Blocked    bool        `json:"blocked,omitempty"`
	Body       value.Value `json:"body,omitzero"`
	Beacon     bool        `json:"beacon,omitempty"`
	ThirdParty bool        `json:"third_party,omitempty"`
	// Query is a GraphQL query, which only reads, whatever its method.
	Query bool `json:"query,omitempty"`
	// Analytics is a report about the visit, and no part of what the tool does.
	Analytics bool `json:"analytics,omitempty"`
	// Aborted is a canceled request that the page gave up itself, and not by leaving.
	Aborted bool `json:"aborted,omitempty"`

	// The rest is only for judging the call, and is not stored. MaybeAnalytics may be a report as well as a write.
	MaybeAnalytics bool `json:"-"`
	// Awaited says that it ended before the tool replied.
	Awaited bool `json:"-"`
	// BodySum tells a retry from another write to the same address.
	BodySum uint32 `json:"-"`
}

func (r Request) String() string {
	result := "had not ended"
	switch {
	case r.Blocked:
		result = "not sent"
	case r.Canceled:
		result = "canceled"
	case r.Status != 0:
		result = strings.TrimSpace(strconv.Itoa(r.Status) + " " + r.Failure)
	case r.Failure != "":
		result = r.Failure
	}
	return r.Method + " " + r.URL + " (" + result + ")"
}

// Writes reports whether the request is of a kind that changes things.
func (r Request) Writes() bool {
	return !r.Query && !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, r.Method)
}

// IsToolWrite reports whether the request is a write that does the tool's work, as a beacon or analytics does not.
func (r Request) IsToolWrite() bool { return r.Writes() && !r.Beacon && !r.Analytics }

// Failed reports whether the request was seen to fail.
func (r Request) Failed() bool {
	return !r.Canceled && !r.Blocked && (r.Failure != "" || r.Status >= 400)
}

// Dialog is an alert, confirm, prompt or beforeunload that the page opened.
type Dialog struct {
	Type     string `json:"type"`
	Message  string `json:"message"`
	Accepted bool   `json:"accepted"`
}
