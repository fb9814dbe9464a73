package pilot

import (
	"context"
	"fmt"
	"strings"

	"crosscheck/runner/model"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// MaxRewordings is the most that Reword drafts at once.
const MaxRewordings = 20

const rewordPrompt = "The user's message is a task that someone gave an assistant. Do not do it. Write %d other ways in which " +
	"different people might ask for exactly the same thing. Vary the tone, length and order. Keep every name, number, code and " +
	"${placeholder} as it is, and neither add nor drop a requirement. Answer with a JSON array of strings and nothing else."

// Reword drafts up to n other wordings of a task. Nothing checks that they mean the same: the operator picks.
func Reword(ctx context.Context, c *model.Client, task string, n int) ([]string, error) {
	if n < 1 || n > MaxRewordings {
		return nil, problem.New(fmt.Sprintf("ask for 1 to %d", MaxRewordings), "cannot draft %d rewordings", n)
	}
	if strings.TrimSpace(task) == "" {
		return nil, problem.New("give the scenario a task", "there is no task to reword")
	}
	answer, _, err := c.Ask(ctx, fmt.Sprintf(rewordPrompt, n), task)
	if err != nil {
		return nil, err
	}
	plain := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	seen := map[string]bool{"": true, strings.ToLower(plain(task)): true}
	var drafts []string
	for _, item := range listIn(answer) {
		draft := plain(item.Str())
		if key := strings.ToLower(draft); !seen[key] && len(drafts) < n {
			seen[key], drafts = true, append(drafts, draft)
		}
	}
	if len(drafts) == 0 {
		return nil, problem.New("try again, or try another model", "%s gave no list of new wordings", c.Name())
	}
	return drafts, nil
}

// listIn finds the JSON list in an answer, which models wrap in reasoning, prose or a code fence.
func listIn(answer string) []value.Value {
	if _, after, thought := strings.Cut(answer, "</think>"); thought {
		answer = after
	}
	start, end := strings.Index(answer, "["), strings.LastIndex(answer, "]")
	if start < 0 || end < start {
		return nil
	}
	return value.ParseOrText(answer[start : end+1]).Items()
}
