package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/attach"
	"crosscheck/runner/engine"
	"crosscheck/runner/server"
	"crosscheck/runner/server/httpapi"
	"crosscheck/runner/server/notify"
	"crosscheck/scenarios"
	"crosscheck/tui/console"
	"crosscheck/tui/sshd"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	mostSessions = 16
	drainTimeout = 30 * time.Second
)

type serveFlags struct {
	engineFlags
	ssh     sshd.Options
	http    httpapi.Options
	webhook string
	sshHost string
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve TARGET --authorized-keys FILE",
		Short: "Run the shared box: consoles over SSH, and agents over HTTP",
		Long: "Run the shared box. Operators open the console with plain ssh, " +
			"and agents connect over HTTP with a credential.\n" +
			"A folder of scenarios opens one session for each. An address with no host is on loopback.",
		Example: "  crosscheck serve scenarios/ --ssh 0.0.0.0:2222 --authorized-keys keys --http 8700",
		Args:    arguments(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.serve(cmd.Context(), &f, args[0]) },
	}
	f.addAttended(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.ssh.Address, "ssh", "127.0.0.1:2222", "`address` for operators")
	flags.StringVar(&f.sshHost, "ssh-host", "",
		"the `host[:port]` at which operators reach --ssh, for the webhook's ssh command")
	flags.StringVar(&f.ssh.AuthorizedKeys, "authorized-keys", "", "`file` of the operators' public keys")
	flags.StringVar(&f.http.Address, "http", "", "`address` for agents, /healthz and downloads")
	flags.StringVar(&f.http.CertFile, "tls-cert", "", "certificate `file` for --http")
	flags.StringVar(&f.http.KeyFile, "tls-key", "", "the certificate's key `file`")
	flags.BoolVar(&f.http.BehindProxy, "behind-proxy", false, "a proxy provides TLS, so --http may be any address")
	flags.StringVar(&f.http.PublicURL, "public-url", "", "the `URL` at which clients reach --http")
	flags.Uint16Var(&f.http.Rate, "rate", httpapi.DefaultRate, "allow each credential `N` requests a second")
	flags.BoolVar(&f.http.AgentPage, "agent-page", false, "offer the agents' tools as a WebMCP page on --http")
	flags.StringVar(&f.webhook, "webhook", os.Getenv("CROSSCHECK_WEBHOOK"),
		"`URL` to notify when an incident opens or a request waits (CROSSCHECK_WEBHOOK)")
	return cmd
}

// shared is a box that is being served.
type shared struct {
	*server.Server
	store *ledger.Ledger
	ssh   *sshd.Server
	http  *httpapi.Server
}

func (a *app) serve(ctx context.Context, f *serveFlags, target string) error {
	targets, err := f.check(target)
	if err != nil {
		return err
	}
	err = a.withEngine(&f.engineFlags, func(e *engine.Engine, store *ledger.Ledger) error {
		s := &shared{Server: f.newBox(targets[0]), store: store}
		defer s.Close()
		socket, err := attach.Listen(a.home)
		if err != nil {
			return err
		}
		defer socket.Close()
		defer s.stopListening()
		if err := s.listen(f, a.home); err != nil {
			return err
		}
		if err := s.openAll(ctx, targets); err != nil {
			return err
		}

		// Connections outlive ctx, so that they see the drain to its end.
		serving, stop := context.WithCancel(context.WithoutCancel(ctx))
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		workers.Go(func() { socket.Serve(serving, serveAgents(s.Server)) })
		defer e.KeepAlive(ctx, s.Sessions...)()
		workers.Go(func() { s.runUpkeep(ctx, a.home, store) })
		workers.Go(func() { s.keepLog(serving) })
		if f.webhook != "" {
			workers.Go(func() { notify.Run(ctx, e, f.webhook, sshCommand(s.ssh.Address(), f.sshHost)) })
		}
		if err := s.announce(a.json); err != nil {
			return err
		}
		<-ctx.Done()
		serverLog("draining")
		draining, cancel := context.WithTimeout(serving, drainTimeout)
		defer cancel()
		e.Drain(draining)
		return nil
	})
	if err == nil {
		serverLog("stopped")
	}
	return err
}

// check refuses what is wrong with the flags or the target before anything starts.
func (f *serveFlags) check(target string) (targets []*scenarios.Scenario, err error) {
	if f.ssh.AuthorizedKeys == "" {
		return nil, problem.New(errors.New("there are no operators' keys"),
			"give --authorized-keys FILE, with one public key on each line")
	}
	if f.ssh.Address, _, err = httpapi.BindAddress(f.ssh.Address); err != nil {
		return nil, err
	}
	if _, _, err := splitSSHHost(f.sshHost); err != nil {
		return nil, err
	}
	if f.http.Rate == 0 {
		return nil, problem.New(errors.New("--rate cannot be 0"),
			"give a number from 1 up; to stop an agent, revoke its credential")
	}
	if h := f.http; h.Address == "" && (h.AgentPage || h.BehindProxy || h.CertFile+h.KeyFile+h.PublicURL != "") {
		return nil, problem.New(errors.New("--agent-page, --tls-cert, --tls-key, --behind-proxy and --public-url need --http"),
			"give an address, such as --http 8700")
	}
	if f.webhook != "" {
		if err := notify.Check(f.webhook); err != nil {
			return nil, err
		}
	}
	if targets, err = f.resolveAll(target); err != nil {
		return nil, err
	}
	switch {
	case len(targets) > mostSessions:
		return nil, problem.New(fmt.Errorf("%d scenarios are more than the %d sessions that a box holds",
			len(targets), mostSessions),
			"serve a folder with fewer, and list the rest with --scenarios")
	case len(targets) > 1 && f.connect.address != "":
		return nil, problem.New(errors.New("sessions that share a connected browser's logins would not be isolated"),
			"serve one scenario, or leave out --connect")
	case len(targets) > 1 && f.Browser.Profile != "":
		return nil, problem.New(errors.New("sessions that share a --profile would not be isolated"),
			"log in with each scenario's setup instead")
	}
	return targets, nil
}

func (s *shared) listen(f *serveFlags, home string) (err error) {
	f.ssh.Home, f.ssh.Log, f.ssh.Console = home, serverLog, s.console
	if s.ssh, err = sshd.Listen(f.ssh); err != nil || f.http.Address == "" {
		return err
	}
	f.http.Version, f.http.Credentials, f.http.Source, f.http.Health = buildVersion(), s.Credentials,
		s.SourceFor, s.Engine.Health
	s.http, err = httpapi.Listen(f.http)
	return err
}

func (s *shared) stopListening() {
	if s.http != nil {
		s.http.Close()
	}
	if s.ssh != nil {
		s.ssh.Close()
	}
}

// openAll fails only if no session opens: one site that is down must not keep operators from the others.
func (s *shared) openAll(ctx context.Context, targets []*scenarios.Scenario) (err error) {
	opened := false
	for _, scenario := range targets {
		id := sessionName(scenario, s.Sessions)
		if err = s.Open(ctx, witness.System, scenario, id); err == nil {
			opened = true
		} else if len(targets) > 1 {
			serverLog(fmt.Sprintf("session %s did not open, and will be tried again: %s", id,
				s.Engine.Masker().Text(problem.Sentence(err))))
		}
	}
	if opened {
		return nil
	}
	return err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// sessionName is the same after a restart, so that a credential can be limited to it.
func sessionName(scenario *scenarios.Scenario, taken []string) string {
	name := scenario.Site.Practice
	if address, err := url.Parse(scenario.Site.URL); err == nil && address.Host != "" {
		name = address.Host
	}
	if _, err := os.Stat(scenario.Source); err == nil {
		name = strings.TrimSuffix(filepath.Base(scenario.Source), filepath.Ext(scenario.Source))
	}
	stem := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-"), "site")
	name = stem
	for i := 2; slices.Contains(taken, name); i++ {
		name = fmt.Sprintf("%s-%d", stem, i)
	}
	return name
}

// announce starts to serve, and says where.
func (s *shared) announce(asJSON bool) error {
	where := struct {
		SSH      string   `json:"ssh"`
		HostKey  string   `json:"host_key"`
		MCP      string   `json:"mcp,omitempty"`
		Sessions []string `json:"sessions"`
	}{SSH: s.ssh.Address(), HostKey: s.ssh.Fingerprint(), Sessions: s.Sessions}
	if s.http != nil {
		where.MCP = s.http.URL() + "/mcp"
		s.Credentials.URL = where.MCP
	}
	go s.ssh.Serve()
	serverLog(fmt.Sprintf("operators: ssh on %s, host key %s", where.SSH, where.HostKey))
	if s.http != nil {
		go s.http.Serve()
		serverLog("agents: " + where.MCP)
	}
	serverLog("ready, with sessions " + strings.Join(s.Sessions, ", "))
	if asJSON {
		return printJSON(where)
	}
	return nil
}

func (s *shared) console(ctx context.Context, client sshd.Client) error {
	return runConsole(ctx, s.Server, client.Approver,
		console.Options{Operator: client.Operator, Exporter: newExporter(s.store, s.http),
			Input: client.Input, Output: client.Output, Environ: client.Environ, Sizes: client.Sizes})
}

func serverLog(text string) {
	fmt.Fprintln(os.Stderr, time.Now().Format(time.DateTime), escape.Line(text))
}
