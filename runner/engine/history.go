package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/record"
	"crosscheck/witness/reply"
)

// A live session can go on for days, so it keeps only what judging needs. The ledger has the rest.
const (
	judgedCalls    = 256
	judgedFindings = 256
	// keptBulk is how many bytes of bulky replies stay whole, since a recording takes ids from them.
	keptBulk = 4 << 20
)

// history is the unmasked memory from which a session is judged.
type history struct {
	mu sync.Mutex
	// start is the reading before the first call, and latest the last one recorded.
	start, latest witness.Observation
	// calls are lent to readers without a copy, so only own may change one in place. held has their ids.
	calls []judge.Call
	lent  bool
	held  map[witness.EvidenceID]bool
	// bulk counts the bytes of the bulky replies so far.
	bulk int
	// read has the readings of the roots that checks have asked for, in a long run.
	read map[string]*rootReadings
	// identities index the calls by the keys that have been asked for.
	identities map[string]*identities
	findings   []witness.Finding
	// graded holds one observed critical check of each grade.
	graded []witness.CheckResult
	// steps have been made, of the stepsOwed by whoever drives the session.
	steps, stepsOwed int
	// stepChecked says that the step under way has the results of its checks.
	stepChecked         bool
	lastCall, lastWrite time.Time
	// stepsRepeated counts the steps that live calls have followed, until they strayed.
	stepsRepeated  int
	strayed, acted bool
}

func (h *history) addCall(call judge.Call) {
	h.add(call.Checks, call.Findings)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepChecked = h.stepChecked || call.FromStep && len(call.Checks) > 0
	if h.held[call.CallID] {
		h.forget(h.indexOf(call.CallID))
	}
	if !call.FromStep && len(h.calls) >= judgedCalls {
		// An unknown outcome stays, or the run could pass by forgetting it.
		if i := slices.IndexFunc(h.calls, func(c judge.Call) bool { return c.Status != witness.StatusUnknown }); i >= 0 {
			h.forget(i)
		}
	}
	if size := call.Reply.Size(); !call.FromStep && size >= reply.Bulky {
		if h.bulk += size; h.bulk > keptBulk {
			call.Reply = call.Said().WithoutBulk()
		}
	}
	if h.held == nil {
		h.held = map[witness.EvidenceID]bool{}
	}
	h.calls, h.held[call.CallID], h.lastCall = append(h.calls, call), true, time.Now()
	if call.Wrote() {
		h.lastWrite = h.lastCall
	}
}

// own returns the calls for a change in place, which no reader may see.
func (h *history) own() []judge.Call {
	if h.lent {
		h.calls, h.lent = slices.Clone(h.calls), false
	}
	return h.calls
}

func (h *history) forget(i int) {
	delete(h.held, h.calls[i].CallID)
	h.calls, h.read, h.identities = slices.Delete(h.own(), i, i+1), nil, nil
}

// indexOf searches from the end, since it is the latest calls that change. It gives -1 for one that is not held.
func (h *history) indexOf(id witness.EvidenceID) int {
	i := len(h.calls) - 1
	for i >= 0 && h.calls[i].CallID != id {
		i--
	}
	return i
}

func (h *history) add(results []witness.CheckResult, findings []witness.Finding) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, result := range results {
		grade := judge.Grade([]witness.CheckResult{result})
		if grade != witness.GradeNone && !slices.ContainsFunc(h.graded, func(r witness.CheckResult) bool {
			return r.Grade == grade
		}) {
			h.graded = append(h.graded, result)
		}
	}
	for _, f := range findings {
		if len(h.findings) < judgedFindings ||
			witness.VerdictOf(append(slices.Clip(h.findings), f)) != witness.VerdictOf(h.findings) {
			h.findings = append(h.findings, f)
		}
	}
}

// run returns the run so far, whose calls must not be changed.
func (h *history) run() judge.Run {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lent = true
	return judge.Run{Start: h.start, Calls: slices.Clip(h.calls), Earlier: slices.Clone(h.findings)}
}

func (h *history) soFar() (start witness.Observation, findings []witness.Finding) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.start, slices.Clip(h.findings)
}

func (h *history) conclusion() (witness.Verdict, []witness.CheckResult) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return witness.VerdictOf(h.findings), h.graded
}

func (h *history) stepMade() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps, h.stepChecked = h.steps+1, false
}

func (h *history) checkedStep() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepChecked = true
}

// stepsUnchecked returns the steps whose checks have no results yet.
func (h *history) stepsUnchecked(steps []scenarios.Step) []scenarios.Step {
	h.mu.Lock()
	defer h.mu.Unlock()
	done := h.steps
	if h.stepChecked {
		done++
	}
	return steps[min(done, len(steps)):]
}

// interrupt notes that something other than a call has acted on the page.
func (h *history) interrupt(at judge.Moment) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.acted = true
	for i, call := range slices.Backward(h.calls) {
		if call.Before != nil {
			h.own()[i].Interrupted = cmp.Or(call.Interrupted, &at)
			return
		}
	}
}

func (h *history) drive(steps int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stepsOwed = steps
}

func (h *history) stepsLeft() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.steps < h.stepsOwed
}

func (h *history) idleFor() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Since(h.lastCall)
}

func (h *history) lastWriteAt() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastWrite
}

// stepsFollowed counts the steps that live calls have repeated.
func (h *history) stepsFollowed() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stepsRepeated
}

// see keeps a reading, and reports whether it differs from the last.
func (h *history) see(state witness.Observation) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	differs := !h.latest.Same(state)
	h.latest = state
	return differs
}

func (h *history) lastSeen() witness.Observation {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.latest
}

// begin sets the reading that final checks compare with. Until a call has left, a later one replaces it.
func (h *history) begin(state witness.Observation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.acted && !slices.ContainsFunc(h.calls, func(c judge.Call) bool { return c.Before != nil }) {
		h.start, h.read = state, nil
	}
}

// amend replaces a call's effects.
func (h *history) amend(later record.CallAmended) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := h.indexOf(later.CallID); i >= 0 {
		h.own()[i].Amend(later)
	}
}

// nextStep returns the step that a live call of tool may repeat. A step's checks assume the steps before it,
// so they apply only while nothing else has changed the state.
func (h *history) nextStep(steps []scenarios.Step, tool string) (scenarios.Step, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.strayed || h.stepsRepeated >= len(steps) {
		return scenarios.Step{}, false
	}
	step := steps[h.stepsRepeated]
	return step, step.Status == "" && step.Call == tool
}

// trackSteps notes whether a live call has repeated the next step, or may have changed the state in another way.
func (h *history) trackSteps(repeatedStep, mayHaveChanged bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if repeatedStep {
		h.stepsRepeated++
	} else if mayHaveChanged {
		h.strayed = true
	}
}
