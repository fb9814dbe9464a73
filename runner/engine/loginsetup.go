package engine

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"crosscheck/scenarios"
	"crosscheck/witness/problem"
)

// failedSetupLogin says so if the setup has filled in a form, and the page that lacks a tool still asks for a password.
func (s *Session) failedSetupLogin(ctx context.Context) error {
	fills := slices.ContainsFunc(s.Scenario.Setup, func(step scenarios.Step) bool { return step.Act == scenarios.Fill })
	if !fills || s.mode == sealedMode || !s.page.AsksForPassword(ctx) {
		return nil
	}
	address, _, _ := s.page.Page(ctx) // a page that cannot be read is no login page
	landed, err := url.Parse(address)
	if atLogin := err == nil && isLoginPage(landed); !atLogin && len(s.page.Tools()) > 0 {
		return nil
	}
	return problem.New(fmt.Errorf("the setup did not log in: %s still asks for a password", pageOf(address)),
		"check the name and password that the setup fills in")
}
