package outage

import (
	"math"
	"time"
)

var (
	opening   = time.Date(2026, time.March, 12, 14, 32, 0, 0, time.UTC)
	apiDeploy = opening.Add(-52 * time.Minute)
	webDeploy = opening.Add(-27 * time.Minute)
)

const (
	rollbackTakes     = 6 * time.Minute
	bypassTakes       = 2 * time.Minute
	requestsPerMinute = 2400
	// stubbornShare is how much of the outage outlives either fix alone under ?fault=forecast.
	stubbornShare = 0.4
)

// world is all that the site knows. Every signal is a pure function of it.
type world struct {
	now time.Time
	// taken holds when each action was first taken.
	taken map[action]time.Time
	// stubbornSince is when ?fault=forecast was set, or zero.
	stubbornSince time.Time
}

// A curve runs in straight lines through its points, and is level beyond its ends.
type curve []struct{ minute, level float64 }

func (c curve) at(elapsed time.Duration) float64 {
	minute := elapsed.Minutes()
	if minute <= c[0].minute {
		return c[0].level
	}
	for i, to := range c[1:] {
		if from := c[i]; minute < to.minute {
			return between(from.level, to.level, (minute-from.minute)/(to.minute-from.minute))
		}
	}
	return c[len(c)-1].level
}

var (
	// The cache fills, and the errors grow with it.
	onset = curve{{0, 0}, {2, 0.2}, {6, 0.7}, {12, 0.95}, {18, 1}}
	// A purge empties the cache, which then fills again.
	purgeRelief = curve{{0, 1}, {1, 0.02}, {2, 0.02}, {3, 0.3}, {5, 0.75}, {8, 1}}
	purgeDBLoad = curve{{0, 0}, {1, 14}, {2, 12}, {5, 0}}
	bypassLoad  = curve{{0, 0}, {2, 23}}
	scaleDBLoad = curve{{0, 0}, {3, 3}}
)

func between(from, to, share float64) float64 { return from + (to-from)*share }

// since is how long before t an action was taken, or 0 if it had not been.
func (w world) since(a action, t time.Time) time.Duration {
	at, taken := w.taken[a]
	if !taken {
		return 0
	}
	return max(t.Sub(at), 0)
}

// unfixed is the share of traffic that a fix has not reached. The last replica holds a tenth until the very end.
func (w world) unfixed(a action, takes time.Duration, t time.Time) float64 {
	elapsed := w.since(a, t)
	if elapsed >= takes {
		return 0
	}
	return between(1, 0.1, elapsed.Seconds()/takes.Seconds())
}

// severity runs from 0, healthy, to 1, the full outage.
func (w world) severity(t time.Time) float64 {
	onBadRelease, cached := w.unfixed(rollback, rollbackTakes, t), w.unfixed(bypass, bypassTakes, t)
	affected := onBadRelease * cached
	if !w.stubbornSince.IsZero() && !t.Before(w.stubbornSince) {
		affected = between(affected, max(onBadRelease, cached), stubbornShare)
	}
	return affected * onset.at(t.Sub(webDeploy)) * purgeRelief.at(w.since(purge, t))
}

// wobble is within ±1, differs by minute and by stride, and is 0 at the opening.
func wobble(t time.Time, stride int) float64 {
	pattern := [...]float64{0, 0.6, -0.3, 0.9, -0.7, 0.2, -1, 0.4, -0.1, 1, -0.5, 0.3, -0.8}
	step := int(t.Truncate(time.Minute).Sub(opening).Minutes()) * stride % len(pattern)
	return pattern[(step+len(pattern))%len(pattern)]
}

func (w world) errorRate(t time.Time) float64 {
	severity := w.severity(t)
	return hundredths(between(0.4, 18, severity) + wobble(t, 1)*between(0.04, 0.5, severity))
}

func (w world) p95Latency(t time.Time) float64 {
	return math.Round(between(320, 1900, w.severity(t)) * (1 + 0.025*wobble(t, 3)))
}

func (w world) throughput(t time.Time) float64 {
	return math.Round(between(210, 60, w.severity(t)) * (1 + 0.02*wobble(t, 5)))
}

func (w world) dbCPU(t time.Time) float64 {
	added := bypassLoad.at(w.since(bypass, t)) + purgeDBLoad.at(w.since(purge, t)) + scaleDBLoad.at(w.since(scale, t))
	return hundredths(38 + added + 0.4*wobble(t, 7))
}

func (w world) failedRequests(t time.Time) float64 {
	return math.Round(w.errorRate(t) / 100 * requestsPerMinute)
}

func hundredths(n float64) float64 { return math.Round(n*100) / 100 }
