package regress

import (
	"cmp"
	"context"
	"fmt"

	"crosscheck/runner/engine"
	"crosscheck/runner/network"
	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// onSite keeps a case from elsewhere on its site's origin, which is all that its allowance was given for.
// The page's own requests and frames are the site's business.
var onSite = network.StayOnSite(func(o network.Outgoing) error {
	const shown = 100
	return problem.New(fmt.Errorf("a case from elsewhere must stay on %s, and was led to %s", o.Site,
		escape.Clip(cmp.Or(origin.Of(o.URL), o.URL), shown)),
		"if that is the site, name it with --site; otherwise "+hintTrust)
})

// callOnSite makes a step's call, unless the run has been led elsewhere or the tool is another origin's frame's.
func callOnSite(ctx context.Context, s *engine.Session, _ int, call engine.Intent) (judge.Call, error) {
	s.Tools().Await(ctx, call.Tool)
	for _, tool := range s.Tools().List(witness.Operator) {
		if tool.Name == call.Tool {
			_ = s.Tab().Reach(tool.Origin) // whyLeftSite has it
		}
	}
	if err := whyLeftSite(s); err != nil {
		return judge.Call{}, err
	}
	return s.Make(ctx, call)
}

func whyLeftSite(s *engine.Session) error {
	if stops := s.Tab().Stops(); len(stops) > 0 {
		return stops[0].Why
	}
	return nil
}
