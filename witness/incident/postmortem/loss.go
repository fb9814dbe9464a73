package postmortem

import (
	"cmp"
	"slices"
	"strings"
	"time"

	md "crosscheck/witness/markdown"
	"crosscheck/witness/value"
)

// loss is the scenario's word on what an outage costs: a metric that counts it for each per.
type loss struct {
	metric string
	per    time.Duration
}

// findLoss reads the scenario of the latest run that declares a loss. It is the zero loss if none does.
func (w *writer) findLoss() loss {
	for _, run := range slices.Backward(w.runs()) {
		declared := value.ParseOrText(string(run.Contract.Document)).Get("incident").Get("loss")
		per, err := time.ParseDuration(cmp.Or(strings.ReplaceAll(declared.Get("per").Str(), " ", ""), "1m"))
		if name := declared.Get("metric").Str(); name != "" && err == nil && per > 0 {
			return loss{name, per}
		}
	}
	return loss{}
}

// lostFigure sums the loss metric over the spells. A step that was not read adds nothing, and makes the sum a lower bound.
func (w *writer) lostFigure(spells ...spell) measure {
	o := w.outage
	if w.loss.metric == "" {
		return measure{value: md.Text("not counted"), meaning: md.Format("the scenario names no `loss` metric")}
	}
	unread := notObserved(md.Format("%s was not read while the site was failing", literal(w.loss.metric)))
	i := slices.IndexFunc(o.metrics, func(m metric) bool { return m.Name == w.loss.metric })
	if i < 0 || o.metrics[i].Step() <= 0 {
		return unread
	}
	m, step := o.metrics[i], o.metrics[i].Step()
	total, read, whole := 0.0, 0, true
	for _, s := range spells {
		from, to := s.start.Truncate(step), s.end.Truncate(step)
		if s.end.IsZero() {
			to = o.to.Truncate(step).Add(step)
		}
		samples := m.between(from, to)
		for _, point := range samples {
			total += point.value * step.Seconds() / w.loss.per.Seconds()
		}
		read, whole = read+len(samples), whole && s.sawStart && !s.end.IsZero() && len(samples) >= int(to.Sub(from)/step)
	}
	if read == 0 {
		return unread
	}
	sum := md.Text(number(total))
	if !whole {
		sum = md.Format("at least %s", sum)
	}
	return observed(sum, md.Format("%s, summed over the readings in which the site was failing", literal(m.Name)))
}

func (w *writer) howMuchWasLost() md.Inline {
	if lost := w.lostFigure(w.outage.spells...); lost.observed {
		return md.Format("The loss, counted in %s, came to %s.", literal(w.loss.metric), lost.value)
	}
	return md.Inline{}
}
