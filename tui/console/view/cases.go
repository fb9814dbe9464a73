package view

import tea "charm.land/bubbletea/v2"

// MakeCase saves a run as a regression case, and says how to run that.
func (c *Context) MakeCase(run string) tea.Cmd {
	return Await(func() (string, error) { return c.EvalControls.MakeCase(run) }, func(path string, err error) tea.Cmd {
		if err != nil {
			c.Fail(err)
		} else {
			c.SayHowToRun("Saved the case.", "crosscheck case run", path)
		}
		return nil
	})
}
