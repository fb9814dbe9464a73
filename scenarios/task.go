package scenarios

import (
	"fmt"
	"strings"

	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// MaxRewordings is the most rewordings that a task may have.
const MaxRewordings = 100

func readTask(s *Scenario, n *node) error {
	text, err := n.Text()
	s.Tasks = append(s.Tasks, strings.TrimSpace(text))
	return err
}

func readRewordings(s *Scenario, n *node) error {
	items, err := n.Items("list other ways to ask for the task")
	switch {
	case err != nil:
		return err
	case len(s.Tasks) == 0:
		return n.Errorf("add a line like task: Put one mug in the cart", "there are rewordings, but no task")
	case len(items) > MaxRewordings:
		return n.Errorf("keep the ones that differ most", "a task has at most %d rewordings", MaxRewordings)
	}
	for _, item := range items {
		if err := readTask(s, item); err != nil {
			return err
		}
	}
	return nil
}

// WithoutTask returns a scenario's document with no task and no rewordings.
func WithoutTask(document value.Value) value.Value {
	return document.With("task", value.Value{}).With("rewordings", value.Value{})
}

// ForAgent returns the contract alone, for a session in which an agent chooses the calls.
func (s *Scenario) ForAgent() *Scenario {
	contract := *s
	contract.Steps, contract.Tasks = nil, nil
	contract.Document = WithoutTask(s.Document).With("steps", value.Value{})
	return &contract
}

// NeedsAgent says why a scenario with a task and no steps cannot be run as it is. It is nil for any other.
func (s *Scenario) NeedsAgent() error {
	if len(s.Steps) > 0 || len(s.Tasks) == 0 {
		return nil
	}
	return problem.New(fmt.Errorf("%s has a task and no steps, so it needs an agent", s.Name),
		"run it with crosscheck run --agent PROVIDER:MODEL")
}
