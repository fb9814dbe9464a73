package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crosscheck/runner/agent/model"
	"crosscheck/witness/problem"
)

// maxRewordings is the most that Reword drafts at once.
const maxRewordings = 20

const rewordPrompt = "The user's message is a task that someone gave an assistant. Do not do it. Write %d other ways in which " +
	"different people might ask for exactly the same thing. Vary the tone, length and order. " +
	"Keep every name, number, code and " +
	"${placeholder} as it is, and neither add nor drop a requirement. Answer with a JSON array of strings and nothing else."

// Reword drafts up to n other wordings of a task. Nothing checks that they mean the same: the operator picks.
func Reword(ctx context.Context, c *model.Client, task string, n int) ([]string, error) {
	if n < 1 || n > maxRewordings {
		return nil, problem.New(fmt.Errorf("cannot draft %d rewordings", n),
			fmt.Sprintf("ask for 1 to %d", maxRewordings))
	}
	if strings.TrimSpace(task) == "" {
		return nil, problem.New(errors.New("there is no task to reword"), "give the scenario a task")
	}
	answer, _, err := c.Ask(ctx, fmt.Sprintf(rewordPrompt, n), task)
	if err != nil {
		return nil, err
	}
	plain := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	seen := map[string]bool{"": true, strings.ToLower(plain(task)): true}
	var drafts []string
	for _, item := range listIn(answer) {
		draft := plain(item)
		if key := strings.ToLower(draft); !seen[key] && len(drafts) < n && samePlaceholders(task, draft) {
			seen[key], drafts = true, append(drafts, draft)
		}
	}
	if len(drafts) == 0 {
		return nil, problem.New(fmt.Errorf("%s gave no list of new wordings", c.Name()),
			"try again, or try another model")
	}
	return drafts, nil
}

// vars.Names would miss ${env:NAME}, which is filled in when a file is loaded.
var placeholder = regexp.MustCompile(`\$\{[^}]*\}?`)

// samePlaceholders keeps a draft from losing a value, or from gaining one such as ${env:PASSWORD}.
func samePlaceholders(task, draft string) bool {
	in := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	return slices.Equal(in(task), in(draft))
}

var listStart = regexp.MustCompile(`\[\s*"`)

// listIn finds the JSON list of strings in an answer, which models wrap in reasoning, prose or a code fence.
func listIn(answer string) []string {
	if _, after, thought := strings.Cut(answer, "</think>"); thought {
		answer = after
	}
	const mostTried = 20
	for _, at := range listStart.FindAllStringIndex(answer, mostTried) {
		var list []string
		if json.NewDecoder(strings.NewReader(answer[at[0]:])).Decode(&list) == nil {
			return list
		}
	}
	return nil
}
