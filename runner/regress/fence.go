package regress

import (
	"cmp"
	"context"
	"net/url"
	"sync/atomic"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/authorized"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/problem"
)

// fence keeps a case from elsewhere on its site's origin, which is all that its allowance was given for.
type fence struct {
	origin string
	// crossed is why the run was first stopped, if it was.
	crossed atomic.Pointer[error]
}

// raise is called before the browser has sent anything. The page's own requests and frames are the site's business.
func (f *fence) raise(ctx context.Context, s *engine.Session) error {
	f.origin = authorized.Origin(s.URL())
	s.Observers().Refuse = func(address *url.URL) error { return f.refuse(address.String()) }
	_, err := s.Page().Block(ctx, func(r browser.Outgoing) bool { return r.Navigates && f.refuse(r.URL) != nil })
	return err
}

func (f *fence) refuse(address string) error {
	origin := authorized.Origin(address)
	if origin == f.origin {
		return nil
	}
	const shown = 100
	err := problem.New("if that is the site, name it with --site; otherwise "+hintTrust,
		"a case from elsewhere must stay on %s, and was led to %s", f.origin, escape.Clip(cmp.Or(origin, address), shown))
	f.crossed.CompareAndSwap(nil, &err)
	return err
}

// call makes a step's call, unless the run has been led elsewhere or the tool is another origin's frame's.
func (f *fence) call(ctx context.Context, s *engine.Session, _ int, call engine.Intent) (judge.Call, error) {
	s.AwaitTool(ctx, call.Tool)
	for _, tool := range s.Tools(witness.Operator) {
		if tool.Name == call.Tool {
			_ = f.refuse(tool.Origin) // err has it
		}
	}
	if err := f.err(); err != nil {
		return judge.Call{}, err
	}
	return s.Make(ctx, call)
}

func (f *fence) err() error {
	if err := f.crossed.Load(); err != nil {
		return *err
	}
	return nil
}
