package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/model"
	"crosscheck/runner/agent/pagetools"
	"crosscheck/runner/agent/worker"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/runner/gate"
	"crosscheck/runner/server"
	"crosscheck/scenarios"
	"crosscheck/witness/problem"
)

// engineFlags are the flags of commands that drive a browser.
type engineFlags struct {
	engine.Options
	connect connectFlag
	site    string
	hold    time.Duration
	login   loginFlags
	// agent is the built-in agent's model, and worker the agent that withEngine makes of it.
	agent  string
	worker worker.Agent
	// fresh opens a new incident rather than resuming the last.
	fresh bool
	// showStep is set by a demo, which draws a recovery as it happens.
	showStep func(context.Context, func())
	// evals is filled in by --scenarios, resolveLive and withEngine.
	evals evals.Options
}

func (f *engineFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.site, "site", "",
		"use this `site` in place of the scenario's; an origin with no / keeps the scenario's path")
	f.connect.add(flags)
	f.login.add(cmd)
	flags.BoolVar(&f.Browser.Headed, "headed", false, "show the browser's window")
	f.addCommands(cmd)
}

func (f *engineFlags) addCommands(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.AllowCommands, "allow-commands", false, "let the scenario run the programs that it names")
	cmd.Flags().StringVar(&f.Server, "server", "",
		"start the site with this shell `command`, wait for it, and stop it at the end; needs --allow-commands")
}

// addAttended adds the flags that make sense only with an operator there.
func (f *engineFlags) addAttended(cmd *cobra.Command) {
	f.Attended = true
	f.add(cmd)
	f.addScenarios(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.Browser.Profile, "profile", "", "keep logins in this browser profile `folder`")
	flags.StringVar(&f.agent, "agent", os.Getenv("CROSSCHECK_AGENT"),
		"`model` that does the tasks typed in the console: PROVIDER:MODEL[@URL] (CROSSCHECK_AGENT)")
	flags.DurationVar(&f.RequestLifetime, "expire-after", gate.DefaultLifetime, "how long an unopened request waits")
	flags.DurationVar(&f.hold, "hold", pagetools.DefaultHold, "how long an agent's call is held before it is answered pending")
}

// addUnattended adds the flags that stand in for an operator.
func (f *engineFlags) addUnattended(cmd *cobra.Command) {
	f.hold = pagetools.DefaultHold
	f.add(cmd)
	cmd.Flags().StringSliceVar(&f.Allow, "allow", nil,
		"let agents call these `tools`, unless the scenario or the page asks for confirmation")
}

func (f *engineFlags) resolve(target string) (*scenarios.Scenario, error) {
	return scenarios.Resolve(target, f.loadOptions())
}

func (f *engineFlags) loadOptions() scenarios.LoadOptions {
	return scenarios.LoadOptions{Site: f.site, Env: os.LookupEnv, Login: f.login.Settings}
}

func (f *engineFlags) addScenarios(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.evals.Folder, "scenarios", "",
		"list the scenarios in this `folder` (default: the target's, or the working folder)")
	cmd.Flags().StringSliceVar(&f.evals.Authorized, "authorized", nil, "`origins` besides loopback that are yours to explore")
}

// resolveLive is resolve for one live session. A folder of scenarios opens on the first of them.
func (f *engineFlags) resolveLive(target string) (*scenarios.Scenario, error) {
	all, err := f.resolveAll(target)
	if len(all) == 0 {
		return nil, err
	}
	return all[0], nil
}

// resolveAll gives each scenario of a folder that has no index.html, and else the one target.
// With some that can be read, it still reports the first that cannot.
func (f *engineFlags) resolveAll(target string) (all []*scenarios.Scenario, firstErr error) {
	if info, err := os.Stat(f.evals.Folder); f.evals.Folder != "" && (err != nil || !info.IsDir()) {
		return nil, problem.New(fmt.Errorf("there is no folder %s", f.evals.Folder),
			"give --scenarios a folder of scenario files")
	}
	if _, err := os.Stat(filepath.Join(target, "index.html")); err != nil {
		for _, path := range evals.Files(target) {
			if found, err := scenarios.LoadAll(path, f.loadOptions()); err == nil {
				all = append(all, found[0])
			} else if !errors.Is(err, scenarios.ErrNotScenario) && !errors.Is(err, scenarios.ErrFragment) {
				firstErr = cmp.Or(firstErr, err)
			}
		}
	}
	if len(all) > 0 || firstErr != nil {
		f.evals.Folder, f.evals.FolderIsTarget = cmp.Or(f.evals.Folder, target), f.evals.Folder == ""
		return all, firstErr
	}
	one, err := f.resolve(target)
	if err != nil {
		return nil, err
	}
	return []*scenarios.Scenario{one}, nil
}

// withEngine runs use with the ledger open and an engine on it.
func (a *app) withEngine(f *engineFlags, use func(*engine.Engine, *ledger.Ledger) error) error {
	if f.agent != "" {
		// Never a command: whoever may approve over SSH must not thereby get a shell.
		client, err := model.Parse(f.agent, nil)
		if err != nil {
			return err
		}
		f.worker = worker.Loop(client)
	}
	var err error
	if f.Browser.Connect, err = f.connect.read(); err != nil {
		return err
	}
	store, err := ledger.Open(a.home)
	if err != nil {
		return err
	}
	defer store.Close()
	options := f.Options
	options.Ledger, options.Browser.Path = store, a.browser
	e := engine.New(options)
	f.evals.Engine, f.evals.Ledger, f.evals.Home = e, store, a.home
	err = cmp.Or(use(e, store), e.Close())
	if _, said := errors.AsType[exitStatus](err); err == nil || said {
		return err
	}
	return problem.New(fmt.Errorf("%s", e.Masker().Text(err.Error())), e.Masker().Text(problem.Hint(err)))
}

// newBox returns the box for a target. It is called within withEngine.
func (f *engineFlags) newBox(target *scenarios.Scenario) *server.Server {
	options := f.evals
	options.Target, options.Load = target, f.loadOptions().WithLoginOnlyFor(target.Site)
	return server.New(server.Options{Evals: options, Hold: f.hold, FreshIncidents: f.fresh,
		ShowStep: f.showStep, Agent: f.worker})
}
