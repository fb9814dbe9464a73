package check_test

import (
	"testing"
	"time"

	"crosscheck/witness/check"
)

func TestTheTimeThatAPageIsStalledDoesNotCountAgainstItsWork(t *testing.T) {
	animating := []check.Work{{Kind: check.Animation, Due: 400 * time.Millisecond}}
	for stalled, busy := range map[time.Duration]bool{0: false, 3 * time.Second: true} {
		rest := check.Rest{Within: 2 * time.Second, Timeout: time.Minute, OfPage: true}
		rest.See(0, check.Pending{Work: animating, Took: stalled})
		if rest.See(3*time.Second, check.Pending{Work: animating}); rest.Busy() != busy {
			t.Errorf("after a stall of %s, busy is %t", stalled, rest.Busy())
		}
	}
}
