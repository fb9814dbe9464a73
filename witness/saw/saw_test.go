package saw_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"crosscheck/witness"
	"crosscheck/witness/saw"
	"crosscheck/witness/value"
)

type (
	effects = witness.Effects
	page    = []witness.PageChange
)

func post(status int) []witness.Request {
	return []witness.Request{{Method: "POST", URL: "https://shop.test/add?id=1", Status: status}}
}

func rows(n int) (all page) {
	for i := range n {
		all = append(all, witness.PageChange{Kind: witness.Added, Role: "row", After: fmt.Sprint("item ", i)})
	}
	return all
}

func TestLine(t *testing.T) {
	long := strings.Repeat("word ", 20)
	for want, seen := range map[string]effects{
		`no change`: {Requests: []witness.Request{{Method: "GET", Status: 200}, {Method: "POST", Status: 200, Analytics: true}}},

		`row "milk" removed`:        {Page: page{{Kind: witness.Removed, Role: "row", Before: "milk"}}},
		`text "1 left" → "0 left"`:  {Page: page{{Kind: witness.Changed, Role: "text", Before: "1 left", After: "0 left"}}},
		`field "Name" "" → "Ada"`:   {Page: page{{Kind: witness.Changed, Role: "field", Name: "Name", After: "Ada"}}},
		`text "a\" added; b" added`: {Page: page{{Kind: witness.Added, Role: "text", After: `a" added; b`}}},
		`button "Pay" now disabled`: {Page: page{{Kind: witness.Changed, Role: "button", Name: "Pay", After: "disabled"}}},
		`list reordered to "b a"`:   {Page: page{{Kind: witness.Reordered, Role: "list", Before: "a b", After: "b a"}}},
		`address "/" → "/cart"`: {Page: page{{Kind: witness.Changed, Role: "address",
			Before: "http://a.test/", After: "http://a.test/cart"}}},
		`looks: style of text "Crust"`: {Looks: []string{`style of text "Crust"`}},
		`localStorage.list reordered`:  {Storage: []value.Change{{Path: "localStorage.list", Reordered: true}}},
		`tool pay added`:               {ToolsAdded: []string{"pay"}},
		`indexedDB.app.notes added: 1`: {Storage: []value.Change{{Path: "indexedDB.app.notes", After: value.Int(1)}}},
		`checkbox "Gift wrap" unchecked → checked`: {Page: page{
			{Kind: witness.Changed, Role: "checkbox", Name: "Gift wrap", Before: "unchecked", After: "checked"}}},
		`dialog "Book" opened, row "item 0" added`: {Page: append(rows(1),
			witness.PageChange{Kind: witness.Added, Role: "dialog", Name: "Book", After: "Book a table"})},
		`text "…d word word 1" → "…d word word 2"`: {Page: page{
			{Kind: witness.Changed, Role: "text", Before: long + "1", After: long + "2"}}},
		`row "item 0" added; 1 style change; POST /add (200)`: {Page: rows(1), Looks: []string{"class"},
			Requests: post(200)},
		`6 rows added ("item 0", "item 1", "item 2", …), and 10 more`: {Page: rows(6), MorePage: 10},

		`no change; passing: text "Saved"`: {Passing: page{{Kind: witness.Added,
			Role: "text", After: "Saved"}}},
		`no change after POST /add (500)`:                   {Requests: post(500)},
		`nothing seen; out of sight: a canvas was drawn on`: {OutOfSight: []string{"a canvas was drawn on"}},

		`POST /add (200); out of sight: the server, which has no observer`:           {Requests: post(200)},
		`POST /add (had not ended); out of sight: the server, which has no observer`: {Requests: post(0)},
		`socket sent "add"; out of sight: the server, which has no observer`: {
			Messages: []witness.SocketMessage{{URL: "ws://shop.test", Sent: true, Data: value.Text("add")}}},
	} {
		if got := (saw.Seen{Effects: seen}).WithUnobservedServer().Line(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAFailedReadingIsNeverNoChange(t *testing.T) {
	if got := (saw.Seen{Unread: true}).Line(); got != "could not be observed" {
		t.Error(got)
	}
	if got := (saw.Seen{Unread: true, Effects: effects{Page: rows(1)}}).Line(); got != `row "item 0" added; 1 failed reading` {
		t.Error(got)
	}
}

func TestANewAddressIsToldOnce(t *testing.T) {
	seen := saw.Seen{Changes: []value.Change{{Path: "page.url", Before: value.Text("/"), After: value.Text("/a")}}}
	if got := seen.Line(); got != `address "/" → "/a"` {
		t.Error(got)
	}
	seen.Page = page{{Kind: witness.Changed, Role: "address", Before: "/", After: "/a"}}
	if got := seen.Line(); got != `address "/" → "/a"` || len(seen.Detail()) != 1 {
		t.Error(got, seen.Detail())
	}
}

func crowded() saw.Seen {
	long := strings.Repeat("x", 10_000)
	changes := slices.Repeat([]value.Change{{Path: long, After: value.Text(long)}}, 50)
	texts := slices.Repeat([]string{long}, 50)
	onPage := slices.Repeat(page{{Kind: witness.Added, Role: "row", Name: long, After: long, Selector: long, Frame: long}}, 50)
	return saw.Seen{Changes: changes, Effects: effects{Page: onPage, Passing: onPage, Looks: texts, Storage: changes,
		Requests: append(slices.Repeat([]witness.Request{{Method: "GET", URL: long}}, 50), post(200)...),
		Messages: slices.Repeat([]witness.SocketMessage{{URL: long, Data: value.Text(long)}}, 50),
		Dialogs:  slices.Repeat([]witness.Dialog{{Message: long}}, 50), OutOfSight: texts, Exceptions: texts,
		ConsoleErrors: []string{"oops", long}, ToolsAdded: texts}}
}

func TestACrowdedLineStaysShortAndCountsEveryChannel(t *testing.T) {
	line := crowded().Line()
	if utf8.RuneCountInString(line) > 300 {
		t.Errorf("it has %d characters", utf8.RuneCountInString(line))
	}
	for _, want := range []string{"and 49 more", "50 page changes", "50 style changes", "50 storage changes", "50 tool changes",
		"1 write request", "50 socket messages"} {
		if !strings.Contains(line, want) {
			t.Errorf("%q is not in %s", want, line)
		}
	}
}

func TestBriefCountsWhatItLeavesOut(t *testing.T) {
	var got []string
	for _, group := range crowded().Brief(2) {
		got = append(got, group.Channel+": "+group.Lines[len(group.Lines)-1])
	}
	want := []string{"observed: and 48 more", "page: and 48 more", "looks: and 48 more",
		"passing: and 48 more", "storage: and 48 more",
		"request: and 49 more", "socket: and 48 more", "dialog: and 48 more", "tools: and 48 more", "exception: and 48 more",
		"console: oops", "out of sight: and 48 more"}
	if !slices.Equal(got, want) {
		t.Errorf("got %.40q", got)
	}
}

func TestALimitBoundsEveryChannelAndKeepsTheWrites(t *testing.T) {
	whole, limit := crowded(), saw.Limit{Items: 2, Characters: 30}
	short := limit.Seen(whole)
	encoded, err := value.From(short)
	if err != nil || len(encoded.String()) > 3000 || !limit.Cut {
		t.Errorf("cut: %t, to %d bytes: %v", limit.Cut, len(encoded.String()), err)
	}
	if short.Requests[0].Method != http.MethodPost || short.MorePage != 48 {
		t.Errorf("it kept %v, and counts %d more", short.Requests, short.MorePage)
	}
	if len(whole.Page[0].After) != 10_000 || whole.Requests[0].Method != http.MethodGet {
		t.Error("the original was changed")
	}
}
