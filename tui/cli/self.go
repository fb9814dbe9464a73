package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/steps"
	"crosscheck/runner/evals/suite"
	"crosscheck/runner/server/agentpage"
	"crosscheck/runner/server/httpapi"
	"crosscheck/witness"
	"crosscheck/witness/report"
)

func (a *app) selfCommand() *cobra.Command {
	var reach reachFlags
	var reports reportFlags
	cmd := &cobra.Command{
		Use:   "self --url URL",
		Short: "Check a shared box's own tools against its ledger",
		Long: "Call a shared box's own tools through its WebMCP page, and check each answer against its ledger.\n" +
			"The box needs --agent-page, and the credential in CROSSCHECK_TOKEN the claims toolset. It exits as run does.",
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if reach.url == "" {
				return usageError(cmd, "--url must name the box")
			}
			secret := strings.TrimSpace(os.Getenv("CROSSCHECK_TOKEN"))
			page, err := httpapi.PageURL(reach.url, secret, reach.session)
			if err != nil {
				return err
			}
			scenario, err := agentpage.SelfScenario(page, secret)
			if err != nil {
				return err
			}
			if err := reports.prepare(); err != nil {
				return err
			}
			var document report.Document
			err = a.withEngine(&engineFlags{}, func(e *engine.Engine, store *ledger.Ledger) error {
				document.Runs = suite.Run(cmd.Context(), e, store, []suite.Item{{Source: scenario.Source, Scenario: scenario}},
					suite.Options{Steps: steps.Options{Actor: witness.System}, Screenshots: reports.showsScreenshots()})
				return nil
			})
			if err != nil && document.Runs == nil {
				return err
			}
			return a.conclude(document, &reports)
		},
	}
	reach.add(cmd)
	reports.add(cmd)
	return cmd
}
