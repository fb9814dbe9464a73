package problem_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"crosscheck/witness/problem"
)

func TestAHintSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("load: %w", problem.New(fmt.Errorf("read: %w", io.EOF), "try again"))
	if got := problem.Sentence(err); got != "load: read: EOF; try again" || !errors.Is(err, io.EOF) ||
		problem.Hint(io.EOF) != "" {
		t.Errorf("the sentence is %q", got)
	}
}

func TestNearest(t *testing.T) {
	if got := problem.Nearest("EXPCT", []string{"steps", "expect", "given"}); got != "expect" ||
		problem.Nearest("x", nil) != "" {
		t.Errorf("the nearest is %q", got)
	}
}
