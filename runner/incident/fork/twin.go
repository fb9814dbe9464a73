package fork

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"crosscheck/runner/command"
	"crosscheck/runner/engine"
	"crosscheck/runner/network"
	"crosscheck/runner/site"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 30 * time.Second
	// Nothing announces that a server has come up, so it is asked this often.
	pollInterval = 50 * time.Millisecond
)

// twin is one fork's own backend.
type twin struct {
	vars   scenarios.ForkVars
	url    string
	policy network.Policy
	// renewable says that stopping and starting it gives a fresh one.
	renewable bool
	// up says that it has answered.
	up bool
	// recorded says that the ledger has it as running.
	recorded bool

	live    *engine.Session
	config  *scenarios.Twin
	served  *site.Served
	process *command.Process
}

func startTwin(ctx context.Context, live *engine.Session, name string) (*twin, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	t := &twin{vars: scenarios.ForkVars{ID: name, Port: port}, live: live}
	t.config = live.Scenario.Twin.For(t.vars)
	t.renewable = len(t.config.Start) > 0 || t.config.Site.URL == ""
	if t.served, err = site.Open(t.config.Site); err != nil {
		return nil, err
	}
	t.url = t.served.URL
	t.policy = network.Policy{Own: origins(append([]string{t.url}, t.config.Origins...)), Never: origins(live.Addresses())}
	if err = t.policy.Check(); err == nil && len(t.config.Start) > 0 {
		err = t.launch(ctx)
	}
	if err != nil {
		t.stop()
		return nil, err
	}
	return t, nil
}

func origins(addresses []string) []string {
	var all []string
	for _, text := range addresses {
		if address, err := url.Parse(text); err == nil && address.Host != "" {
			all = append(all, address.Scheme+"://"+address.Host)
		}
	}
	return all
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, fmt.Errorf("find a port for the twin: %w", err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// launch runs the start command, which may stay or return, and waits until the twin answers.
func (t *twin) launch(ctx context.Context) (err error) {
	const hint = "run the scenario's fork.start by hand, and see that it serves fork.url"
	if err := recordTwin(t.live, t.vars, false); err != nil {
		return err
	}
	t.recorded = true
	if t.process, err = command.Start(t.live.Scenario.Dir, t.config.Start); err != nil {
		return problem.New(fmt.Errorf("the twin did not start: %w", err), hint)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	// Any answer will do, so only its certificate matters.
	trust := login.Login{Origin: origin.Of(t.url), Roots: t.live.Login().Credentials().Roots}
	trust.TrustCert = t.live.Login().Credentials().TrustCert
	for transport := network.Transport(trust); !answers(ctx, transport, t.url); {
		if err := t.process.Err(); err != nil {
			return problem.New(fmt.Errorf("the twin did not start: %w", err), hint)
		}
		select {
		case <-poll.C:
		case <-ctx.Done():
			return problem.New(fmt.Errorf("the twin did not answer at %s: %w", t.url, ctx.Err()), hint)
		}
	}
	t.up = true
	return nil
}

func answers(ctx context.Context, transport http.RoundTripper, address string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return false
	}
	// The transport follows no redirect, which might lead to the live site.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusInternalServerError
}

func (t *twin) stop() {
	defer t.served.Close()
	if t.recorded {
		defer func() { _ = recordTwin(t.live, t.vars, true) }() // else it is stopped once more after a restart
	}
	if t.process == nil {
		return
	}
	defer t.process.Stop()
	// A start that failed may have found its name taken, and stop would then remove what is not ours.
	if len(t.config.Stop) == 0 || !t.up && t.process.Err() != nil {
		return
	}
	runStop(t.live, t.vars)
}

func runStop(live *engine.Session, vars scenarios.ForkVars) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if _, err := command.Output(ctx, live.Scenario.Dir, live.Scenario.Twin.For(vars).Stop); err != nil {
		live.Note(witness.Warning, fmt.Sprintf("the twin of %s may still be running: %v", vars.ID, err))
	}
}
