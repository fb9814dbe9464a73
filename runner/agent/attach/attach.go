// Package attach is the socket by which agents reach an open console. It carries MCP, and so no approvals.
package attach

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/agent"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/problem"
)

const socketName = "agents.sock"

// Greeting is the line that an agent's side sends before MCP starts.
type Greeting struct {
	// Toolsets is empty for those that the target needs.
	Toolsets []agent.Toolset `json:"toolsets,omitempty"`
	// Session is empty for the first.
	Session string `json:"session,omitempty"`
}

// Listener takes agents for one console.
type Listener struct {
	socket net.Listener
	lock   *flock.Flock
	path   string
}

// Listen opens the home folder's socket. One console at a time has it.
func Listen(home string) (*Listener, error) {
	lock := flock.New(filepath.Join(home, "agents.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, problem.New(fmt.Errorf("cannot lock %s: %w", home, err), "choose another folder with --home")
	} else if !locked {
		return nil, problem.New(fmt.Errorf("a console is already open in %s", home),
			"close it, or give this one and its agents another --home")
	}
	l := &Listener{lock: lock, path: filepath.Join(home, socketName)}
	_ = os.Remove(l.path) // left by a console that was killed
	err := viaShortPath(home, func(path string) (err error) {
		l.socket, err = net.Listen("unix", path)
		return err
	})
	if err == nil {
		err = os.Chmod(l.path, 0o600)
	}
	if err != nil {
		_ = lock.Unlock()
		return nil, problem.New(fmt.Errorf("cannot open the agents' socket: %w", err),
			"choose a folder on a local disk with --home")
	}
	return l, nil
}

// viaShortPath calls use with a path to the socket that fits a socket address, which holds about 100 bytes.
func viaShortPath(home string, use func(path string) error) error {
	const longest = 100
	if path := filepath.Join(home, socketName); len(path) <= longest {
		return use(path)
	}
	absolute, err := filepath.Abs(home)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "cc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.Symlink(absolute, filepath.Join(dir, "h")); err != nil {
		return err
	}
	return use(filepath.Join(dir, "h", socketName))
}

// Serve calls serve for each agent until ctx ends, then closes the socket and waits for them.
func (l *Listener) Serve(ctx context.Context, serve func(context.Context, Greeting, mcp.Transport)) {
	context.AfterFunc(ctx, func() { _ = l.socket.Close() })
	var agents sync.WaitGroup
	defer agents.Wait()
	for {
		conn, err := l.socket.Accept()
		if err != nil {
			return
		}
		agents.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			reader := bufio.NewReader(conn)
			var greeting Greeting
			if line, err := reader.ReadSlice('\n'); err == nil && json.Unmarshal(line, &greeting) == nil {
				serve(ctx, greeting, &mcp.IOTransport{Reader: io.NopCloser(reader), Writer: conn})
			}
		})
	}
}

// Close gives the home folder up to the next console.
func (l *Listener) Close() {
	_ = l.socket.Close()
	_ = os.Remove(l.path)
	_ = l.lock.Unlock()
}

// Dial connects to the console that is open in home.
func Dial(ctx context.Context, home string, greeting Greeting) (mcp.Transport, error) {
	var conn net.Conn
	err := viaShortPath(home, func(path string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if err != nil {
		return nil, problem.New(engine.Refuse(witness.CodeNoConsole, "no Crosscheck console is open in %s", home),
			"ask the person you work with to run `crosscheck https://their.site` in a terminal, "+
				"with the same --home; then try again")
	}
	if err := json.NewEncoder(conn).Encode(greeting); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("greet the console: %w", err)
	}
	return &mcp.IOTransport{Reader: conn, Writer: conn}, nil
}
