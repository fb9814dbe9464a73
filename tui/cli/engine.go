package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/agent/incidenttools"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/gate"
	"crosscheck/runner/incident"
	"crosscheck/runner/mcpserver"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// engineFlags are the flags of commands that drive a browser.
type engineFlags struct {
	engine.Options
	site string
	hold time.Duration
	// fresh opens a new incident rather than resuming the last.
	fresh bool
}

func (f *engineFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.site, "site", "", "use this `site` in place of the scenario's")
	flags.BoolVar(&f.Browser.Headed, "headed", false, "show the browser's window")
	flags.BoolVar(&f.AllowCommands, "allow-commands", false, "let the scenario run the programs that it names")
}

// addAttended adds the flags that make sense only with an operator there.
func (f *engineFlags) addAttended(cmd *cobra.Command) {
	f.Attended = true
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.Browser.Profile, "profile", "", "keep logins in this browser profile `folder`")
	flags.DurationVar(&f.RequestLifetime, "expire-after", gate.DefaultLifetime, "how long an unopened request waits")
	flags.DurationVar(&f.hold, "hold", pagetools.DefaultHold, "how long an agent's call is held before it is answered pending")
}

// addUnattended adds the flags that stand in for an operator.
func (f *engineFlags) addUnattended(cmd *cobra.Command) {
	f.hold = pagetools.DefaultHold
	f.add(cmd)
	cmd.Flags().StringSliceVar(&f.Allow, "allow", nil, "let agents call these `tools`, unless the scenario or the page asks for confirmation")
}

func (f *engineFlags) resolve(target string) (*scenarios.Scenario, error) {
	return scenarios.Resolve(target, scenarios.LoadOptions{Site: f.site, Env: os.LookupEnv})
}

// withEngine runs use with the ledger open and an engine on it.
func (a *app) withEngine(f *engineFlags, use func(*engine.Engine, *ledger.Ledger) error) error {
	book, err := ledger.Open(a.home)
	if err != nil {
		return err
	}
	defer book.Close()
	options := f.Options
	options.Ledger, options.Browser.Path = book, a.browser
	e := engine.New(options)
	err = cmp.Or(use(e, book), e.Close())
	if _, said := errors.AsType[exitStatus](err); err == nil || said {
		return err
	}
	return problem.New(e.Masker().Text(problem.Hint(err)), "%s", e.Masker().Text(err.Error()))
}

// live is a session that agents work in.
type live struct {
	engine   *engine.Engine
	rooms    *incident.Rooms
	session  string
	registry agent.Registry
	// needed are the toolsets that an agent gets unless it asks for others.
	needed []agent.Toolset
}

func openLive(ctx context.Context, e *engine.Engine, f *engineFlags, actor witness.Actor, scenario *scenarios.Scenario) (*live, error) {
	l := &live{engine: e, rooms: incident.New(e, incident.Options{Hold: f.hold, Fresh: f.fresh})}
	l.registry = slices.Concat(pagetools.Tools(e, f.hold, incidenttools.Proposals(l.rooms)), incidenttools.Tools(l.rooms).Logged(e))
	if scenario.Incident != nil || scenario.Twin != nil {
		l.needed = append(l.needed, agent.Incident)
	}
	session, err := e.OpenLive(ctx, actor, scenario)
	if err != nil {
		return nil, err
	}
	l.session = session.Scope.Session
	return l, nil
}

func (l *live) source(toolsets []agent.Toolset) *mcpserver.Local {
	if len(toolsets) == 0 {
		toolsets = l.needed
	}
	// The page toolset is always offered.
	return &mcpserver.Local{Engine: l.engine, Registry: l.registry.Only(append(slices.Clip(toolsets), agent.Page)), Caller: agent.Caller{Session: l.session}}
}

func parseToolsets(names []string) ([]agent.Toolset, error) {
	var known []string
	for _, toolset := range agent.Toolsets {
		known = append(known, string(toolset))
	}
	var toolsets []agent.Toolset
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, problem.New("choose from "+strings.Join(known, ", "), "there is no toolset %q", name)
		}
		toolsets = append(toolsets, agent.Toolset(name))
	}
	return toolsets, nil
}
