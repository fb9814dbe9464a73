package incident

import "time"

// Backdate makes the incident's last event older than it is.
func (r *Responder) Backdate(by time.Duration) {
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	r.state.written = r.state.written.Add(-by)
}

// SetHold changes how long answers are held.
func (r *Responder) SetHold(hold time.Duration) { r.hold = hold }
