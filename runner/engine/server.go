package engine

import (
	"context"
	"fmt"

	"crosscheck/witness"
	"crosscheck/witness/problem"
)

// startServer has the site's server answering, if a command starts it. A fork has its parent's, or a twin.
func (s *Session) startServer(ctx context.Context) error {
	options := s.engine.options
	server := s.Scenario.ServerFor(options.Server)
	if server == nil || s.mode.isFork() {
		return nil
	}
	err := problem.New(fmt.Errorf("the site is started by %q, and %w", server.Label, errNoCommands),
		"read the command, then pass --allow-commands")
	if options.AllowCommands {
		err = s.engine.servers.Use(ctx, s.tab.served, *server)
	}
	if err != nil {
		return witness.ErrorAt(s.Scenario.Locate("server"), err)
	}
	return nil
}

// serverFindings keeps a run from passing if its server has ended under it, and shows that server's last output.
func (s *Session) serverFindings() []witness.Finding {
	err := s.tab.served.ServerErr()
	if err == nil {
		return nil
	}
	return []witness.Finding{{Class: witness.HarnessError, Severity: witness.Critical, Message: err.Error(),
		Hint:     problem.Hint(err),
		Location: s.Scenario.Locate("server")}}
}
