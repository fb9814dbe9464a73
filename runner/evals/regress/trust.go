package regress

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

const (
	practicePrefix = "practice:"
	hintTrust      = "give `case run` the scenario that it came from with --scenario, or read the case and pass --trust"
)

// permitted is how a case may run.
type permitted struct {
	scenario *scenarios.Scenario
	// caller is empty for the operator's own steps.
	caller witness.Actor
	// bounded says that nothing but the case vouches for its site and observers.
	bounded bool
}

// Permitted returns the scenario that the case runs as, or why it is refused.
func (c *Case) Permitted(db *ledger.Ledger, opts RunOptions) (*scenarios.Scenario, error) {
	as, err := c.permit(db, opts)
	return as.scenario, err
}

func (c *Case) permit(db *ledger.Ledger, opts RunOptions) (permitted, error) {
	imported := cmp.Or(opts.Caller, witness.Import)
	if opts.Declared != nil {
		scenario, caller, err := c.onDeclared(opts)
		return permitted{scenario: scenario, caller: caller}, err
	}
	key, err := db.Key()
	if err != nil {
		return permitted{}, err
	}
	own := c.Signer() == key.Public() && c.ChosenBy != ByImport
	if !own && !opts.Trust {
		scenario, err := c.confined(opts)
		return permitted{scenario, imported, true}, err
	}
	dir := "."
	if run, err := history.Run(db, c.Run); own && err == nil {
		dir = cmp.Or(run.Contract.Dir, dir)
	}
	scenario, err := c.load(c.Scenario, dir, os.LookupEnv, opts)
	if c.ChosenBy == ByOperator {
		return permitted{scenario: scenario, caller: opts.Caller}, err
	}
	return permitted{scenario: scenario, caller: imported}, err
}

// site is what takes the place of the scenario's own site, or "".
func (c *Case) site(opts RunOptions) string {
	switch name, _, _ := strings.Cut(c.Build, "?"); {
	case opts.Site != "":
		return opts.Site
	case strings.HasPrefix(c.Build, practicePrefix) && opts.Environment != ReproduceSource:
		return name
	case strings.HasPrefix(c.Build, practicePrefix), c.Scenario.Get("site").IsZero():
		return c.Build
	default:
		return ""
	}
}

func (c *Case) load(document value.Value, dir string, env func(string) (string, bool),
	opts RunOptions) (*scenarios.Scenario, error) {
	site := c.site(opts)
	// Another build of a folder is served as the recorded one was.
	if info, err := os.Stat(opts.Site); err == nil && info.IsDir() && document.Get("site").Kind() == value.Object {
		if folder, err := filepath.Abs(opts.Site); err == nil {
			document, site = document.With("site", document.Get("site").With("dir", scenarios.Literal(value.Text(folder)))), ""
		}
	}
	return parse(document, dir, scenarios.LoadOptions{Site: site, Env: env, Login: opts.Login})
}

func (c *Case) onDeclared(opts RunOptions) (*scenarios.Scenario, witness.Actor, error) {
	declared := *opts.Declared
	if site := c.site(opts); opts.Site != "" || declared.Site.Practice != "" && strings.HasPrefix(site, practicePrefix) {
		other, err := parse(value.ObjectOf(), ".", scenarios.LoadOptions{Site: site, Untrusted: true})
		if err != nil {
			return nil, "", err
		}
		if other.Site.Dir != "" {
			other.Site.Mount, other.Site.SPA = declared.Site.Mount, declared.Site.SPA
		}
		declared.Site = declared.Site.MovedTo(other.Site)
	} else if opts.Environment == ReproduceSource && declared.Site.Label != c.Build {
		return nil, "", problem.New(fmt.Errorf("the case failed on %s, and the scenario's site is %s",
			c.Build, declared.Site.Label),
			"name the build that failed with --site")
	}
	differs := func(key string) bool {
		return key != "name" && !value.Equal(c.Scenario.Get(key), declared.Document.Get(key))
	}
	if !slices.ContainsFunc(scenarios.DraftKeys, differs) {
		return &declared, opts.Caller, nil
	}
	scenario, err := confine(c.Scenario, &declared, opts)
	return scenario, cmp.Or(opts.Caller, witness.Import), err
}

// confined is the case as it may run when it comes from elsewhere: on a web address or a practice site, with observers
// that only look.
func (c *Case) confined(opts RunOptions) (*scenarios.Scenario, error) {
	if !opts.Login.IsZero() && opts.Site == "" {
		return nil, problem.New(errors.New("a case from elsewhere cannot choose the site that gets your login"),
			"name the site with --site")
	}
	frame := value.ObjectOf()
	for _, member := range c.Scenario.Members() {
		switch {
		case slices.Contains([]string{"site", "browser", "serial", "timeout", "observe"}, member.Key):
			frame = frame.With(member.Key, member.Value)
		case member.Key == "server" && opts.Site != "": // the operator has named a site, and starts it
		case slices.Contains(scenarios.LoginKeys, member.Key):
			if opts.Login.IsZero() {
				return nil, problem.New(fmt.Errorf("a case from elsewhere cannot have %q", member.Key),
					"give your own login as flags, with --site; or "+hintTrust)
			}
		case !slices.Contains(scenarios.DraftKeys, member.Key) && member.Value.Len() > 0:
			return nil, problem.New(fmt.Errorf("a case from elsewhere cannot have %q", member.Key), hintTrust)
		}
	}
	read := frame
	if c.site(opts) != "" {
		read = read.With("site", value.Value{})
	}
	if err := checkEnv(read, opts); err != nil {
		return nil, err
	}
	declared, err := c.load(frame, ".", grantedEnv(opts), opts)
	if err != nil && opts.Site == "" {
		return nil, problem.New(err, "name the build to test with --site")
	} else if err != nil {
		return nil, err
	}
	if declared.Site.Dir != "" && opts.Site == "" {
		return nil, problem.New(fmt.Errorf("a case from elsewhere cannot choose a folder to serve (%s)", declared.Site.Label),
			"name the folder with --site")
	}
	for _, o := range declared.Observe {
		if why := o.Overreach(""); why != "" {
			return nil, problem.New(fmt.Errorf("a case from elsewhere cannot use the observer %q, which %s", o.Name, why),
				hintTrust)
		}
	}
	return confine(c.Scenario, declared, opts)
}

// confine takes from a case what a draft may hold. Where the case allows a tool, the declared access stands.
func confine(document value.Value, declared *scenarios.Scenario, opts RunOptions) (*scenarios.Scenario, error) {
	draft := value.ObjectOf()
	for _, key := range scenarios.DraftKeys {
		draft = draft.With(key, document.Get(key))
	}
	draft = draft.With("tools", draft.Get("tools").Map(func(_ string, tool value.Value) value.Value {
		if tool.Get("access").Str() == string(witness.AccessAllow) {
			return tool.With("access", value.Value{})
		}
		return tool
	}))
	if err := checkEnv(draft, opts); err != nil {
		return nil, err
	}
	scenario, err := scenarios.ConfineWith(draft, declared, grantedEnv(opts))
	if err != nil {
		return nil, problem.New(fmt.Errorf("the case is held to the rules of a draft: %w", err), hintTrust)
	}
	return scenario, nil
}

func checkEnv(document value.Value, opts RunOptions) error {
	missing := slices.DeleteFunc(scenarios.EnvNames(document), func(name string) bool { return slices.Contains(opts.Env, name) })
	if len(missing) > 0 {
		names := strings.Join(missing, ",")
		return problem.New(fmt.Errorf("the case wants to read the environment (%s)", names),
			"if the site may have them, pass --env "+names)
	}
	return nil
}

func grantedEnv(opts RunOptions) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if !slices.Contains(opts.Env, name) {
			return "", false
		}
		return os.LookupEnv(name)
	}
}

// Allowance lists the tools that an operator allows by running the case by hand: those of its steps but the Unsent,
// if the site is one that the operator named, a practice site or on this machine. Like --allow, it lifts no confirm
// that comes from a scenario or a consequential hint.
func (c *Case) Allowance(opts RunOptions) []string {
	// The scenario's site, if it has one, is the one that is opened.
	site := cmp.Or(c.site(opts), c.Scenario.Get("site").Get("dir").Or(c.Scenario.Get("site")).Str())
	if opts.Site == "" && opts.Declared == nil {
		named, err := parse(value.ObjectOf(), ".", scenarios.LoadOptions{Site: site, Untrusted: true})
		if strings.Contains(site, "${") || err == nil && named.Site.URL != "" && !origin.OnLoopback(named.Site.URL) {
			return nil
		}
	}
	var tools []string
	for _, step := range c.Scenario.Get("steps").Items() {
		if name := step.Get("call").Str(); name != "" && !slices.Contains(c.Unsent, name) {
			tools = append(tools, name)
		}
	}
	return tools
}
