package judge_test

import (
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/judge"
)

func TestACallIsRetryingWhileAWriteAfterAFailedOneIsOpen(t *testing.T) {
	for _, c := range []struct {
		statuses []int
		want     bool
	}{{[]int{503, 0}, true}, {[]int{503, 503}, false}, {[]int{503, 200}, false}, {[]int{200, 0}, false}, {nil, false}} {
		var call judge.Call
		for _, status := range c.statuses {
			call.Effects.Requests = append(call.Effects.Requests,
				witness.Request{Method: "POST", URL: "https://shop.test/save", Status: status})
		}
		if call.Retrying() != c.want {
			t.Errorf("with %v, want %t", c.statuses, c.want)
		}
	}
}
