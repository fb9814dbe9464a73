package browser

import (
	"context"
	"fmt"
	"strings"

	"crosscheck/witness"
)

// From this version on, the browser's WebMCP is known to report every hint. An older one is tried.
const firstCompleteVersion = 156

const hintsScript = `void document.modelContext.registerTool({name: 'trial', description: 'Does nothing.', execute() {},
	annotations: {readOnlyHint: true, consequentialHint: true}})`

// Lacks says what the browser's own WebMCP lacks, for which the shim stands in. It is empty where nothing is known to.
func (b *Browser) Lacks() string { return b.lacks }

// findLack says which of the hints that the gate decides by is lost on the browser's own route, or returns "".
func (b *Browser) findLack(ctx context.Context) (string, error) {
	var major int
	_, version, _ := strings.Cut(b.version, "/")
	if _, err := fmt.Sscanf(version, "%d", &major); err == nil && major >= firstCompleteVersion {
		return "", nil
	}
	trial, err := b.NewContext(ctx, ContextOptions{})
	if err != nil {
		return "", err
	}
	defer trial.Close()
	if !b.hasDomain {
		return "", nil
	}
	// The stub answers for localhost, a secure origin, so nothing is sent.
	trial.update(func() {
		trial.restoring = true
		trial.intercept(trial.main)
	})
	if _, err := trial.load(ctx, "http://localhost/"); err != nil {
		return "", err
	}
	var tool Tool
	if _, err = trial.Eval(ctx, hintsScript); err == nil {
		waiting, cancel := context.WithTimeout(ctx, readLimit)
		defer cancel()
		tool, err = trial.WaitTool(waiting, "trial")
	}
	switch {
	case err != nil:
		return "does not report a page's tools", ctx.Err()
	case tool.Route == witness.RouteNative && !tool.Hints.Consequential:
		return "does not report that a tool is consequential", nil
	case tool.Route == witness.RouteNative && !tool.Hints.ReadOnly:
		return "does not report that a tool is read-only", nil
	}
	return "", nil
}
