package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent"
	"crosscheck/runner/agent/evaltools"
	"crosscheck/runner/agent/incidenttools"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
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
	// evals is filled in by --scenarios, resolveLive and withEngine.
	evals evals.Options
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
	f.addScenarios(cmd)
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
	return scenarios.Resolve(target, f.loadOptions())
}

func (f *engineFlags) loadOptions() scenarios.LoadOptions {
	return scenarios.LoadOptions{Site: f.site, Env: os.LookupEnv}
}

func (f *engineFlags) addScenarios(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.evals.Folder, "scenarios", "", "list the scenarios in this `folder` (default: the target's, or the working folder)")
}

// resolveLive is resolve for a live session. A folder with scenarios and no index.html opens on the first of them.
func (f *engineFlags) resolveLive(target string) (*scenarios.Scenario, error) {
	if info, err := os.Stat(f.evals.Folder); f.evals.Folder != "" && (err != nil || !info.IsDir()) {
		return nil, problem.New("give --scenarios a folder of scenario files", "there is no folder %s", f.evals.Folder)
	}
	if _, err := os.Stat(filepath.Join(target, "index.html")); err == nil {
		return f.resolve(target)
	}
	var firstErr error
	for _, path := range evals.Files(target) {
		found, err := scenarios.LoadAll(path, f.loadOptions())
		if err == nil {
			f.evals.Folder, f.evals.FolderIsTarget = cmp.Or(f.evals.Folder, target), f.evals.Folder == ""
			return found[0], nil
		}
		if !errors.Is(err, scenarios.ErrNotScenario) && !errors.Is(err, scenarios.ErrFragment) {
			firstErr = cmp.Or(firstErr, err)
		}
	}
	if firstErr != nil {
		return nil, firstErr
	}
	return f.resolve(target)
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
	f.evals.Engine, f.evals.Book, f.evals.Home = e, book, a.home
	err = cmp.Or(use(e, book), e.Close())
	if _, said := errors.AsType[exitStatus](err); err == nil || said {
		return err
	}
	return problem.New(e.Masker().Text(problem.Hint(err)), "%s", e.Masker().Text(err.Error()))
}

// live is a session that agents work in.
type live struct {
	engine *engine.Engine
	rooms  *incident.Rooms
	// evals must be closed before the engine.
	evals    *evals.Service
	session  string
	registry agent.Registry
	// needed are the toolsets that an agent gets unless it asks for others.
	needed []agent.Toolset
}

func openLive(ctx context.Context, e *engine.Engine, f *engineFlags, actor witness.Actor, scenario *scenarios.Scenario) (*live, error) {
	l := &live{engine: e, rooms: incident.New(e, incident.Options{Hold: f.hold, Fresh: f.fresh})}
	options := f.evals
	options.Target, options.Load = scenario, f.loadOptions()
	l.evals = evals.New(options)
	evalTools, evalRuns := evaltools.Tools(l.evals, f.hold)
	l.registry = slices.Concat(pagetools.Tools(e, f.hold, incidenttools.Proposals(l.rooms), evalRuns), incidenttools.Tools(l.rooms).Logged(e), evalTools.Logged(e))
	// A practice site has steps too, but whoever opens one has come for the page's tools.
	if options.FolderIsTarget || len(scenario.Steps) > 0 && !strings.HasPrefix(scenario.Source, "practice:") {
		l.needed = append(l.needed, agent.Eval)
	}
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
