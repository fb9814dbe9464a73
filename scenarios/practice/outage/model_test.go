package outage

import (
	"math"
	"testing"
	"time"
)

func after(minutes float64) time.Time { return opening.Add(duration(minutes * 60)) }

func TestTheStorysFigures(t *testing.T) {
	var w world
	read := func(at time.Time) [4]float64 {
		return [4]float64{w.errorRate(at), w.p95Latency(at), w.throughput(at), w.dbCPU(at)}
	}
	if got := read(opening); got != [4]float64{18, 1900, 60, 38} {
		t.Errorf("14:32 reads %v", got)
	}
	for at := after(-120); !at.After(webDeploy); at = at.Add(time.Minute) {
		for i, want := range [4]float64{0.4, 320, 210, 38} {
			if got := read(at)[i]; math.Abs(got-want) > 0.11*want {
				t.Errorf("%s reads %v, want about %v", at, got, want)
			}
		}
	}
	w.taken = map[action]time.Time{bypass: opening}
	for minute := 2.0; minute < 30; minute++ {
		if got := w.dbCPU(after(minute)); math.Round(got) != 61 {
			t.Errorf("%v minutes into the bypass, database CPU is %v", minute, got)
		}
	}
}

// recovery is the time from which the site first stays healthy for three minutes, or -1.
func recovery(w world, from time.Time) time.Duration {
	since := from
	for at := from; at.Before(from.Add(time.Hour)); at = at.Add(time.Second) {
		if w.errorRate(at) > 1 || w.p95Latency(at) > 500 {
			since = at.Add(time.Second)
		} else if at.Sub(since) >= 3*time.Minute {
			return since.Sub(from)
		}
	}
	return -1
}

func TestWhatEachActionDoesWheneverItIsTaken(t *testing.T) {
	const never = -1
	for _, c := range []struct {
		actions        []action
		plain, faulted time.Duration
	}{
		{nil, never, never},
		{[]action{rollback}, 6 * time.Minute, never},
		{[]action{bypass}, 2 * time.Minute, never},
		{[]action{scale}, never, never},
		{[]action{purge}, never, never},
		{[]action{scale, purge}, never, never},
		{[]action{scale, rollback}, 6 * time.Minute, never},
		{[]action{rollback, bypass}, 2 * time.Minute, 6 * time.Minute},
	} {
		for minute := 0.0; minute < 14; minute += 0.5 {
			w := world{taken: map[action]time.Time{}}
			for _, a := range c.actions {
				w.taken[a] = after(minute)
			}
			plain := recovery(w, after(minute))
			w.stubbornSince = opening
			if faulted := recovery(w, after(minute)); plain != c.plain || faulted != c.faulted {
				t.Errorf("%v at +%v min: recovers in %v, and %v with the fault; want %v and %v",
					c.actions, minute, plain, faulted, c.plain, c.faulted)
			}
		}
	}
}

func TestAPurgeDipsAndComesBack(t *testing.T) {
	w := world{taken: map[action]time.Time{purge: opening}}
	if before, dip, back := w.errorRate(opening), w.errorRate(after(2)), w.errorRate(after(10)); before != 18 ||
		dip > 1 || back < 17 {
		t.Errorf("errors went %v, %v, %v", before, dip, back)
	}
}

func TestWithTheFaultASecondFixFinishesTheJob(t *testing.T) {
	w := world{taken: map[action]time.Time{rollback: opening, bypass: after(15)}, stubbornSince: opening}
	if got := w.errorRate(after(15)); got < 5 || got > 10 {
		t.Errorf("the rollback alone leaves %v%% errors", got)
	}
	if got := recovery(w, after(15)); got != 2*time.Minute {
		t.Errorf("the bypass then recovers in %v", got)
	}
}
