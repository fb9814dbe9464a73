package site

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"crosscheck/scenarios"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Servers runs the commands that start sites. Each runs once, for all the sessions that name it, until Close.
type Servers struct {
	// Retry starts a command again after it has failed to start. Without it, a suite waits for a broken one only once.
	Retry bool

	// mu is held while a server starts, so that those who want it too wait for it.
	mu      sync.Mutex
	started []*process
}

// Use has a site's server answering, and keeps it from being replaced until the site is closed.
func (all *Servers) Use(ctx context.Context, site *Served, server scenarios.Server) error {
	if server.URL == "" {
		return problem.New(errors.New("--server has no address to wait for"),
			"give the site's address, such as http://localhost:5173")
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	p, err := all.find(ctx, server)
	if p == nil {
		return err
	}
	if err := p.await(ctx, server); err != nil {
		return err
	}
	p.users.Add(1)
	site.process = p
	return nil
}

// find returns the process for a server, which it may start. It returns none where another's server is reused.
func (all *Servers) find(ctx context.Context, server scenarios.Server) (*process, error) {
	all.started = slices.DeleteFunc(all.started, func(p *process) bool {
		return p.hasEnded() && (p.failure == nil || all.Retry)
	})
	if i := slices.IndexFunc(all.started, func(p *process) bool { return p.runs(server) }); i >= 0 {
		return all.started[i], nil
	}
	// Another command's server would answer in this one's place, and the wrong build would be judged.
	for _, p := range all.started {
		if p.hasEnded() || !p.backends[origin.Backend(server.URL)] {
			continue
		}
		if p.users.Load() > 0 {
			return nil, problem.New(fmt.Errorf("the server %q needs %s, where %q is in use", server.Label,
				origin.Of(server.URL), p.server.Label),
				"give each its own port, or mark both scenarios serial: true")
		}
		p.stop()
	}
	if answers := ask(ctx, server.URL) == nil; !answers {
		p := start(server)
		all.started = append(all.started, p)
		return p, nil
	}
	if reuse := server.Reuse; reuse != nil && *reuse || reuse == nil && !inCI() {
		return nil, nil
	}
	return nil, problem.New(fmt.Errorf("something already answers at %s, so the server %q was not started",
		origin.Of(server.URL), server.Label),
		"stop it; or, if it is the build to test, leave the server out or give it reuse: true")
}

func inCI() bool { return !slices.Contains([]string{"", "0", "false"}, os.Getenv("CI")) }

// Close stops the servers that were started, and waits for their processes to end.
func (all *Servers) Close() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, p := range all.started {
		p.stop()
	}
}
