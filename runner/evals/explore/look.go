package explore

import (
	"context"
	"slices"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/explore"
	"crosscheck/witness/origin"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// Limits on what one state holds, since many are kept.
const (
	largestReading = 128 << 10
	mostStoredKeys = 24
	mostFetched    = 4
	mostLinks      = 200
)

// bounded replaces a value that is too large to keep with null, which says nothing.
func bounded(v value.Value) value.Value {
	if len(v.String()) > largestReading {
		return value.Nil()
	}
	return v
}

type fetchedSource struct {
	observer    scenarios.Observer
	declaration value.Value
}

// findFetched takes what the page fetched as it loaded for observers, by the recorder's rule of what is safe to fetch again.
func (p *player) findFetched(ctx context.Context) {
	used, err := p.live.Tab().Footprint(ctx)
	if err != nil || p.skipReads || p.Caller != "" {
		return
	}
	session := recording.Session{Origin: origin.Of(p.live.URL()), Masker: p.engine.Masker()}
	for _, source := range session.Candidates(used.Requests, nil, nil) {
		if target := source.Declaration.Get("http").Str(); target != "" && len(p.fetched) < mostFetched {
			p.fetched = append(p.fetched,
				fetchedSource{scenarios.Observer{Name: source.Name, Kind: scenarios.ObserveHTTP, Target: target},
					source.Declaration})
		}
	}
}

// look reads the state. What is as it was in the earlier one is shared with it.
func (p *player) look(ctx context.Context, earlier explore.State) (state explore.State, err error) {
	for _, tool := range p.session.Tools().List(p.caller()) {
		state.Tools = append(state.Tools, tool.Tool)
	}
	if state.Address, err = p.session.Tab().Address(ctx); err != nil {
		return state, err
	}
	for _, r := range p.readings(ctx, state) {
		// Findings quote readings as text, where a secret could no longer be told by its name.
		r.Value = p.engine.Masker().Value(value.ObjectOf(value.Field(r.Name, bounded(r.Value)))).Get(r.Name)
		if i := slices.IndexFunc(earlier.Readings, func(was explore.Reading) bool {
			return was.Name == r.Name && value.Equal(was.Value, r.Value)
		}); i >= 0 {
			r = earlier.Readings[i]
		}
		if r.Value.Kind() > value.Null && !slices.ContainsFunc(state.Readings, func(other explore.Reading) bool {
			return other.Name == r.Name
		}) {
			state.Readings = append(state.Readings, r)
		}
	}
	outline, more := p.session.Tab().Outline(ctx)
	if state.Lines, state.Cut = explore.TextOf(outline), more > 0; slices.Equal(state.Lines, earlier.Lines) {
		state.Lines = earlier.Lines
	}
	if state.Links = earlier.Links; state.Address != earlier.Address {
		links := p.session.Sources().ReadOne(ctx,
			scenarios.Observer{Kind: scenarios.ObserveDOMAll, Target: "a[href]", Attr: "href"}).Value.Items()
		state.Links = nil
		for _, link := range links[:min(len(links), mostLinks)] {
			state.Links = append(state.Links, link.Str())
		}
	}
	return state, ctx.Err()
}

// readings reads the scenario's observers, the tools that only read, what the page fetched and what it stores.
// What cannot be read is left out.
func (p *player) readings(ctx context.Context, state explore.State) (all []explore.Reading) {
	if len(p.scenario.Observe) > 0 {
		seen, _ := p.session.State().Observe(ctx)
		for _, r := range seen.Stable() {
			if declared := p.scenario.Document.Get("observe").Get(r.Name); !declared.IsZero() &&
				r.Unavailable == "" && !r.Secret && !r.Opaque {
				all = append(all, explore.Reading{Name: r.Name, Observer: declared, Value: r.Value})
			}
		}
	}
	if p.skipReads {
		return all
	}
	for _, name := range p.planner.Readers(p.sequence, state.Tools) {
		if reading, read := p.ask(ctx, state, witness.ToolCall{Tool: name}); read {
			all = append(all, reading)
		}
	}
	for _, source := range p.fetched {
		if p.session != p.live {
			break
		}
		if r := p.live.Sources().ReadOne(ctx, source.observer); r.Unavailable == "" && !r.Opaque {
			all = append(all, explore.Reading{Name: r.Name, Observer: source.declaration, Value: r.Value})
		}
	}
	used, _ := p.session.Tab().Footprint(ctx)
	for area, keys := range [][]string{used.LocalKeys, used.SessionKeys} {
		slices.Sort(keys)
		for _, key := range keys[:min(len(keys), mostStoredKeys)] {
			if text, found, err := p.session.Tab().Storage(ctx, key, area == 1); found && err == nil {
				all = append(all, explore.StorageReading(key, text, area == 1))
			}
		}
	}
	return all
}

// ask calls a tool for what it returns. For an agent it must be hinted read-only, since a scenario will observe through
// it unasked.
func (p *player) ask(ctx context.Context, state explore.State, call witness.ToolCall) (explore.Reading, bool) {
	if tool, registered := state.Tool(call.Tool); !registered || !p.isFree(tool) || p.Caller != "" && !tool.Hints.ReadOnly {
		return explore.Reading{}, false
	}
	result, err := p.make(ctx, call, false)
	for _, change := range result.Effects.Page {
		p.trace.Noise = append(p.trace.Noise, change.Selector)
	}
	return explore.ToolReading(call, bounded(result.Reply)), err == nil && result.Status == witness.StatusOK
}
