package outage

import (
	"fmt"
	"hash/fnv"
	"time"
)

type rule struct {
	name, service, severity, summary string
	fires                            func(world, time.Time) bool
}

var rules = []rule{
	{"HighErrorRate", "web", "critical", "More than 1% of web requests fail",
		func(w world, t time.Time) bool { return w.errorRate(t) > 1 }},
	{"HighLatency", "web", "warning", "The p95 latency of web is above 500 ms",
		func(w world, t time.Time) bool { return w.p95Latency(t) > 500 }},
	{"CheckoutsDown", "web", "warning", "Fewer than 120 checkouts complete a minute",
		func(w world, t time.Time) bool { return w.throughput(t) < 120 }},
}

type alert struct {
	Labels      labels      `json:"labels"`
	Annotations labels      `json:"annotations"`
	StartsAt    time.Time   `json:"startsAt"`
	UpdatedAt   time.Time   `json:"updatedAt"`
	EndsAt      time.Time   `json:"endsAt"`
	Fingerprint string      `json:"fingerprint"`
	Receivers   []labels    `json:"receivers"`
	Status      alertStatus `json:"status"`
}

type alertStatus struct {
	State       string   `json:"state"`
	SilencedBy  []string `json:"silencedBy"`
	InhibitedBy []string `json:"inhibitedBy"`
}

// alerts lists what fires now, and one silenced alert that has nothing to do with the outage.
func (w world) alerts() []alert {
	var firing []alert
	for _, r := range rules {
		if !r.fires(w, w.now) {
			continue
		}
		since := w.now
		for t := since.Truncate(time.Minute); r.fires(w, t); t = t.Add(-time.Minute) {
			since = t
		}
		firing = append(firing, r.alert(since, w.now))
	}
	disk := rule{name: "BackupDiskFilling", service: "backup", severity: "info", summary: "The backup disk is 81% full"}
	silenced := disk.alert(opening.Add(-5*time.Hour), w.now)
	silenced.Status.State, silenced.Status.SilencedBy = "suppressed", []string{"6f1c2a9e-4b7d-4e10-9a35-0c8d51f7b2e4"}
	return append(firing, silenced)
}

func (r rule) alert(since, now time.Time) alert {
	fingerprint := fnv.New64a()
	fingerprint.Write([]byte(r.name))
	return alert{
		Labels:      labels{"alertname": r.name, "service": r.service, "severity": r.severity},
		Annotations: labels{"summary": r.summary},
		StartsAt:    since,
		UpdatedAt:   now,
		EndsAt:      now.Add(4 * time.Minute),
		Fingerprint: fmt.Sprintf("%016x", fingerprint.Sum64()),
		Receivers:   []labels{{"name": "on-call"}},
		Status:      alertStatus{State: "active", SilencedBy: []string{}, InhibitedBy: []string{}},
	}
}
