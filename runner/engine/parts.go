package engine

// Tab returns the session's page, to look at.
func (s *Session) Tab() *Tab { return s.tab }

// Tools returns the tools that the page offers.
func (s *Session) Tools() *Tools { return s.tools }

// Login returns what lets the session in to its site.
func (s *Session) Login() *Login { return s.login }

// State returns what the scenario's observers have read.
func (s *Session) State() *State { return s.state }

// Sources returns the means to read more than the scenario's observers.
func (s *Session) Sources() *Sources { return s.sources }

// Variables returns the values of the scenario's variables.
func (s *Session) Variables() *Variables { return s.variables }

// Contract returns the scenario's final checks, to make before the run ends.
func (s *Session) Contract() *Contract { return s.contract }

// Approvals returns the means to ask the operator about something that is no call of the page's tools.
func (s *Session) Approvals() *Approvals { return s.approvals }

// Proposals returns the means to have several calls approved as one.
func (s *Session) Proposals() *Proposals { return s.proposals }
