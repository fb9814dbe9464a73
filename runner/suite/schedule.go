package suite

import "slices"

// job is one item on its way to a run that counts.
type job struct {
	item  int
	lines []*line
	// mayShare says that it can be tried while others like it have the server.
	mayShare bool

	state jobState
	// early says that the present attempt started before its turn, and so may only read.
	early bool
	// watched says that the present attempt is early, or that early ones depend on whether it writes.
	watched bool
}

type jobState int

const (
	waiting jobState = iota
	running
	// provisional is an early attempt that has ended. It counts if nothing before it writes.
	provisional
)

// line holds the jobs that need one turn and do not count yet, in the suite's order.
type line struct {
	jobs []*job
	// written says that a run has written to the server, or tried to.
	written bool
}

// schedule gives a suite the results that it would have if runs that need one turn were made in order. Runs that write
// nothing cannot affect each other, so until a write is seen they need not wait.
type schedule struct{ jobs []*job }

func newSchedule(items []Item, options Options) *schedule {
	s, lines := &schedule{}, map[turn]*line{}
	// Whoever drives or guards a run may not expect it twice.
	plain := options.Steps.Intercept == nil && options.Steps.Hooks.Blank == nil
	for i, item := range items {
		j := &job{item: i}
		for _, t := range slices.Compact(slices.Sorted(slices.Values(turnsOf(item.Scenario, options.Jobs > 0)))) {
			if lines[t] == nil {
				lines[t] = &line{}
			}
			lines[t].jobs, j.lines = append(lines[t].jobs, j), append(j.lines, lines[t])
		}
		j.mayShare = plain && item.Work == nil && len(j.lines) == 1 && onlyCalls(item.Scenario)
		s.jobs = append(s.jobs, j)
	}
	return s
}

// start returns the first job that may start now, or nil.
func (s *schedule) start() *job {
	for _, j := range s.jobs {
		if j.state == waiting && (j.hasTurn() || j.canStartEarly()) {
			j.state, j.early = running, !j.hasTurn()
			j.watched = j.early || j.mayShare && !j.lines[0].written && len(j.lines[0].jobs) > 1
			return j
		}
	}
	return nil
}

func (j *job) hasTurn() bool {
	return !slices.ContainsFunc(j.lines, func(l *line) bool { return l.jobs[0] != j })
}

func (j *job) canStartEarly() bool {
	if !j.mayShare || j.lines[0].written {
		return false
	}
	queue := j.lines[0].jobs
	return queue[slices.IndexFunc(queue, func(other *job) bool { return other == j || !other.mayShare })] == j
}

// end takes the end of an attempt, and returns the jobs whose runs count from now on, and those whose runs never will.
func (s *schedule) end(j *job, wrote bool) (done, setAside []*job) {
	if j.state = provisional; !j.early {
		done = append(done, s.count(j))
	}
	if !j.mayShare {
		return done, nil
	}
	l := j.lines[0]
	if l.written = l.written || wrote; l.written {
		for _, other := range l.jobs {
			if other.state == provisional {
				other.state, setAside = waiting, append(setAside, other)
			}
		}
	}
	for len(l.jobs) > 0 && l.jobs[0].state == provisional {
		done = append(done, s.count(l.jobs[0]))
	}
	return done, setAside
}

func (s *schedule) count(j *job) *job {
	for _, l := range j.lines {
		l.jobs = l.jobs[1:]
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
	return j
}
