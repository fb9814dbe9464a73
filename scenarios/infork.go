package scenarios

import (
	"cmp"
	"maps"
	"slices"
)

const (
	sealedReason  = "a sealed fork has no backend"
	readsLive     = "it would read the live site; give it an in_fork"
	advancesLive  = "it would advance the live site's clock; give the clock an in_fork with its own advance"
	ownSourceHint = ", or give the twin its own source under fork.sources"
)

// InSealedFork returns a copy with no incident, in which only the browser can be observed.
func (s *Scenario) InSealedFork() *Scenario {
	sealed := *s
	sealed.Incident, sealed.Sources = nil, Sources{}
	sealed.Observe, sealed.Tools = slices.Clone(s.Observe), maps.Clone(s.Tools)
	for i, o := range s.Observe {
		if o.Kind.Backend() {
			sealed.Observe[i] = o.unavailable(sealedReason)
		}
	}
	return &sealed
}

// InTwin returns a copy whose site is twinURL, and that reads and acts on the twin only.
// Whatever would do just what it does on the live site is unavailable, and such a command action has no Argv.
func (s *Scenario) InTwin(v ForkVars, liveURL, twinURL string) *Scenario {
	twin := *s
	twin.Site, twin.Twin = Site{Label: withoutPassword(twinURL), URL: twinURL}, s.Twin.For(v)
	twin.Observe, twin.Tools = slices.Clone(s.Observe), maps.Clone(s.Tools)
	t := twinning{vars: v, mover: newMover(liveURL, twinURL), liveSources: s.Sources}
	var own Sources
	if twin.Twin != nil {
		own = twin.Twin.Sources
	}
	for _, kind := range sourceKinds {
		source := own.For(kind)
		if source.URL == "" {
			source = s.Sources.For(kind)
		}
		if source.URL != "" {
			*t.sources.field(kind) = Source{t.move(source.URL), source.Headers}
		}
	}
	twin.Sources = t.sources
	for i, o := range s.Observe {
		twin.Observe[i] = *t.observer(&o)
	}
	if s.Incident != nil {
		twin.Incident = t.incident(*s.Incident)
	}
	return &twin
}

// unavailable keeps nothing that could be read or run by mistake.
func (o Observer) unavailable(why string) Observer {
	o.Target, o.Argv, o.InFork, o.Unavailable = "", nil, nil, why
	return o
}

// twinning turns the parts of a scenario into one twin's.
type twinning struct {
	mover
	vars                 ForkVars
	liveSources, sources Sources
}

func (t twinning) incident(i Incident) *Incident {
	i.Clock = t.clock(i.Clock)
	i.Logs, i.Alerts, i.Deploys = t.observer(i.Logs), t.observer(i.Alerts), t.observer(i.Deploys)
	i.Metrics, i.Actions = slices.Clone(i.Metrics), slices.Clone(i.Actions)
	for at, metric := range i.Metrics {
		i.Metrics[at].Observer = *t.observer(&metric.Observer)
	}
	for at, action := range i.Actions {
		argv := t.vars.fillEach(action.ForkArgv)
		if slices.Equal(argv, action.Argv) {
			argv = nil
		}
		i.Actions[at].Argv, i.Actions[at].ForkArgv = argv, nil
	}
	return &i
}

func (t twinning) observer(live *Observer) *Observer {
	if live == nil {
		return nil
	}
	o := cmp.Or(live.InFork, live).filled(t.vars)
	sameKind := o.Kind == live.Kind
	switch {
	case o.Kind == ObserveHTTP:
		if o.Target = t.move(o.Target); o.Target == "" || sameKind && t.same(live.Target, o.Target) {
			o = o.unavailable(readsLive)
		}
	case o.Kind == ObserveCommand && slices.Equal(o.Argv, live.Argv):
		o = o.unavailable(readsLive)
	case o.Kind.queries():
		own, shared := t.sources.For(o.Kind), t.liveSources.For(o.Kind)
		sameData := own.URL != "" && t.same(shared.URL, own.URL) && cmp.Or(own.tenant(), shared.tenant()) == shared.tenant()
		if own.URL == "" || sameKind && o.Target == live.Target && sameData {
			o = o.unavailable(readsLive + ownSourceHint)
		}
	}
	return &o
}

func (t twinning) clock(live Clock) Clock {
	clock := Clock{Read: t.observer(live.Read)}
	advance := advancer(live.AdvanceURL, live.AdvanceArgv)
	inFork := advancer(live.ForkAdvanceURL, live.ForkAdvanceArgv)
	if advance.Kind == "" && inFork.Kind == "" {
		return clock
	}
	if inFork.Kind != "" {
		advance.InFork = &inFork
	}
	moved := t.observer(&advance)
	if clock.AdvanceURL, clock.AdvanceArgv = moved.Target, moved.Argv; moved.Unavailable != "" {
		clock.Unavailable = advancesLive
	}
	return clock
}

// advancer lets a clock's advance follow the same rule as an observer.
func advancer(address string, argv []string) Observer {
	switch {
	case address != "":
		return Observer{Kind: ObserveHTTP, Target: address}
	case len(argv) > 0:
		return Observer{Kind: ObserveCommand, Argv: argv}
	}
	return Observer{}
}
