package worker

import (
	"slices"
	"testing"

	"crosscheck/runner/agent/model"
	"crosscheck/runner/agent/model/modeltest"
)

func TestReword(t *testing.T) {
	const task = "Buy ${item}"
	for said, want := range map[string][]string{
		`["Get ${item}", "Order ${item}", "Fetch ${item}"]`:                    {"Get ${item}", "Order ${item}"},
		"Here [2] are:\n```json\n[\n \"Get\\n ${item}\"]\n```\nSee [1].":       {"Get ${item}"},
		`<think>["Not ${item}"]</think>["Get ${item}"]`:                        {"Get ${item}"},
		`["buy  ${item}", "", "Get ${item}", "GET ${item}"]`:                   {"Get ${item}"},
		`["Get it", "Get ${item} with ${env:PASSWORD}", "${item}, a ${item}"]`: {"${item}, a ${item}"},
		`["Buy ${item}"]`: nil,
		`["Get ${item}"`:  nil,
		`I bought it.`:    nil,
	} {
		server := modeltest.New(t, func(asked turn) answer {
			if asked.Task != task || len(asked.Tools) > 0 {
				t.Errorf("asked %+v", asked)
			}
			return answer{Text: said}
		})
		got, err := Reword(t.Context(), model.Compatible(server.URL+"/v1", "m", ""), task, 2)
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", said, got, err)
		}
	}
}

func TestRewordAsksNoModelInVain(t *testing.T) {
	server := modeltest.New(t, func(turn) answer { return answer{Text: `["Get it"]`} })
	for n, task := range map[int]string{0: "Buy", maxRewordings + 1: "Buy", 1: " "} {
		if got, err := Reword(t.Context(), model.Compatible(server.URL+"/v1", "m", ""), task, n); err == nil {
			t.Errorf("%d of %q gave %q", n, task, got)
		}
	}
}
