package explore_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

var prices = map[string]int{"mug-1": 12, "pen-2": 5}

// shop has a cart in storage, beside a catalogue, a set of favourites, a view and recent searches.
func shop(s *site) {
	cart, favorites, shown, discount := map[string]int{}, []string{}, "", 0
	var recent []string
	total := func() (sum int) {
		for id, quantity := range cart {
			sum += quantity * prices[id]
		}
		return sum - discount
	}
	lines := func() []obj {
		all := []obj{}
		for _, id := range slices.Sorted(maps.Keys(cart)) {
			all = append(all, obj{"product_id": id, "quantity": cart[id]})
		}
		return all
	}
	products := func(query string) (all []obj) {
		for _, id := range []string{"mug-1", "pen-2"} {
			if strings.Contains(id, strings.ToLower(query)) {
				all = append(all, obj{"id": id, "name": strings.ToUpper(id[:3]), "price": prices[id]})
			}
		}
		return all
	}
	write := func(signature string, execute func(args) any) {
		s.tool(signature, func(a args) any {
			if id := a.Get("product_id"); !id.IsZero() && prices[id.Str()] == 0 {
				return obj{"error": "Unknown product"}
			}
			defer func() { s.stored["cart"] = lines() }()
			return execute(a)
		})
	}
	s.stored["cart"] = lines()
	s.tool("list_products() read-only", func(args) any { return obj{"products": products(shown)} })
	s.tool("get_cart() read-only", func(args) any {
		s.stored["lastViewed"], s.stored["cartCache"] = len(recent), total()
		return obj{"items": lines(), "total": total()}
	})
	s.tool("get_recent_searches() read-only", func(args) any { return recent })
	s.tool("search_products(query) read-only", func(a args) any {
		if s.has("search empties") {
			clear(cart)
			s.stored["cart"] = lines()
		}
		shown, recent = a.text("query"), append(recent, a.text("query"))
		s.stored["recentSearches"] = slices.Clone(recent)
		return obj{"results": products(shown)}
	})
	write("add_to_cart(product_id, quantity:integer)", func(a args) any {
		id, quantity, before := a.text("product_id"), a.number("quantity"), total()
		if quantity > 50 && !s.has("refuses late") {
			return obj{"error": "Not enough in stock"}
		}
		if !s.has("forgets") && (cart[id] == 0 || !s.has("adds once")) {
			cart[id] += quantity
		}
		switch {
		case quantity > 50:
			return obj{"error": "Not enough in stock"}
		case s.has("stale total"):
			return obj{"success": true, "total": before}
		case s.has("stale prose"):
			return fmt.Sprintf("Added. The total is $%d.00.", before+1)
		}
		return obj{"success": true, "quantity": quantity, "total": total()}
	})
	write("set_quantity(product_id, quantity:integer)", func(a args) any {
		if cart[a.text("product_id")] == 0 {
			return "That is not in the cart."
		} else if !s.has("keeps quantity") {
			cart[a.text("product_id")] = min(a.number("quantity"), 10)
		}
		return fmt.Sprintf("Quantity set to %d.", min(a.number("quantity"), 10))
	})
	write("remove_from_cart(product_id)", func(a args) any {
		_, was := cart[a.text("product_id")]
		delete(cart, a.text("product_id"))
		return obj{"removed": was}
	})
	write("add_favorite(product_id)", func(a args) any {
		if !slices.Contains(favorites, a.text("product_id")) {
			favorites = append(favorites, a.text("product_id"))
		}
		s.stored["favorites"] = slices.Clone(favorites)
		return obj{"success": true}
	})
	write("apply_coupon(code) Takes a code such as 'SAVE1'.", func(a args) any {
		if a.text("code") != "SAVE1" {
			return obj{"success": s.has("takes any coupon"), "total": total()}
		} else if s.has("no discount") {
			return obj{"success": true, "total": total() - 7, "items": lines()}
		}
		discount = 1
		return obj{"success": true, "total": total()}
	})
	write("checkout()", func(args) any {
		if len(cart) == 0 && !s.has("sells nothing") {
			return "Your cart is empty."
		}
		defer clear(cart)
		return obj{"success": true, "total": total() * 11 / 10}
	})
}

func TestAShop(t *testing.T) {
	holds(t, shop, map[string]string{
		"search empties":   "search_products:read-only-writes critical 2",
		"forgets":          "add_to_cart:not-created critical 1",
		"adds once":        "add_to_cart:second-add warning 2",
		"stale total":      "add_to_cart:wrong-value critical",
		"stale prose":      "add_to_cart:wrong-value critical",
		"refuses late":     "add_to_cart:refused-yet-wrote warning 1",
		"keeps quantity":   "set_quantity:wrong-value critical 2",
		"takes any coupon": "apply_coupon:unknown-id warning 1",
		"no discount":      "apply_coupon:wrong-value critical 1",
		"sells nothing":    "checkout:no-effect warning 1",
	})
}

// room has state that only its page shows.
func room(s *site) {
	theme, count, open, booked := "light", 0, false, ""
	s.rows = func() []string {
		return []string{"Theme " + theme, fmt.Sprint("Count: ", count), fmt.Sprint("Menu ", open), booked}
	}
	s.tool("set_theme(theme:light|dark|sepia)", func(a args) any {
		if a.text("theme") != "sepia" || !s.has("lacks a theme") {
			theme = a.text("theme")
		}
		return "Theme set to " + a.text("theme") + "."
	})
	s.tool("open_menu()", func(args) any { open = true; return "Opened." })
	s.tool("reset()", func(args) any { theme, count, open = "light", 0, false; return "Reset." })
	s.tool("increment()", func(args) any {
		if count = min(count+1, 2); s.has("miscounts") {
			return obj{"success": true, "count": count + 5}
		}
		return obj{"success": true, "count": count}
	})
	s.tool("undo()", func(args) any {
		if count == 0 && !s.has("undoes nothing") {
			return "Start of history."
		}
		count = max(count-1, 0)
		return "Undone."
	})
	s.tool("book_room(date)", func(a args) any {
		date, _ := time.Parse(time.DateOnly, a.text("date"))
		if booked = date.Format("Monday, January 2"); s.has("a day short") {
			return "Booked for " + date.AddDate(0, 0, -1).Format("Jan 2, 2006")
		}
		return "Booked. Pay by " + date.AddDate(0, 0, 14).Format("Jan 2, 2006")
	})
}

func TestAPageWithNoData(t *testing.T) {
	holds(t, room, map[string]string{
		"lacks a theme":  "set_theme:no-effect warning 2",
		"miscounts":      "increment:wrong-value warning 1",
		"undoes nothing": "undo:no-effect warning 1",
		"a day short":    "book_room:wrong-value warning 1",
	})
}

func TestOneSeedGivesTheSameCalls(t *testing.T) {
	calls := func(seed int64) []string { return exploreModel(t, taskList, "", explore.Options{Seed: seed}).calls }
	if !slices.Equal(calls(7), calls(7)) {
		t.Error("one seed gave different calls")
	}
	if slices.Equal(calls(7), calls(8)) {
		t.Error("two seeds gave the same calls")
	}
}

func TestAnExampleReachesAToolThatNothingElseCan(t *testing.T) {
	locked := func(s *site) {
		s.tool("unlock(password)", func(a args) any { return obj{"success": a.text("password") == "open-sesame-77"} })
	}
	if tool := exploreModel(t, locked, "", explore.Options{}).Coverage()[0]; tool.Succeeded > 0 ||
		!strings.Contains(tool.Help, "scenario") {
		t.Errorf("with no example: %+v", tool)
	}
	example := witness.ToolCall{Tool: "unlock", Arguments: value.MustParse(`{"password": "open-sesame-77"}`)}
	if tool := exploreModel(t, locked, "",
		explore.Options{Examples: []witness.ToolCall{example}}).Coverage()[0]; tool.Succeeded == 0 {
		t.Errorf("with an example: %+v", tool)
	}
}

func TestThePagesTextNamesNoVariable(t *testing.T) {
	x := exploreModel(t, func(s *site) {
		rows := []obj{{"id": "${env:HOME}"}}
		s.tool("list_rows() read-only", func(args) any { return rows })
		s.tool("remove_row(id)", func(a args) any { return obj{"success": a.text("id") == "${env:HOME}"} })
	}, "", explore.Options{})
	if len(x.suspects) != 1 {
		t.Fatalf("%d findings", len(x.suspects))
	}
	file := string(x.Scenarios(x.suspects[0], value.ObjectOf(), mask.New())[0].Draft.File(value.Text("site")))
	if strings.Count(file, "$${env:HOME}") != 2 || strings.Count(file, "${env:") != 2 {
		t.Error(file)
	}
}

func TestAcceptedIDsMayHaveReasons(t *testing.T) {
	got := explore.Accepted("# a comment\r\nadd#2:threw # it is known\r\n\n  pay:no-effect\t# so is this\n")
	if want := []string{"add#2:threw", "pay:no-effect"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}
