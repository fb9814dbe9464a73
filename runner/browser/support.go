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

func (b *Browser) knownComplete() bool {
	var major int
	_, version, _ := strings.Cut(b.version, "/")
	_, err := fmt.Sscanf(version, "%d", &major)
	return err == nil && major >= firstCompleteVersion
}

// findLack says which of the hints that the gate decides by is lost on the browser's own route, or returns "".
func (b *Browser) findLack(ctx context.Context) (string, error) {
	if b.knownComplete() {
		return "", nil
	}
	_, lacks, err := b.tryWebMCP(ctx)
	return lacks, err
}

// tryWebMCP registers a tool, and says whether the browser's own WebMCP served it and what that lost.
func (b *Browser) tryWebMCP(ctx context.Context) (native bool, lacks string, err error) {
	trial, err := b.NewContext(ctx, ContextOptions{})
	if err != nil {
		return false, "", err
	}
	defer trial.Close()
	if !b.hasDomain {
		return false, "", nil
	}
	// The stub answers for localhost, a secure origin, so nothing is sent.
	trial.update(func() {
		trial.restoring = true
		trial.intercept(trial.main)
	})
	if _, err := trial.load(ctx, "http://localhost/"); err != nil {
		return false, "", err
	}
	var tool Tool
	if _, err = trial.Eval(ctx, hintsScript); err == nil {
		waiting, cancel := context.WithTimeout(ctx, readLimit)
		defer cancel()
		tool, err = trial.WaitTool(waiting, "trial")
	}
	switch {
	case err != nil:
		return false, "does not report a page's tools", ctx.Err()
	case tool.Route == witness.RouteNative && !tool.Hints.Consequential:
		return true, "does not report that a tool is consequential", nil
	case tool.Route == witness.RouteNative && !tool.Hints.ReadOnly:
		return true, "does not report that a tool is read-only", nil
	}
	return tool.Route == witness.RouteNative, "", nil
}
