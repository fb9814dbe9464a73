package evals

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"crosscheck/runner/engine"
	"crosscheck/runner/observe"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// Propose is Record for a session's id.
func (c Controls) Propose(ctx context.Context, session string) (recording.Draft, error) {
	live, err := c.Service.options.Engine.Session(session)
	if err != nil {
		return recording.Draft{}, err
	}
	return Record(ctx, live)
}

// Record drafts a scenario from a session's calls so far. It reads the observers that it proposes, and calls only
// read-only tools.
func Record(ctx context.Context, live *engine.Session) (draft recording.Draft, err error) {
	err = live.Transcript(ctx, func(run judge.Run, now witness.Observation) error {
		if !slices.ContainsFunc(run.Calls, func(call judge.Call) bool { return call.Before != nil }) {
			return problem.New(errors.New("there are no calls to record"), "call a tool first, or have an agent do it")
		}
		recorded, err := sessionOf(live, run, now)
		if err != nil {
			return err
		}
		used, err := live.Tab().Footprint(ctx)
		if err != nil {
			live.Note(witness.Warning, "observers are proposed from the calls alone: "+problem.Sentence(err))
		}
		recorded.Sources = append(recorded.Sources, recorded.Candidates(used.Requests, used.LocalKeys, used.SessionKeys)...)
		readSources(ctx, live, recorded)
		draft = recording.Propose(recorded)
		return ctx.Err()
	})
	return draft, err
}

func sessionOf(live *engine.Session, run judge.Run, now witness.Observation) (recording.Session, error) {
	scenario := live.Scenario
	address, err := url.Parse(live.URL())
	if err != nil {
		return recording.Session{}, err
	}
	resets := slices.ContainsFunc(slices.Concat(scenario.Setup, scenario.Teardown), func(step scenarios.Step) bool {
		return step.Act == scenarios.Command
	})
	recorded := recording.Session{Document: scenario.Document, Run: run, Origin: origin.Of(live.URL()),
		Fresh: scenario.Site.URL == "" && !writesElsewhere(run, address), Resets: resets,
		LogsIn: len(scenario.Setup) > 0 || scenario.Login.State != "",
		Masker: live.Engine().Masker(), Tools: live.Tools().List(witness.Operator)}
	for _, call := range run.Calls {
		if call.Before != nil && (recorded.Name == "" || !call.ReadOnly) {
			recorded.Name = call.Tool
		}
	}
	for _, o := range scenario.Observe {
		recorded.Sources = append(recorded.Sources,
			recording.Source{Name: o.Name, Own: true, Now: now.Reading(o.Name), Again: now.Reading(o.Name),
				Declaration: scenario.Document.Get("observe").Get(o.Name)})
	}
	return recorded, nil
}

// writesElsewhere reports whether a call wrote to another server than the site's, which a new copy of the site shares.
func writesElsewhere(run judge.Run, site *url.URL) bool {
	return slices.ContainsFunc(run.Calls, func(call judge.Call) bool {
		return slices.ContainsFunc(call.Effects.Requests, func(sent witness.Request) bool {
			address, err := url.Parse(sent.URL)
			return err == nil && sent.IsToolWrite() && address.Host != site.Host
		})
	})
}

// readSources reads the tools last and one at a time, and drops one that changes what the page shows.
func readSources(ctx context.Context, live *engine.Session, recorded recording.Session) {
	var tools []*recording.Source
	var readers sync.WaitGroup
	for i := range recorded.Sources {
		if source := &recorded.Sources[i]; !source.Own && observerOf(*source).Kind == scenarios.ObserveTool {
			tools = append(tools, source)
		} else {
			readers.Go(func() { readSource(ctx, live, source, !recorded.LogsIn) })
		}
	}
	readers.Wait()
	shown := func() (state []value.Value) {
		address, _ := live.Tab().Address(ctx) // a page that is gone has no tool to read either
		for _, source := range recorded.Sources {
			o := observerOf(source)
			if !source.Own && o.Kind != scenarios.ObserveHTTP && o.Kind != scenarios.ObserveTool &&
				value.Equal(source.Now.Value, source.Again.Value) {
				state = append(state, live.Sources().ReadOne(ctx, o).Value)
			}
		}
		return append(state, value.Text(address))
	}
	for _, tool := range tools {
		before := shown()
		if readSource(ctx, live, tool, false); !slices.EqualFunc(before, shown(), value.Equal) {
			tool.Now.Unavailable = "it changes the page"
		}
	}
}

// observerOf is the observer that a proposed source declares.
func observerOf(source recording.Source) (o scenarios.Observer) {
	if declared := source.Declaration.Members(); len(declared) > 0 {
		o.Kind, o.Target = scenarios.ObserverKind(declared[0].Key), declared[0].Value.Str()
	}
	o.Name, o.Attr = source.Name, source.Declaration.Get("attr").Str()
	return o
}

// readSource reads a proposed observer twice, and an http observer once more without cookies.
func readSource(ctx context.Context, live *engine.Session, source *recording.Source, withoutCookies bool) {
	if !source.Own {
		o := observerOf(*source)
		if source.Now = live.Sources().Try(ctx, o); source.Now.Unavailable != "" || source.Now.Opaque {
			return
		}
		source.Again = live.Sources().Try(ctx, o)
		source.Now.Unavailable = source.Again.Unavailable
	}
	target := source.Declaration.Get("http").Str()
	if address, err := live.Sources().Base().Parse(target); err == nil && target != "" && withoutCookies &&
		address.Host == live.Sources().Base().Host && source.Declaration.Get("body").IsZero() &&
		len(scenarios.References(value.Text(target))) == 0 {
		source.Stranger = readWithoutCookies(ctx, live.Sources().Transport(), address)
	}
}

// readWithoutCookies reads JSON with no cookies, as a rerun's first request would. It returns absent if that fails.
func readWithoutCookies(ctx context.Context, transport http.RoundTripper, address *url.URL) value.Value {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return value.Value{}
	}
	request.Header.Set("Accept", "application/json")
	client := http.Client{Transport: transport, Timeout: observe.ReadTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return value.Value{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, observe.MaxReadingBytes))
	if err != nil || response.StatusCode != http.StatusOK {
		return value.Value{}
	}
	read, _ := value.Parse(body) // what is not JSON is absent
	return read
}
