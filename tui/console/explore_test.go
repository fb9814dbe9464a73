package console_test

import "testing"

func TestAnOperatorExploresTheSiteAfterAWarning(t *testing.T) {
	t.Parallel()
	u := withEvals(t, newSite(t.Context()), 100, 30)
	u.press("3", "F")
	u.sees("press e to explore first")
	u.press("e")
	u.sees("Explore the site?", "change data")
	u.press("y")
	u.sees("Explored: 1 finding")
	u.press("F")
	u.sees("apply_discount:wrong-value", "cart.total is 25, not 20", "crosscheck run finding.yaml", "apply_discount: 7 calls")
}
