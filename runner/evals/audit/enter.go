package audit

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness/problem"
)

// PasswordVariable is the environment variable that holds a development store's password.
const PasswordVariable = "CROSSCHECK_STORE_PASSWORD"

const (
	// A storefront loads its tools late, after much else.
	toolPatience = 10 * time.Second
	// Tools come one by one, and nothing says which is the last.
	registrationGap = 200 * time.Millisecond
	passwordField   = `form[action$="/password"] input[name="password"]`
	// Themes hide the form in a dialog, so its button cannot be clicked.
	submitPassword = "HTMLFormElement.prototype.submit.call(document.querySelector('" + passwordField + "').form)"
)

// enter gets past the password page, and waits for the store's tools.
func (a *auditor) enter(ctx context.Context, s *engine.Session) error {
	locked, err := a.locked(ctx, s)
	if locked {
		err = a.unlock(ctx, s)
	}
	if err != nil {
		return err
	}
	if a.awaitTools(ctx); len(a.page.Tools()) == 0 && ctx.Err() == nil {
		a.evidence.Offered = []string{}
		if why := a.page.WhyNoTools(ctx); why != nil {
			return problem.New(why,
				"check that this is the store's home page, and ask your platform whether it offers agent tools there")
		}
	}
	return ctx.Err()
}

func (a *auditor) locked(ctx context.Context, s *engine.Session) (bool, error) {
	address, err := a.pageInBounds(ctx, s)
	return err == nil && path.Base(address.Path) == "password", err
}

func (a *auditor) unlock(ctx context.Context, s *engine.Session) error {
	const hint = "put the storefront password in the environment variable " + PasswordVariable
	if a.Password == "" {
		return problem.New(errors.New("the store is behind a password"), hint)
	}
	ctx, cancel := context.WithTimeout(ctx, 3*toolPatience)
	defer cancel()
	form := a.page.Document()
	if err := a.page.Fill(ctx, passwordField, a.Password); err != nil {
		return problem.New(fmt.Errorf("the password could not be entered: %w", err),
			"use a theme with the usual password form")
	}
	// The page may leave before the script has returned. What counts is that it leaves.
	_, _ = a.page.Eval(ctx, submitPassword)
	for a.page.Document() == form {
		if !wake.Sleep(ctx, registrationGap/10) {
			return problem.New(errors.New("the password page did not answer"), "try again, with --headed to watch")
		}
	}
	if locked, err := a.locked(ctx, s); err != nil {
		return err
	} else if locked {
		return problem.New(errors.New("the store did not accept the password"), hint)
	}
	// The password page leads home, and so loses the locale.
	if err := a.page.Navigate(ctx, s.URL()); err != nil {
		return err
	}
	_, err := a.pageInBounds(ctx, s)
	return err
}

// awaitTools lists the page's tools, once it has stopped registering them.
func (a *auditor) awaitTools(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, toolPatience)
	defer cancel()
	// An app's own tools may come well before the platform's.
	first := ""
	if i := slices.IndexFunc(a.pack.Steps, isRequiredCall); i >= 0 {
		first = a.pack.Steps[i].Call
	}
	_, _ = a.page.WaitTool(ctx, first) // one that never comes is absent
	for count := -1; count != len(a.page.Tools()) && ctx.Err() == nil; wake.Sleep(ctx, registrationGap) {
		count = len(a.page.Tools())
	}
	a.listTools()
}

func (a *auditor) listTools() {
	for _, tool := range a.page.Tools() {
		if !slices.Contains(a.evidence.Offered, tool.Name) {
			a.evidence.Offered = append(a.evidence.Offered, tool.Name)
		}
	}
}
