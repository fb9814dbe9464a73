package site

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"crosscheck/runner/command"
	"crosscheck/runner/engine/wake"
	"crosscheck/scenarios"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

const askEvery = 50 * time.Millisecond

// process is a server's command, running or ended.
type process struct {
	server scenarios.Server
	cancel context.CancelFunc
	output lastOutput
	users  atomic.Int64
	// exit may be read once ended has closed.
	ended chan struct{}
	exit  error
	// Servers.mu guards these: where it has answered, and why it never did.
	backends map[string]bool
	failure  error
}

func start(server scenarios.Server) *process {
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{server: server, cancel: cancel, ended: make(chan struct{}), backends: map[string]bool{}}
	go func() {
		defer close(p.ended)
		p.exit = cmp.Or(command.Serve(ctx, server.Dir, server.Argv, &p.output), errors.New("exit status 0"))
	}()
	return p
}

func (p *process) runs(server scenarios.Server) bool {
	return p.server.Dir == server.Dir && slices.Equal(p.server.Argv, server.Argv)
}

func (p *process) hasEnded() bool { return wake.Closed(p.ended) }

func (p *process) stop() {
	p.cancel()
	<-p.ended
}

// await waits until the server answers. One that has never answered anywhere is stopped if it does not.
func (p *process) await(ctx context.Context, server scenarios.Server) error {
	backend := origin.Backend(server.URL)
	if p.failure != nil || p.backends[backend] {
		return p.failure
	}
	waiting, cancel := context.WithTimeout(ctx, server.Timeout)
	defer cancel()
	last := ask(waiting, server.URL)
	for last != nil && !p.hasEnded() && wake.Sleep(waiting, askEvery) {
		if err := ask(waiting, server.URL); waiting.Err() == nil {
			last = err
		}
	}
	var err error
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the server %q was still starting: %w", server.Label, ctx.Err())
	case p.hasEnded():
		err = problem.New(fmt.Errorf("the server %q ended before it answered (%w); %s", server.Label, p.exit, &p.output),
			"run the command by hand; it must keep running, in the foreground")
	case last != nil:
		err = problem.New(fmt.Errorf("the server %q was not ready at %s within %s (%w); %s", server.Label,
			origin.Of(server.URL), server.Timeout, last, &p.output),
			"check the address against what it printed, or give the server a longer timeout")
	default:
		p.backends[backend] = true
		return nil
	}
	if len(p.backends) == 0 {
		p.failure = err
		p.stop()
	}
	return err
}

// ServerErr says how the site's server has ended, if it was started for it and has.
func (s *Served) ServerErr() error {
	if s == nil || s.process == nil || !s.process.hasEnded() {
		return nil
	}
	p := s.process
	return problem.New(fmt.Errorf("the server %q ended during the run (%w); %s", p.server.Label, p.exit, &p.output),
		"run the command by hand, and repeat the calls")
}

var readiness = &http.Transport{
	DisableKeepAlives: true,
	// Nothing secret is sent and only the status is read. The browser judges the certificate.
	TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(origin.Resolved(host), port))
	},
}

// ask returns why an address is not ready, or nil. A redirect or a demand for a login shows that it is.
func ask(ctx context.Context, address string) error {
	// A dev server may compile the page before it answers.
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// Dev servers give their index.html only to those who ask for a page.
	request.Header.Set("Accept", "text/html, */*")
	response, err := readiness.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode > http.StatusForbidden {
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
	return nil
}

// lastOutput keeps the end of what a server prints.
type lastOutput struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (o *lastOutput) Write(data []byte) (int, error) {
	const keptBytes = 8 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.kept = append(o.kept, data...); len(o.kept) > keptBytes {
		o.kept, o.cut = o.kept[len(o.kept)-keptBytes:], true
	}
	return len(data), nil
}

// String gives the last lines as one. They are whole, since a part of a secret would not be masked.
func (o *lastOutput) String() string {
	const mostLines = 15
	o.mu.Lock()
	defer o.mu.Unlock()
	text := string(o.kept)
	if o.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	var lines []string
	for line := range strings.Lines(colours.ReplaceAllString(text, "")) {
		// A stack's frames would push out the error above them.
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "at ") {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return "it printed nothing"
	}
	return "its last output: " + strings.Join(lines[max(0, len(lines)-mostLines):], " | ")
}

// Dev servers colour their output even into a pipe.
var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
