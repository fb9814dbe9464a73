package form

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
)

// attempt runs a step of the submission with the form closed, and puts the form back, with the error, if the step fails.
// Both happen in one turn of the event loop, so that what is typed next is never taken for the keys of the view below.
func (f *form) attempt(step func() tea.Cmd) tea.Cmd {
	f.c.Close(f)
	f.c.Status, f.working = view.Status{}, false
	cmd := step()
	if f.c.Status.Failed {
		f.refusal, f.c.Status, f.at = f.c.Status.Text, view.Status{}, 0
		f.c.Push(f)
	}
	return cmd
}

// await keeps the form on show until work, which comes from view.Await, has ended.
func (f *form) await(work tea.Cmd) tea.Cmd {
	if work == nil || f.refusal != "" {
		return work
	}
	f.working = true
	f.c.Push(f)
	return func() tea.Msg {
		msg := work()
		resume, ok := msg.(view.Resume)
		if !ok {
			resume = func() tea.Cmd { return func() tea.Msg { return msg } }
		}
		return view.Resume(func() tea.Cmd {
			if !slices.Contains(f.c.Overlays, view.Overlay(f)) {
				return resume()
			}
			return f.attempt(resume)
		})
	}
}

// Waiting implements view.Waiter.
func (f *form) Waiting() bool { return f.working }

// Working implements view.Worker.
func (f *form) Working() bool { return f.working }
