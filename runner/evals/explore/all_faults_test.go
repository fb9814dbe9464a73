//go:build steadiness

package explore_test

import (
	"path/filepath"
	"slices"
	"testing"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/explore"
)

func TestEveryFaultIsFound(t *testing.T) {
	findsFaults(t, map[string]string{
		"tasks.html?drops":          "add_task:not-created critical",
		"tasks.html?misnumbers":     "add_task:wrong-value critical",
		"tasks.html?throws":         "add_task:threw warning",
		"tasks.html?keeps":          "remove_task:not-removed critical",
		"tasks.html?takes-first":    "remove_task:not-removed critical",
		"tasks.html?takes-more":     "remove_task:not-removed critical",
		"tasks.html?accepts-any":    "remove_task:unknown-id warning",
		"tasks.html?keeps-title":    "rename_task:wrong-value critical",
		"tasks.html?peeks":          "get_task:read-only-writes critical",
		"tasks.html?falls-back":     "get_task:unknown-id warning",
		"tasks.html?drains":         "list_tasks:read-only-writes critical",
		"cart.html?search-empties":  "search_products:read-only-writes critical",
		"cart.html?forgets":         "add_to_cart:not-created critical",
		"cart.html?adds-once":       "add_to_cart:second-add warning",
		"cart.html?stale-total":     "add_to_cart:wrong-value critical",
		"cart.html?refuses-late":    "add_to_cart:refused-yet-wrote warning",
		"board.html?drops":          "add_note:not-created warning",
		"board.html?keeps":          "delete_note:not-removed critical",
		"board.html?undoes-nothing": "undo:no-effect warning",
		"board.html?lacks-theme":    "set_theme:no-effect warning",
		"board.html?day-short":      "book_room:wrong-value warning",
		"board.html?restores-twice": "share_board:wrong-restore warning",
		"server.html?drops":         "create_contact:not-created critical",
		"server.html?takes-first":   "delete_contact:not-removed critical",
		"server.html?swallows":      "delete_contact:failed-write critical",
	})
}

func TestEveryHonestAppIsCleared(t *testing.T) {
	clears(t, "tasks.html", "cart.html", "board.html", "server.html")
}

// clears explores each honest page to the end.
func clears(t *testing.T, pages ...string) {
	t.Helper()
	e := enginetest.New(t, engine.Options{})
	for _, page := range pages {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			document := run(t, e, load(t, newSite(t).URL+"/"+page, ""), explore.Options{}, false)
			if len(document.Findings) > 0 {
				t.Errorf("it accuses %+v", document.Findings)
			}
			for _, tool := range document.Tools {
				inSuite := slices.ContainsFunc(document.Suite, func(path string) bool {
					return filepath.Base(path) == "suite-"+tool.Name+".yaml"
				})
				if !tool.Sealed && (tool.Succeeded == 0 || !inSuite) {
					t.Errorf("%+v never worked, or is not in the suite: %v", tool, document.Notes)
				}
			}
		})
	}
}
