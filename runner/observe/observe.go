// Package observe reads a site's state, as far as possible without asking the page.
//
// Fill in a Set with a scenario's observers, and call Set.Read. Set.readOne has a case for each kind of observer.
package observe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
	"crosscheck/witness/vars"
)

// Limits of one reading.
const (
	ReadTimeout     = 5 * time.Second
	MaxReadingBytes = 16 << 20
)

var errTooLarge = fmt.Errorf("it is larger than %d MB", MaxReadingBytes>>20)

// Set is the observers of one session.
type Set struct {
	Observers []scenarios.Observer
	Page      *browser.Context
	// Base is what relative URLs start from. It is the site, not wherever the page has gone.
	Base *url.URL
	// Sources are where queries go.
	Sources scenarios.Sources
	// Permits, if set, says where a redirect may lead.
	Permits func(*url.URL) bool
	// Refuse, if set, says why an address must not be asked at all.
	Refuse func(*url.URL) error
	// Transport makes the requests, with Login. If nil, they are made with none.
	Transport http.RoundTripper
	Login     login.Login
	// Pace, if set, spaces the readings out.
	Pace *Pace
	// Dir is where commands run.
	Dir string
	// CallTool reads through a page's tool, if the gate lets it.
	CallTool func(context.Context, witness.ToolCall) (value.Value, error)
	// Variables looks up what is no observer.
	Variables vars.Lookup
	// Masker is told of the secrets that are read.
	Masker *mask.Masker
	// PastTools, if set, lists the tools that have appeared so far. A frame stays in sight when its tools go.
	PastTools func() []witness.Tool
}

// Read reads every observer at once. A failed read is an unavailable reading, never an error.
func (s *Set) Read(ctx context.Context) witness.Observation {
	s.Pace.Wait(ctx)
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	state := make(witness.Observation, len(s.Observers)+1)
	var readers sync.WaitGroup
	for i, observer := range s.Observers {
		if !s.awaits(observer, nil) {
			readers.Go(func() { state[i] = s.readOne(ctx, observer, nil) })
		}
	}
	address, title, err := s.Page.Page(ctx)
	state[len(s.Observers)] = outcome(witness.Reading{Name: check.PageRoot, Grade: witness.GradeBrowser,
		Value: value.ObjectOf(value.Field("url", value.Text(address)), value.Field("title", value.Text(title)))}, err)
	readers.Wait()
	// Each round reads those whose turn has come. What is left in the last waits for itself, and is unavailable.
	for round := len(s.Observers); round >= 0; round-- {
		for i, observer := range s.Observers {
			if state[i].Name == "" && (round == 0 || !s.awaits(observer, state)) {
				state[i] = s.readOne(ctx, observer, state)
			}
		}
	}
	return state
}

// LearnCookies tells the masker of the session's cookies, which a reply may echo.
func (s *Set) LearnCookies(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	cookies, _ := s.Page.Cookies(ctx, "") // a browser that is gone has none to give
	for _, cookie := range cookies {
		s.Masker.AddCookie(cookie.Value)
	}
}

// ReadOne reads any observer, within ReadTimeout.
func (s *Set) ReadOne(ctx context.Context, o scenarios.Observer) witness.Reading {
	s.Pace.Wait(ctx)
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	var others witness.Observation
	if s.awaits(o, nil) {
		others = s.Read(ctx)
	}
	return s.readOne(ctx, o, others)
}

func (s *Set) readOne(ctx context.Context, o scenarios.Observer, others witness.Observation) witness.Reading {
	r := witness.Reading{Name: o.Name, Grade: witness.GradeBrowser, Volatile: o.Volatile, Ignore: o.Ignore, Secret: o.Secret}
	if o.Kind.Backend() {
		r.Grade = witness.GradeBackend
	}
	if r.Unavailable = o.Unavailable; r.Unavailable != "" {
		return r
	}
	o, err := s.filled(o, s.LookupIn(others))
	if err != nil {
		return outcome(r, err)
	}
	switch o.Kind {
	case scenarios.ObserveHTTP:
		r.Value, r.Opaque, err = s.fetch(ctx, o)
	case scenarios.ObserveCommand:
		r.Value, r.Opaque, err = s.command(ctx, o)
	case scenarios.ObservePrometheus:
		r.Value, err = s.prometheus(ctx, o)
	case scenarios.ObserveDOM, scenarios.ObserveDOMAll:
		r.Matches = o.Kind == scenarios.ObserveDOMAll
		r.Secret = r.Secret || !r.Matches && strings.Contains(strings.ToLower(o.Target), "password")
		err = s.dom(ctx, o, &r)
	case scenarios.ObserveStorage, scenarios.ObserveSessionStorage:
		r.Value, err = s.storage(ctx, o)
	case scenarios.ObserveCookie:
		r.Value, err = s.cookie(ctx, o.Target)
	case scenarios.ObserveJS:
		r.Grade = witness.GradeSelfReported
		r.Value, err = s.Page.Eval(ctx, o.Target)
	case scenarios.ObserveTool:
		r.Grade = witness.GradeSelfReported
		r.Value, err = s.CallTool(ctx, witness.ToolCall{Tool: o.Target, Arguments: o.Args.Or(value.ObjectOf())})
	default:
		err = fmt.Errorf("%s is no kind of observer", o.Kind)
	}
	// What is stored under a secret's name stays one, whatever the observer is called.
	s.Masker.Learn(value.ObjectOf(value.Field(storageKey(o), r.Value)))
	if o.Secret {
		var secrets []string
		eachString(r.Value, func(text string) { secrets = append(secrets, text) })
		s.Masker.AddSecrets(secrets)
	}
	if err == nil && !o.Path.IsZero() && !o.Path.IsRoot() {
		r.Value, err = pick(o.Path, r)
	}
	if err == nil && o.Kind != scenarios.ObserveDOM && o.Kind != scenarios.ObserveDOMAll {
		r.Value, err = convert(o, r.Value, func() notation { return s.notationOf(ctx, o) })
		r.Opaque = r.Opaque && o.As == ""
	}
	return outcome(r, err)
}

func pick(path value.Path, r witness.Reading) (value.Value, error) {
	if r.Opaque {
		return value.Value{}, fmt.Errorf("the answer is not JSON, so it has no %s", path)
	}
	part := path.Select(value.ObjectOf(value.Field(path.Root(), r.Value)))
	if part.IsZero() {
		return part, fmt.Errorf("the answer has nothing at %s", path)
	}
	return part, nil
}

func storageKey(o scenarios.Observer) string {
	if o.Kind == scenarios.ObserveStorage || o.Kind == scenarios.ObserveSessionStorage {
		return o.Target
	}
	return o.Name
}

func outcome(r witness.Reading, err error) witness.Reading {
	if err != nil {
		r.Value, r.Unavailable = value.Value{}, Reason(err)
	}
	return r
}

// Reason says why a read failed.
func Reason(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no answer within %s", ReadTimeout)
	}
	return err.Error()
}

func eachString(v value.Value, visit func(string)) {
	if v.Kind() == value.String || v.Kind() == value.Number {
		visit(v.Plain())
	}
	for _, child := range v.All() {
		eachString(child, visit)
	}
}
