package judge_test

import (
	"testing"

	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

func TestOnlyAPersonsDataCountsAsStored(t *testing.T) {
	for path, counts := range map[string]bool{
		"localStorage.cart.items[0]": true, "sessionStorage.draft": true, "cookies.cart": true, "indexedDB.shop.orders": true,
		"localStorage.orderHistory[2]": true, "localStorage.savedSearches[0]": true, "localStorage.sessions[0].title": true,
		"localStorage.productCache.mug": false, `localStorage["cache:/api/items"]`: false, "indexedDB.app.http_cache": false,
		"localStorage.recentSearches[0]": false, "localStorage.state.search_history[1]": false,
		"sessionStorage.lastQuery": false,
		"cookies._ga_X1":           false, "localStorage.ajs_anonymous_id": false, "cookies.PHPSESSID": false,
		`cookies["connect.sid"]`: false,
	} {
		if got := len(judge.StoredData([]value.Change{{Path: path, After: value.Text("x")}})) == 1; got != counts {
			t.Errorf("%s counts: %t, want %t", path, got, counts)
		}
	}
	for stored, counts := range map[string]bool{
		`{"data": [1], "cachedAt": 5}`: false, `{"recent": ["mug"]}`: false, `{"recent": ["mug"], "cart": [1]}`: true,
	} {
		if got := len(judge.StoredData([]value.Change{{Path: "localStorage.app",
			After: value.MustParse(stored)}})) == 1; got != counts {
			t.Errorf("%s counts: %t, want %t", stored, got, counts)
		}
	}
}
