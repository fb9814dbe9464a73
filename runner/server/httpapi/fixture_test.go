package httpapi_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals"
	"crosscheck/runner/gate"
	"crosscheck/runner/server"
	"crosscheck/runner/server/credentials"
	"crosscheck/runner/server/httpapi"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

const liveSession = "live"

// fixture is a server with one session, put together as serve does it.
type fixture struct {
	*server.Server
	engine   *enginetest.Engine
	operator credentials.Controls
}

func newFixture(t *testing.T, scenario *scenarios.Scenario) *fixture {
	e := enginetest.New(t, engine.Options{Attended: true})
	b := server.New(server.Options{Hold: time.Minute,
		Evals: evals.Options{Engine: e.Engine, Ledger: e.Store, Home: e.Home, Target: scenario, Folder: t.TempDir()}})
	t.Cleanup(b.Close)
	enginetest.Must(t, b.Open(enginetest.Context(t), witness.System, scenario, liveSession))
	return &fixture{b, e, credentials.Controls{Store: b.Credentials, Operator: witness.Operator}}
}

func (b *fixture) listen(t *testing.T, options httpapi.Options) string {
	options.Address, options.Version = "0", "test"
	options.Credentials, options.Source, options.Health = b.Credentials, b.SourceFor, b.Engine.Health
	served, err := httpapi.Listen(options)
	enginetest.Must(t, err)
	go served.Serve()
	t.Cleanup(served.Close)
	return served.URL()
}

// issue gets a credential as an operator does: it asks for one, and types the code.
func (b *fixture) issue(t *testing.T, grant record.Grant) string {
	return b.typeCode(t, func() (string, error) { return b.operator.Issue(enginetest.Context(t), liveSession, grant) })
}

func (b *fixture) typeCode(t *testing.T, ask func() (string, error)) (secret string) {
	done := make(chan error, 1)
	after, err := b.engine.Store.Head()
	enginetest.Must(t, err)
	go func() {
		var err error
		secret, err = ask()
		done <- err
	}()
	controls := b.Engine.Controls(witness.Operator)
	request := b.await(t, after, record.KindRequestOpened).ID()
	prompt, err := controls.Open(request)
	enginetest.Must(t, err)
	enginetest.Must(t, controls.Approve(request, gate.Approval{Code: prompt.Code}))
	enginetest.Must(t, <-done)
	return secret
}

// await returns the first entry of a kind that follows after.
func (b *fixture) await(t *testing.T, after int64, kind record.Kind) record.Entry {
	for ctx, controls := enginetest.Context(t), b.Engine.Controls(witness.Operator); ; {
		entries, err := controls.Follow(ctx, after)
		enginetest.Must(t, err)
		for _, entry := range entries {
			if after = entry.Seq; entry.Kind == kind {
				return entry
			}
		}
	}
}

// proxyTo passes requests on with their Host and Origin as they came, once adjust has set it up.
func proxyTo(t *testing.T, address string, adjust func(*httputil.ReverseProxy)) string {
	target, err := url.Parse(address)
	enginetest.Must(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
	}}
	adjust(proxy)
	served := httptest.NewServer(proxy)
	t.Cleanup(served.Close)
	return served.URL
}
